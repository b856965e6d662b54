#include "bench/pgbench/sql_text.h"

#include "bench/pgbench/formula.h"

#include <string.h>
#include <strings.h>

/* The end of the comment that starts here, or `text` if none does. */
static const char *skip_comment(const char *text)
{
    if (strncmp(text, "--", 2) == 0) {
        return strchrnul(text, '\n');
    }
    if (strncmp(text, "/*", 2) != 0) {
        return text;
    }
    const char *end = text + 2;
    for (int depth = 1; depth > 0;) {
        if (*end == '\0') {
            return text; /* It goes to the server, which says that it is unterminated. */
        }
        int change = (strncmp(end, "/*", 2) == 0) - (strncmp(end, "*/", 2) == 0);
        depth += change;
        end += change != 0 ? 2 : 1;
    }
    return end;
}

static const char *skip_quoted(const char *text, bool has_escapes)
{
    char quote = *text++;
    while (*text != '\0' && (*text != quote || text[1] == quote)) {
        bool is_pair = *text == quote || (has_escapes && *text == '\\' && text[1] != '\0');
        text += is_pair ? 2 : 1;
    }
    return *text == quote ? text + 1 : text;
}

static const char *skip_dollar_quoted(const char *text)
{
    size_t tag_length = variable_name_length(text + 1) + 2;
    if (text[tag_length - 1] != '$') {
        return text + 1;
    }
    const char *body = text + tag_length;
    const char *closing = memmem(body, strlen(body), text, tag_length);
    return closing != NULL ? closing + tag_length : strchr(body, '\0');
}

static const char *skip_token(const char *text)
{
    if (*text == '\'' || *text == '"') {
        return skip_quoted(text, false);
    }
    if (strncasecmp(text, "e'", 2) == 0) {
        return skip_quoted(text + 1, true);
    }
    if (*text == '$') {
        return skip_dollar_quoted(text);
    }
    size_t word_length = variable_name_length(text);
    if (word_length > 0) {
        return text + word_length + strspn(text + word_length, "$");
    }
    const char *end = skip_comment(text);
    return end != text ? end : text + 1;
}

const char *sql_text_find_start(const char *text)
{
    for (const char *before = NULL; before != text;) {
        before = text;
        text = skip_comment(text + strspn(text, " \t\n\f;"));
    }
    return text;
}

const char *sql_text_find_end(const char *text)
{
    while (*text != '\0' && *text != ';' && *text != '\\') {
        text = skip_token(text);
    }
    return text;
}
