/* name_syntax.c: identifiers written inside text. In PostgreSQL: SplitIdentifierString. */
#include "engine/catalog/names.h"

#include "engine/types/text.h"

static const char BLANKS[] = " \t\n\r\f\v";

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, BLANKS);
}

/* Both return where the identifier ends, or NULL if there is none. */
static const char *read_quoted(const char *text, TextBuffer *name)
{
    for (const char *at = text + 1; *at != '\0'; at++) {
        if (*at == '"') {
            at++;
            if (*at != '"') {
                return at;
            }
        }
        text_buffer_append_character(name, *at);
    }
    return NULL;
}

static const char *read_bare(const char *text, char separator, TextBuffer *name)
{
    const char *at = text;
    for (; *at != '\0' && *at != separator && strchr(BLANKS, *at) == NULL; at++) {
        bool is_capital = *at >= 'A' && *at <= 'Z';
        text_buffer_append_character(name, is_capital ? (char)(*at - 'A' + 'a') : *at);
    }
    return at == text ? NULL : at;
}

/* Cuts a long name as the parser does, between characters. */
static void truncate_name(TextBuffer *name)
{
    if (name->length >= NAME_SIZE) {
        name->data[text_valid_length(name->data, NAME_SIZE - 1)] = '\0';
    }
}

bool names_split(Arena *arena, const char *text, char separator, List *names)
{
    const char *at = skip_blanks(text);
    if (*at == '\0') {
        return true;
    }
    for (;;) {
        TextBuffer name = text_buffer(arena);
        at = *at == '"' ? read_quoted(at, &name) : read_bare(at, separator, &name);
        if (at == NULL) {
            return false;
        }
        truncate_name(&name);
        list_append(arena, names, name.data);
        at = skip_blanks(at);
        if (*at != separator) {
            return *at == '\0';
        }
        at = skip_blanks(at + 1);
    }
}

RelationName names_parse(Backend *backend, Arena *arena, const char *text)
{
    List parts = {0};
    if (!names_split(arena, text, '.', &parts) || parts.count == 0) {
        error_raise(backend, SQLSTATE_INVALID_NAME, "invalid name syntax");
    }
    if (parts.count == 3) {
        error_unsupported(backend, "a database in a relation's name");
    }
    if (parts.count > 3) {
        error_raise(backend, SQLSTATE_SYNTAX_ERROR,
                    "improper relation name (too many dotted names): %s", text);
    }
    return (RelationName){
        .schema = parts.count == 2 ? parts.items[0] : NULL,
        .name = parts.items[parts.count - 1],
        .location = -1,
    };
}
