/* scanner.c: gathers a psql script's lines into statements, and runs those and its commands. */
#include "frontend/script/state.h"

#include <string.h>

/* A variable whose value is being scanned. One that names itself is not expanded again. */
typedef struct OpenVariable {
    const char *value;
    const struct OpenVariable *outer;
} OpenVariable;

static void scan(Script *script, Arena *scratch, const char *text, const OpenVariable *expansion);

/* Moves `length` bytes into the statement, and returns what follows them. */
static const char *keep(ScriptSource *source, const char *text, size_t length)
{
    if (!source_is_skipping(source)) {
        text_buffer_append_bytes(&source->statement, text, length);
    }
    return text + length;
}

static const char *scan_token(ScriptSource *source, const char *text)
{
    OpenQuote *quote = &source->quote;
    const char *end = sql_text_skip_token(quote, text);
    if (quote->kind == QUOTING_DOLLAR && quote->tag != source->dollar_tag.data) {
        text_buffer_clear(&source->dollar_tag);
        text_buffer_append_bytes(&source->dollar_tag, quote->tag, quote->tag_length);
        quote->tag = source->dollar_tag.data;
    }
    return keep(source, text, end - text);
}

static bool is_being_expanded(const OpenVariable *expansion, const char *value)
{
    while (expansion != NULL && strcmp(expansion->value, value) != 0) {
        expansion = expansion->outer;
    }
    return expansion != NULL;
}

static const char *scan_colon(Script *script, Arena *scratch, const char *text,
                              const OpenVariable *outer)
{
    ScriptSource *source = script->source;
    if (text[1] == ':') {
        return keep(source, text, 2);
    }
    const char *rest = text;
    const char *value = script_expand(script, scratch, &rest);
    if (value == NULL || source_is_skipping(source) || is_being_expanded(outer, value)) {
        return keep(source, text, 1);
    }
    scan(script, scratch, value, &(OpenVariable){.value = value, .outer = outer});
    return rest;
}

static const char *scan_semicolon(Script *script, const char *text)
{
    ScriptSource *source = script->source;
    text = keep(source, text, 1);
    if (source->parenthesis_depth == 0 && !source_is_skipping(source)) {
        send_query_run(script, scanner_take_statement(source), NULL);
    }
    return text;
}

static const char *scan_unquoted(Script *script, Arena *scratch, const char *text,
                                 const OpenVariable *expansion)
{
    ScriptSource *source = script->source;
    switch (*text) {
    case ':':
        return scan_colon(script, scratch, text, expansion);
    case ';':
        return scan_semicolon(script, text);
    case '\\':
        if (text[1] == ';' || text[1] == ':') {
            return keep(source, text + 1, 1);
        }
        return backslash_run(script, scratch, text + 1);
    case '(':
        source->parenthesis_depth += !source_is_skipping(source);
        break;
    case ')':
        source->parenthesis_depth -= !source_is_skipping(source) && source->parenthesis_depth > 0;
        break;
    default:
        break;
    }
    if (source->statement.length == 0 && (ascii_is_space(*text) || strncmp(text, "--", 2) == 0)) {
        return sql_text_skip_token(&source->quote, text);
    }
    return scan_token(source, text);
}

static void scan(Script *script, Arena *scratch, const char *text, const OpenVariable *expansion)
{
    ScriptSource *source = script->source;
    while (*text != '\0' && !script_has_stopped(script)) {
        text = source->quote.kind == QUOTING_NONE ? scan_unquoted(script, scratch, text, expansion)
                                                  : scan_token(source, text);
    }
}

void scanner_run_line(Script *script, Arena *scratch, const char *line)
{
    ScriptSource *source = script->source;
    TextBuffer *statement = &source->statement;
    if (statement->length > 0) {
        keep(source, "\n", 1);
    }
    scan(script, scratch, line, NULL);

    /* A line that adds nothing, outside quotes, does not add its line break either. */
    if (source->quote.kind == QUOTING_NONE && statement->length > 0 &&
        statement->data[statement->length - 1] == '\n') {
        statement->data[--statement->length] = '\0';
    }
}

void scanner_reset(ScriptSource *source)
{
    text_buffer_clear(&source->statement);
    source->quote.kind = QUOTING_NONE;
    source->parenthesis_depth = 0;
}

const char *scanner_take_statement(ScriptSource *source)
{
    if (source->statement.length > 0) {
        TextBuffer spare = source->previous;
        source->previous = source->statement;
        source->statement = spare;
    }
    scanner_reset(source);
    return source->previous.data;
}

char scanner_prompt(const ScriptSource *source)
{
    if (source_is_skipping(source)) {
        return '@';
    }
    if (source->quote.kind != QUOTING_NONE) {
        return (char)source->quote.kind;
    }
    if (source->parenthesis_depth > 0) {
        return '(';
    }
    return source->statement.length > 0 ? '-' : PROMPT_READY;
}
