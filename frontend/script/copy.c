/* copy.c: \copy, which opens the file here because the engine never does. In PostgreSQL: psql. */
#include "frontend/script/state.h"

#include <errno.h>
#include <string.h>

/* \copy SUBJECT from|to PATH OPTIONS */
typedef struct CopyRequest {
    const char *subject;
    bool is_input;
    const char *path; /* NULL for the script itself, or for its output. */
    const char *options;
} CopyRequest;

/* Reads a word, a quoted text or a whole parenthesis. Gives "" at the end. */
static char *next_token(Arena *arena, const char **cursor)
{
    const char *start = *cursor + strspn(*cursor, " \t");
    const char *end = start;
    char quote = '\0';
    for (int depth = 0; *end != '\0'; end++) {
        if (quote != '\0') {
            quote = *end == quote ? '\0' : quote;
        } else if (*end == '\'' || *end == '"') {
            quote = *end;
        } else if (depth == 0 && (strchr(" \t;", *end) != NULL || (*end == '(' && end > start))) {
            break;
        } else if (*end == '(') {
            depth++;
        } else if (*end == ')' && --depth <= 0) {
            end++;
            break;
        }
    }
    *cursor = end;
    return arena_copy_substring(arena, start, end - start);
}

static const char *unquote_path(char *token)
{
    if (token[0] != '\'') {
        return strcasecmp(token, "stdin") == 0 || strcasecmp(token, "stdout") == 0 ? NULL : token;
    }
    char *output = token;
    for (const char *input = token + 1; *input != '\0'; input++) {
        if (*input != '\'' || *++input == '\'') {
            *output++ = *input;
        } else {
            break;
        }
    }
    *output = '\0';
    return token;
}

/* Returns what is wrong with the text, or NULL. */
static const char *parse_request(Arena *arena, const char *text, CopyRequest *request)
{
    const char *cursor = text;
    const char *direction;
    do {
        request->subject = arena_copy_substring(arena, text, cursor - text);
        direction = next_token(arena, &cursor);
        request->is_input = strcasecmp(direction, "from") == 0;
    } while (*direction != '\0' && !request->is_input && strcasecmp(direction, "to") != 0);

    char *target = next_token(arena, &cursor);
    if (*direction == '\0' || *target == '\0') {
        return "expected TABLE from FILE, or TABLE to FILE";
    }
    if (strcasecmp(target, "program") == 0) {
        return "PROGRAM is not supported";
    }
    request->path = unquote_path(target);
    request->options = cursor;
    return NULL;
}

static bool copy_with_file(Script *script, const CopyRequest *request, const char *sql)
{
    if (strcasecmp(request->path, "pstdin") == 0 || strcasecmp(request->path, "pstdout") == 0) {
        return query_run(script, sql, request->is_input ? stdin : NULL);
    }
    FILE *file = fopen(request->path, request->is_input ? "re" : "we");
    if (file == NULL) {
        return script_fail(script, "%s: %s", request->path, strerror(errno));
    }
    bool succeeded = query_run(script, sql, file);
    if (fclose(file) != 0) {
        return script_fail(script, "%s: %s", request->path, strerror(errno));
    }
    return succeeded;
}

bool copy_command_run(Script *script, Arena *scratch, const List *arguments)
{
    CopyRequest request = {0};
    const char *fault = parse_request(scratch, arguments->items[0], &request);
    if (fault != NULL) {
        return script_fail(script, "\\copy: %s", fault);
    }
    const char *sql = arena_format(scratch, "COPY %s %s%s", request.subject,
                                   request.is_input ? "FROM STDIN" : "TO STDOUT", request.options);
    if (request.path == NULL) {
        return query_run(script, sql, NULL);
    }
    return copy_with_file(script, &request, sql);
}
