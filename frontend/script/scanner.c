/* scanner.c: finds where statements end and backslash commands start. In PostgreSQL: psqlscan.l. */
#include "frontend/script/state.h"

#include <string.h>

/* A variable whose value is being scanned. One that names itself is not expanded again. */
typedef struct Expansion {
    const char *value;
    const struct Expansion *outer;
} Expansion;

static void scan(Script *script, Arena *scratch, const char *text, const Expansion *expansion);

/* Moves `length` bytes into the statement, and returns what follows them. */
static const char *keep(Source *source, const char *text, size_t length)
{
    if (!source_is_skipping(source)) {
        text_buffer_append_bytes(&source->statement, text, length);
    }
    return text + length;
}

static const char *scan_quoted(Source *source, const char *text)
{
    char quote = (char)source->quoting;
    bool is_escape = text[0] == '\\' && source->has_escapes && text[1] != '\0';
    if (is_escape || (text[0] == quote && text[1] == quote)) {
        return keep(source, text, 2);
    }
    if (text[0] == quote) {
        source->quoting = QUOTING_NONE;
    }
    return keep(source, text, 1);
}

static const char *scan_dollar_quoted(Source *source, const char *text)
{
    const char *closer = strstr(text, source->dollar_tag.data);
    if (closer == NULL) {
        return keep(source, text, strlen(text));
    }
    source->quoting = QUOTING_NONE;
    return keep(source, text, closer - text + source->dollar_tag.length);
}

static const char *scan_comment(Source *source, const char *text)
{
    if (strncmp(text, "/*", 2) == 0) {
        source->comment_depth++;
    } else if (strncmp(text, "*/", 2) == 0) {
        source->comment_depth--;
    } else {
        return keep(source, text, 1);
    }
    source->quoting = source->comment_depth > 0 ? QUOTING_COMMENT : QUOTING_NONE;
    return keep(source, text, 2);
}

static const char *open_quote(Source *source, const char *text, bool has_escapes)
{
    size_t length = has_escapes ? 2 : 1;
    source->quoting = (Quoting)text[length - 1];
    source->has_escapes = has_escapes;
    return keep(source, text, length);
}

static const char *scan_dollar(Source *source, const char *text)
{
    size_t length = 1;
    while (is_word_character(text[length])) {
        length++;
    }
    if (text[length] != '$' || ascii_is_digit(text[1])) {
        return keep(source, text, 1);
    }
    source->quoting = QUOTING_DOLLAR;
    text_buffer_clear(&source->dollar_tag);
    text_buffer_append_bytes(&source->dollar_tag, text, length + 1);
    return keep(source, text, length + 1);
}

/* A word is taken whole, since it may hold a dollar sign or end in the E of E'...'. */
static const char *scan_identifier(Source *source, const char *text)
{
    if ((text[0] == 'E' || text[0] == 'e') && text[1] == '\'') {
        return open_quote(source, text, true);
    }
    size_t length = 1;
    while (is_word_character(text[length]) || text[length] == '$') {
        length++;
    }
    return keep(source, text, length);
}

static bool is_being_expanded(const Expansion *expansion, const char *value)
{
    while (expansion != NULL && strcmp(expansion->value, value) != 0) {
        expansion = expansion->outer;
    }
    return expansion != NULL;
}

static const char *scan_colon(Script *script, Arena *scratch, const char *text,
                              const Expansion *outer)
{
    Source *source = script->source;
    if (text[1] == ':') {
        return keep(source, text, 2);
    }
    const char *rest = text;
    const char *value = variables_expand(script, scratch, &rest);
    if (value == NULL || source_is_skipping(source) || is_being_expanded(outer, value)) {
        return keep(source, text, 1);
    }
    scan(script, scratch, value, &(Expansion){.value = value, .outer = outer});
    return rest;
}

static const char *scan_semicolon(Script *script, const char *text)
{
    Source *source = script->source;
    text = keep(source, text, 1);
    if (source->parenthesis_depth == 0 && !source_is_skipping(source)) {
        query_run(script, scanner_take_statement(source), NULL);
    }
    return text;
}

static const char *scan_punctuation(Source *source, const char *text)
{
    bool is_line_comment = strncmp(text, "--", 2) == 0;
    size_t length = is_line_comment ? strcspn(text, "\r\n") : 1;
    if (source->statement.length == 0 && (is_line_comment || ascii_is_space(*text))) {
        return text + length;
    }
    if (strncmp(text, "/*", 2) == 0) {
        return scan_comment(source, text);
    }
    if (*text == '(' && !source_is_skipping(source)) {
        source->parenthesis_depth++;
    } else if (*text == ')' && !source_is_skipping(source) && source->parenthesis_depth > 0) {
        source->parenthesis_depth--;
    }
    return keep(source, text, length);
}

static const char *scan_unquoted(Script *script, Arena *scratch, const char *text,
                                 const Expansion *expansion)
{
    Source *source = script->source;
    switch (*text) {
    case '\'':
    case '"':
        return open_quote(source, text, false);
    case '$':
        return scan_dollar(source, text);
    case ':':
        return scan_colon(script, scratch, text, expansion);
    case ';':
        return scan_semicolon(script, text);
    case '\\':
        if (text[1] == ';' || text[1] == ':') {
            return keep(source, text + 1, 1);
        }
        return backslash_run(script, scratch, text + 1);
    default:
        return is_word_character(*text) ? scan_identifier(source, text)
                                        : scan_punctuation(source, text);
    }
}

static void scan(Script *script, Arena *scratch, const char *text, const Expansion *expansion)
{
    Source *source = script->source;
    while (*text != '\0' && !script_has_stopped(script)) {
        switch (source->quoting) {
        case QUOTING_NONE:
            text = scan_unquoted(script, scratch, text, expansion);
            break;
        case QUOTING_STRING:
        case QUOTING_IDENTIFIER:
            text = scan_quoted(source, text);
            break;
        case QUOTING_DOLLAR:
            text = scan_dollar_quoted(source, text);
            break;
        case QUOTING_COMMENT:
            text = scan_comment(source, text);
            break;
        }
    }
}

void scanner_run_line(Script *script, Arena *scratch, const char *line)
{
    Source *source = script->source;
    TextBuffer *statement = &source->statement;
    if (statement->length > 0) {
        keep(source, "\n", 1);
    }
    scan(script, scratch, line, NULL);

    /* A line that adds nothing, outside quotes, does not add its line break either. */
    if (source->quoting == QUOTING_NONE && statement->length > 0 &&
        statement->data[statement->length - 1] == '\n') {
        statement->data[--statement->length] = '\0';
    }
}

void scanner_reset(Source *source)
{
    text_buffer_clear(&source->statement);
    source->quoting = QUOTING_NONE;
    source->comment_depth = 0;
    source->parenthesis_depth = 0;
}

const char *scanner_take_statement(Source *source)
{
    if (source->statement.length > 0) {
        TextBuffer spare = source->previous;
        source->previous = source->statement;
        source->statement = spare;
    }
    scanner_reset(source);
    return source->previous.data;
}

char scanner_prompt(const Source *source)
{
    if (source_is_skipping(source)) {
        return '@';
    }
    if (source->quoting != QUOTING_NONE) {
        return (char)source->quoting;
    }
    if (source->parenthesis_depth > 0) {
        return '(';
    }
    return source->statement.length > 0 ? '-' : PROMPT_READY;
}
