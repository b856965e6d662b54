/* send_query.c: one query, with its results and COPY data. In PostgreSQL: psql/common.c. */
#include "engine/base/backend.h"
#include "frontend/script/state.h"

#include <errno.h>
#include <regex.h>
#include <string.h>

enum {
    COPY_PIECE_SIZE = 64 * 1024
};

typedef struct SentQuery {
    Script *script;
    const char *sql;
    Result *kept;    /* Where the last result goes; NULL to print each one. */
    FILE *copy_file; /* The file of a \copy. */
    TextBuffer copy_line;
    char *copy_piece;
    bool has_started_copy;
    bool awaits_copy_end; /* The script's next lines are data. */
    bool copies_to_output;
} SentQuery;

static void take_result(void *context, const Result *result)
{
    SentQuery *query = context;
    Script *script = query->script;
    if (query->kept != NULL) {
        *query->kept = *result;
        return;
    }

    if (result->has_rows) {
        script_print(script, NULL, result);
    }
    bool is_returning = strchr(result->tag, ' ') != NULL && strncmp(result->tag, "SELECT", 6) != 0;
    bool shows_tag = result->has_rows ? is_returning : *result->tag != '\0';
    if (shows_tag && !query->copies_to_output && !script_is_on(script, "QUIET")) {
        script_say(script, "%s\n", result->tag);
    }
    query->copies_to_output = false;
}

static Verbosity chosen_verbosity(const Script *script)
{
    static const char *const NAMES[] = {
        [VERBOSITY_DEFAULT] = "default",
        [VERBOSITY_VERBOSE] = "verbose",
        [VERBOSITY_TERSE] = "terse",
        [VERBOSITY_SQLSTATE] = "sqlstate",
    };
    const char *chosen = script_variable(script, "VERBOSITY");
    for (int verbosity = 0; chosen != NULL && verbosity < ARRAY_LENGTH(NAMES); verbosity++) {
        if (strcasecmp(chosen, NAMES[verbosity]) == 0) {
            return verbosity;
        }
    }
    return VERBOSITY_DEFAULT;
}

static void take_report(void *context, const ExeclabReport *report)
{
    SentQuery *query = context;
    FILE *errors = script_start_message(query->script);
    psql_output_report(errors, chosen_verbosity(query->script), report, query->sql);
}

static void begin_copy(void *context, bool is_input, UNUSED int column_count)
{
    SentQuery *query = context;
    const ScriptSource *source = query->script->source;
    query->has_started_copy = true;
    if (is_input && query->copy_file == NULL && source != NULL) {
        query->copy_file = source->input->copy_data;
        query->awaits_copy_end = query->copy_file == NULL;
    }
    query->copies_to_output = !is_input && query->copy_file == NULL;
    if (query->awaits_copy_end && source->input->is_interactive) {
        script_say(query->script, "Enter the rows, then a line that holds only \\.\n");
    }
}

static ptrdiff_t read_copy_line(SentQuery *query, const char **data)
{
    if (!query->awaits_copy_end) {
        return 0;
    }
    TextBuffer *line = &query->copy_line;
    InputStatus status = input_read_line(query->script->source->input, PROMPT_COPY, line);
    bool is_end_mark =
        strncmp(line->data, "\\.", 2) == 0 && strspn(line->data + 2, " \t") == line->length - 2;
    if (status == INPUT_LINE && !is_end_mark) {
        text_buffer_append_character(line, '\n');
        *data = line->data;
        return (ptrdiff_t)line->length;
    }

    /* After a line that cannot be read, those up to the end mark are still data. */
    query->awaits_copy_end = status == INPUT_FAILED && !script_has_stopped(query->script);
    *data = status == INPUT_FAILED ? line->data : "canceled by user";
    return status == INPUT_LINE || status == INPUT_END ? 0 : -1;
}

static ptrdiff_t read_copy_data(void *context, const char **data)
{
    SentQuery *query = context;
    if (query->copy_file == NULL) {
        return read_copy_line(query, data);
    }
    if (query->copy_piece == NULL) {
        query->copy_piece = arena_allocate(query->copy_line.arena, COPY_PIECE_SIZE);
    }
    size_t length = fread(query->copy_piece, 1, COPY_PIECE_SIZE, query->copy_file);
    if (ferror(query->copy_file)) {
        *data = strerror(errno);
        return -1;
    }
    *data = query->copy_piece;
    return (ptrdiff_t)length;
}

static bool write_copy_data(void *context, const char *data, size_t length)
{
    SentQuery *query = context;
    FILE *file = query->copy_file != NULL ? query->copy_file : query->script->options.output;
    return file == NULL || fwrite(data, 1, length, file) == length;
}

static bool is_copy_from_stdin(const char *sql)
{
    regex_t pattern;
    if (regcomp(&pattern, "^copy\\b.*\\bfrom\\s+stdin\\b", REG_EXTENDED | REG_ICASE | REG_NOSUB)) {
        return false;
    }
    bool matches = regexec(&pattern, sql, 0, NULL, 0) == 0;
    regfree(&pattern);
    return matches;
}

/* The data of a COPY that failed must not be run as SQL, even if the COPY never started. */
static void skip_copy_data(SentQuery *query)
{
    Script *script = query->script;
    if (script->source == NULL || script->source->input->is_interactive ||
        script_has_stopped(script)) {
        return;
    }
    if (!query->has_started_copy && query->copy_file == NULL) {
        query->awaits_copy_end = is_copy_from_stdin(query->sql);
    }
    const char *unused = NULL;
    while (read_copy_line(query, &unused) != 0) {
    }
}

static bool send_query(SentQuery *query, Arena *arena)
{
    Script *script = query->script;
    query->copy_line = text_buffer(arena);
    QueryListener listener = {
        .context = query,
        .arena = arena,
        .on_result = take_result,
        .on_report = take_report,
        .copy = {.begin = begin_copy, .read = read_copy_data, .write = write_copy_data},
    };
    bool succeeded = script->client.query(script->client.connection, query->sql, &listener);
    if (!succeeded) {
        script_count_failure(script);
        skip_copy_data(query);
    }
    return succeeded;
}

bool script_fetch(Script *script, Arena *arena, const char *sql, Result *result)
{
    *result = (Result){.tag = ""};
    return send_query(&(SentQuery){.script = script, .sql = sql, .kept = result}, arena);
}

bool send_query_run(Script *script, const char *sql, FILE *copy_file)
{
    Arena *arena = arena_create_child(script->arena);
    int64_t start = clock_now();
    bool succeeded =
        send_query(&(SentQuery){.script = script, .sql = sql, .copy_file = copy_file}, arena);
    if (script->shows_timing) {
        script_say(script, "Time: %.3f ms\n", (double)(clock_now() - start) / 1e6);
    }
    arena_destroy(arena);

    if (succeeded && script->options.after_query != NULL) {
        script->options.after_query(script);
    }
    if (script->options.output != NULL && fflush(script->options.output) != 0) {
        script->has_quit = true;
        return script_fail(script, "could not write the output: %s", strerror(errno));
    }
    return succeeded;
}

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

/* Works in place. A doubled quote stands for one, and a single one ends the text. */
static const char *unquote(char *token)
{
    char *output = token;
    for (const char *input = token + 1; *input != '\0' && (*input != '\'' || *++input == '\'');) {
        *output++ = *input++;
    }
    *output = '\0';
    return token;
}

/* \copy SUBJECT from|to PATH OPTIONS opens the file here, because the engine never does. */
bool send_query_copy(Script *script, Arena *scratch, const List *arguments)
{
    const char *text = arguments->items[0];
    const char *cursor = text;
    const char *direction;
    int subject_length;
    bool is_input;
    do {
        subject_length = (int)(cursor - text);
        direction = next_token(scratch, &cursor);
        is_input = strcasecmp(direction, "from") == 0;
    } while (*direction != '\0' && !is_input && strcasecmp(direction, "to") != 0);

    char *target = next_token(scratch, &cursor);
    if (*direction == '\0' || *target == '\0') {
        return script_fail(script, "\\copy: expected TABLE from FILE, or TABLE to FILE");
    }
    if (strcasecmp(target, "program") == 0) {
        return script_fail(script, "\\copy: PROGRAM is not supported");
    }
    const char *sql = arena_format(scratch, "COPY %.*s %s%s", subject_length, text,
                                   is_input ? "FROM STDIN" : "TO STDOUT", cursor);
    if (strcasecmp(target, "stdin") == 0 || strcasecmp(target, "stdout") == 0) {
        return send_query_run(script, sql, NULL);
    }
    const char *path = *target == '\'' ? unquote(target) : target;
    if (strcasecmp(path, "pstdin") == 0 || strcasecmp(path, "pstdout") == 0) {
        return send_query_run(script, sql, is_input ? stdin : NULL);
    }
    FILE *file = fopen(path, is_input ? "re" : "we");
    bool succeeded = file != NULL && send_query_run(script, sql, file);
    if (file == NULL || fclose(file) != 0) {
        return script_fail(script, "%s: %s", path, strerror(errno));
    }
    return succeeded;
}
