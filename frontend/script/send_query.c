/* send_query.c: sends one query, and handles its results and COPY data. In PostgreSQL:
 * psql/common.c. */
#include "frontend/script/state.h"

#include "engine/base/backend.h"

#include <errno.h>
#include <regex.h>
#include <string.h>

enum {
    COPY_PIECE_SIZE = 64 * 1024
};

typedef struct Query {
    Script *script;
    const char *sql;
    Result *kept;    /* Where the last result goes; NULL to print each one. */
    FILE *copy_file; /* The file of a \copy. */
    TextBuffer copy_line;
    char *copy_piece;
    bool has_started_copy;
    bool awaits_copy_end; /* The script's next lines are data. */
    bool copies_to_output;
} Query;

static void take_result(void *context, const Result *result)
{
    Query *query = context;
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
    if (shows_tag && !query->copies_to_output && !variables_is_on(script, "QUIET")) {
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
    Query *query = context;
    FILE *errors = script_start_message(query->script);
    if (errors != NULL) {
        print_report(errors, chosen_verbosity(query->script), report, query->sql);
    }
}

static bool reads_from_person(const Script *script)
{
    return script->source != NULL && script->source->input->is_interactive;
}

static void begin_copy(void *context, bool is_input, UNUSED int column_count)
{
    Query *query = context;
    const Source *source = query->script->source;
    query->has_started_copy = true;
    if (is_input && query->copy_file == NULL && source != NULL) {
        query->copy_file = source->input->copy_data;
        query->awaits_copy_end = query->copy_file == NULL;
    }
    query->copies_to_output = !is_input && query->copy_file == NULL;
    if (query->awaits_copy_end && reads_from_person(query->script)) {
        script_say(query->script, "Enter the rows, then a line that holds only \\.\n");
    }
}

static bool is_end_mark(const char *line)
{
    return strncmp(line, "\\.", 2) == 0 && line[2 + strspn(line + 2, " \t")] == '\0';
}

static ptrdiff_t read_copy_line(Query *query, const char **data)
{
    if (!query->awaits_copy_end) {
        return 0;
    }
    TextBuffer *line = &query->copy_line;
    InputStatus status = input_read_line(query->script->source->input, PROMPT_COPY, line);
    if (status == INPUT_LINE && !is_end_mark(line->data)) {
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
    Query *query = context;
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
    Query *query = context;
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
static void skip_copy_data(Query *query)
{
    Script *script = query->script;
    if (script->source == NULL || reads_from_person(script) || script_has_stopped(script)) {
        return;
    }
    if (!query->has_started_copy && query->copy_file == NULL) {
        query->awaits_copy_end = is_copy_from_stdin(query->sql);
    }
    const char *unused = NULL;
    while (read_copy_line(query, &unused) != 0) {
    }
}

static bool send_query(Query *query, Arena *arena)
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
    return send_query(&(Query){.script = script, .sql = sql, .kept = result}, arena);
}

bool query_run(Script *script, const char *sql, FILE *copy_file)
{
    Arena *arena = arena_create_child(script->arena);
    int64_t start = clock_now();
    bool succeeded =
        send_query(&(Query){.script = script, .sql = sql, .copy_file = copy_file}, arena);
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
