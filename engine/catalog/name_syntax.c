/* name_syntax.c: identifiers written inside text. In PostgreSQL: SplitIdentifierString. */
#include "engine/catalog/names.h"

#include "engine/types/scan.h"
#include "engine/types/text.h"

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
    for (; *at != '\0' && *at != separator && !ascii_is_space(*at); at++) {
        text_buffer_append_character(name, ascii_to_lower(*at));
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
    const char *at = text;
    scan_spaces(&at);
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
        scan_spaces(&at);
        if (!scan_character(&at, separator)) {
            return *at == '\0';
        }
        scan_spaces(&at);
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
