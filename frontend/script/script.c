/* script.c: reads a script to its end, with its variables. In PostgreSQL: psql/mainloop.c. */
#include "engine/types/quote.h"
#include "frontend/script/state.h"

#include <errno.h>
#include <string.h>

enum {
    MOST_NESTED_FILES = 64
};

typedef struct ScriptVariable {
    const char *name;
    TextBuffer value;
    bool is_set;
} ScriptVariable;

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (is_word_character(text[length])) {
        length++;
    }
    return length;
}

static ScriptVariable *find_variable(const Script *script, const char *name)
{
    list_for_each (ScriptVariable, variable, &script->variables) {
        if (strcmp(variable->name, name) == 0) {
            return variable;
        }
    }
    return NULL;
}

const char *script_variable(const Script *script, const char *name)
{
    const ScriptVariable *variable = find_variable(script, name);
    return variable != NULL && variable->is_set ? variable->value.data : NULL;
}

bool script_parse_boolean(Script *script, const char *text, bool *value)
{
    static const char *const WORDS[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    size_t length = strlen(text);
    bool is_ambiguous = length == 0 || strcasecmp(text, "o") == 0;
    for (int word = 0; word < ARRAY_LENGTH(WORDS) && !is_ambiguous; word++) {
        if (strncasecmp(text, WORDS[word], length) == 0) {
            *value = word % 2 == 1;
            return true;
        }
    }
    return script_fail(script, "unrecognized value \"%s\": Boolean expected", text);
}

bool script_is_on(const Script *script, const char *name)
{
    const char *value = script_variable(script, name);
    return value != NULL && strcmp(value, "on") == 0;
}

bool script_set_variable(Script *script, const char *name, const char *value)
{
    if (*name == '\0' || name_length(name) != strlen(name)) {
        return script_fail(script, "invalid variable name: \"%s\"", name);
    }
    /* The variables that are switches are stored as "on" or "off". */
    if (value != NULL && (strcmp(name, "ON_ERROR_STOP") == 0 || strcmp(name, "QUIET") == 0)) {
        bool is_on = true;
        if (*value != '\0' && !script_parse_boolean(script, value, &is_on)) {
            return false;
        }
        value = is_on ? "on" : "off";
    }

    ScriptVariable *variable = find_variable(script, name);
    if (variable == NULL) {
        variable = ARENA_NEW(script->arena, ScriptVariable);
        variable->name = arena_copy_string(script->arena, name);
        variable->value = text_buffer(script->arena);
        list_append(script->arena, &script->variables, variable);
    }
    variable->is_set = value != NULL;
    text_buffer_clear(&variable->value);
    text_buffer_append(&variable->value, value != NULL ? value : "");
    return true;
}

void script_print_variables(Script *script)
{
    list_for_each (const ScriptVariable, variable, &script->variables) {
        if (variable->is_set) {
            script_say(script, "%s = '%s'\n", variable->name, variable->value.data);
        }
    }
}

const char *script_expand(const Script *script, Arena *arena, const char **cursor)
{
    const char *name = *cursor + 1;
    char closer = '\0';
    if (*name == '\'' || *name == '"') {
        closer = *name++;
    } else if (strncmp(name, "{?", 2) == 0) {
        closer = '}';
        name += 2;
    }
    size_t length = name_length(name);
    if (length == 0 || (closer != '\0' && name[length] != closer)) {
        return NULL;
    }

    const char *value = script_variable(script, arena_copy_substring(arena, name, length));
    if (closer == '}') {
        value = value != NULL ? "TRUE" : "FALSE";
    } else if (value == NULL) {
        return NULL;
    } else {
        value =
            closer != '\0' ? quote_string(arena, value, closer) : arena_copy_string(arena, value);
    }
    *cursor = name + length + (closer != '\0' ? 1 : 0);
    return value;
}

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
    script->has_stopped_on_error |= script_is_on(script, "ON_ERROR_STOP");
}

FILE *script_start_message(const Script *script)
{
    FILE *errors = script->options.errors;
    if (script->options.output != NULL) {
        fflush(script->options.output);
    }
    const LineInput *input = script->source != NULL ? script->source->input : NULL;
    if (input != NULL && input->path != NULL) {
        fprintf(errors, "%s:%d: ", input->path, input->line_number);
    }
    return errors;
}

bool script_fail(Script *script, const char *format, ...)
{
    FILE *errors = script_start_message(script);
    va_list arguments;
    va_start(arguments, format);
    fputs("error: ", errors);
    vfprintf(errors, format, arguments);
    fputc('\n', errors);
    va_end(arguments);
    script_count_failure(script);
    return false;
}

/* Returns whether the input came to its end, rather than being stopped. */
static bool run_lines(Script *script, ScriptSource *source)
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

bool script_run_input(Script *script, LineInput *input)
{
    ScriptSource *outer = script->source;
    if (outer != NULL && outer->depth == MOST_NESTED_FILES) {
        return script_fail(script, "files include each other more than %d deep", MOST_NESTED_FILES);
    }

    int earlier_failures = script->failure_count;
    Arena *arena = arena_create_child(script->arena);
    ScriptSource source = {
        .input = input,
        .arena = arena,
        .statement = text_buffer(arena),
        .previous = text_buffer(arena),
        .dollar_tag = text_buffer(arena),
        .depth = outer != NULL ? outer->depth + 1 : 0,
    };
    script->source = &source;
    bool is_end_of_file = run_lines(script, &source) && !input->is_interactive;
    if (is_end_of_file && source.conditional != NULL) {
        script_fail(script, "reached the end of the script without finding \\endif");
    } else if (is_end_of_file && source.statement.length > 0) {
        send_query_run(script, scanner_take_statement(&source), NULL);
    }
    script->source = outer;
    arena_destroy(arena);

    /* As in psql, \q in an included file ends that file alone. */
    script->has_quit &= outer == NULL;
    return script->failure_count == earlier_failures && !atomic_load(&script->is_interrupted);
}

/* Takes the result of opening `file`, and closes it. */
static bool run_stream(Script *script, FILE *file, const char *path, FILE *copy_data)
{
    if (file == NULL) {
        return script_fail(script, "%s: %s", path != NULL ? path : "could not read the script",
                           strerror(errno));
    }
    Arena *arena = arena_create_child(script->arena);
    LineInput input = input_from_file(arena, file, path);
    input.copy_data = copy_data;
    bool succeeded = script_run_input(script, &input);
    arena_destroy(arena);
    if (file != stdin) {
        fclose(file);
    }
    return succeeded;
}

bool script_run_file(Script *script, const char *path)
{
    bool is_stdin = strcmp(path, "-") == 0;
    return run_stream(script, is_stdin ? stdin : fopen(path, "re"), is_stdin ? "<stdin>" : path,
                      NULL);
}

bool script_run_text(Script *script, const char *text, FILE *copy_data)
{
    return run_stream(script, fmemopen((void *)text, strlen(text), "r"), NULL, copy_data);
}

void script_print(Script *script, const char *title, const Result *result)
{
    if (script->options.output != NULL) {
        psql_output_result(script->options.output, &script->options.style, title, result);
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
