#include "frontend/script/sql_text.h"

#include <string.h>
#include <strings.h>

/* Takes one step inside a quote or a comment. */
static const char *skip_inside(OpenQuote *quote, const char *text)
{
    size_t length = 1;
    bool closes = false;
    if (quote->kind == QUOTING_DOLLAR) {
        closes = strncmp(text, quote->tag, quote->tag_length) == 0;
        length = closes ? quote->tag_length : 1;
    } else if (quote->kind == QUOTING_COMMENT) {
        int change = (strncmp(text, "/*", 2) == 0) - (strncmp(text, "*/", 2) == 0);
        quote->comment_depth += change;
        closes = quote->comment_depth == 0;
        length = change != 0 ? 2 : 1;
    } else if (text[0] == (char)quote->kind) {
        closes = text[1] != text[0];
        length = closes ? 1 : 2;
    } else if (text[0] == '\\' && quote->has_escapes && text[1] != '\0') {
        length = 2;
    }
    if (closes) {
        quote->kind = QUOTING_NONE;
    }
    return text + length;
}

/* A word is taken whole, since it may hold a dollar sign or end in the E of E'...'. */
static const char *skip_outside(OpenQuote *quote, const char *text)
{
    const char *end = text + 1;
    if (*text == '\'' || *text == '"') {
        *quote = (OpenQuote){.kind = (Quoting)*text};
    } else if (strncasecmp(text, "e'", 2) == 0) {
        *quote = (OpenQuote){.kind = QUOTING_STRING, .has_escapes = true};
        end++;
    } else if (strncmp(text, "/*", 2) == 0) {
        *quote = (OpenQuote){.kind = QUOTING_COMMENT, .comment_depth = 1};
        end++;
    } else if (strncmp(text, "--", 2) == 0) {
        end += strcspn(end, "\r\n");
    } else if (*text == '$' && !ascii_is_digit(*end)) {
        while (is_word_character(*end)) {
            end++;
        }
        if (*end++ != '$') {
            return text + 1;
        }
        *quote = (OpenQuote){.kind = QUOTING_DOLLAR, .tag = text, .tag_length = end - text};
    } else if (is_word_character(*text)) {
        while (is_word_character(*end) || *end == '$') {
            end++;
        }
    }
    return end;
}

const char *sql_text_skip_token(OpenQuote *quote, const char *text)
{
    if (quote->kind == QUOTING_NONE) {
        text = skip_outside(quote, text);
    }
    while (quote->kind != QUOTING_NONE && *text != '\0') {
        text = skip_inside(quote, text);
    }
    return text;
}

const char *sql_text_find_start(const char *text)
{
    for (OpenQuote quote = {0};;) {
        text += strspn(text, " \t\r\n\f;");
        if (strncmp(text, "--", 2) != 0 && strncmp(text, "/*", 2) != 0) {
            return text;
        }
        const char *end = sql_text_skip_token(&quote, text);
        if (quote.kind != QUOTING_NONE) {
            return text; /* It goes to the server, which says that it is unterminated. */
        }
        text = end;
    }
}

const char *sql_text_find_end(const char *text)
{
    for (OpenQuote quote = {0}; *text != '\0' && *text != ';' && *text != '\\';) {
        text = sql_text_skip_token(&quote, text);
    }
    return text;
}

bool sql_text_starts_with_one(const char *text, const char *const *beginnings)
{
    const char *start = sql_text_find_start(text);
    while (*beginnings != NULL && strncasecmp(start, *beginnings, strlen(*beginnings)) != 0) {
        beginnings++;
    }
    return *beginnings != NULL;
}
