/* script.c: reads a script to its end, and keeps its failures. In PostgreSQL: psql/mainloop.c. */
#include "frontend/script/state.h"

#include <errno.h>
#include <string.h>

enum {
    MOST_NESTED_FILES = 64
};

Script *script_create(Arena *arena, SqlClient client, const ScriptOptions *options)
{
    Script *script = ARENA_NEW(arena, Script);
    script->arena = arena;
    script->client = client;
    script->options = *options;
    return script;
}

const ScriptOptions *script_options(const Script *script)
{
    return &script->options;
}

bool script_has_stopped(const Script *script)
{
    return script->has_quit || script->has_stopped_on_error || atomic_load(&script->is_interrupted);
}

void script_interrupt(Script *script)
{
    atomic_store(&script->is_interrupted, true);
}

void script_count_failure(Script *script)
{
    script->failure_count++;
    script->has_stopped_on_error |= variables_is_on(script, "ON_ERROR_STOP");
}

FILE *script_start_message(const Script *script)
{
    FILE *errors = script->options.errors;
    if (script->options.output != NULL) {
        fflush(script->options.output);
    }
    const Input *input = script->source != NULL ? script->source->input : NULL;
    if (errors != NULL && input != NULL && input->path != NULL) {
        fprintf(errors, "%s:%d: ", input->path, input->line_number);
    }
    return errors;
}

bool script_fail(Script *script, const char *format, ...)
{
    FILE *errors = script_start_message(script);
    if (errors != NULL) {
        va_list arguments;
        va_start(arguments, format);
        fputs("error: ", errors);
        vfprintf(errors, format, arguments);
        fputc('\n', errors);
        va_end(arguments);
    }
    script_count_failure(script);
    return false;
}

/* Returns whether the input came to its end, rather than being stopped. */
static bool run_lines(Script *script, Source *source)
{
    TextBuffer line = text_buffer(source->arena);
    Arena *scratch = arena_create_child(source->arena);
    while (!script_has_stopped(script)) {
        InputStatus status = input_read_line(source->input, scanner_prompt(source), &line);
        if (status == INPUT_END) {
            return true;
        }
        if (status == INPUT_FAILED) {
            return script_fail(script, "%s", line.data);
        }
        if (status == INPUT_LINE) {
            scanner_run_line(script, scratch, line.data);
            arena_reset(scratch);
        } else {
            scanner_reset(source);
            source->conditional = NULL;
        }
        if (source->input->is_interactive) {
            script->has_stopped_on_error = false;
            atomic_store(&script->is_interrupted, false);
        }
    }
    return false;
}

static void finish_file(Script *script, Source *source)
{
    if (source->conditional != NULL) {
        script_fail(script, "reached the end of the script without finding \\endif");
    } else if (source->statement.length > 0) {
        query_run(script, scanner_take_statement(source), NULL);
    }
}

bool script_run_input(Script *script, Input *input)
{
    Source *outer = script->source;
    if (outer != NULL && outer->depth == MOST_NESTED_FILES) {
        return script_fail(script, "files include each other more than %d deep", MOST_NESTED_FILES);
    }

    int earlier_failures = script->failure_count;
    Arena *arena = arena_create_child(script->arena);
    Source source = {
        .input = input,
        .arena = arena,
        .statement = text_buffer(arena),
        .previous = text_buffer(arena),
        .dollar_tag = text_buffer(arena),
        .depth = outer != NULL ? outer->depth + 1 : 0,
    };
    script->source = &source;
    if (run_lines(script, &source) && !input->is_interactive) {
        finish_file(script, &source);
    }
    script->source = outer;
    arena_destroy(arena);

    /* As in psql, \q in an included file ends that file alone. */
    script->has_quit &= outer == NULL;
    return script->failure_count == earlier_failures && !atomic_load(&script->is_interrupted);
}

static bool run_stream(Script *script, FILE *file, const char *path, FILE *copy_data)
{
    Arena *arena = arena_create_child(script->arena);
    Input input = input_from_file(arena, file, path);
    input.copy_data = copy_data;
    bool succeeded = script_run_input(script, &input);
    arena_destroy(arena);
    return succeeded;
}

bool script_run_file(Script *script, const char *path)
{
    if (strcmp(path, "-") == 0) {
        return run_stream(script, stdin, "<stdin>", NULL);
    }
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return script_fail(script, "%s: %s", path, strerror(errno));
    }
    bool succeeded = run_stream(script, file, path, NULL);
    fclose(file);
    return succeeded;
}

bool script_run_text(Script *script, const char *text, FILE *copy_data)
{
    FILE *file = fmemopen((void *)text, strlen(text), "r");
    if (file == NULL) {
        return script_fail(script, "could not read the script: %s", strerror(errno));
    }
    bool succeeded = run_stream(script, file, NULL, copy_data);
    fclose(file);
    return succeeded;
}

void script_print(Script *script, const char *title, const Result *result)
{
    if (script->options.output != NULL) {
        print_result(script->options.output, &script->options.style, title, result);
    }
}

void script_say(Script *script, const char *format, ...)
{
    if (script->options.output != NULL) {
        va_list arguments;
        va_start(arguments, format);
        vfprintf(script->options.output, format, arguments);
        va_end(arguments);
    }
}
