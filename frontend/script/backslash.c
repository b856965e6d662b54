/*
 * backslash.c: the backslash commands of every script, and how their names and arguments are read.
 * In PostgreSQL: psql/command.c and psqlscanslash.l.
 */
#include "frontend/script/state.h"

#include <limits.h>
#include <string.h>

bool script_switch(Script *script, const List *arguments, bool *is_on)
{
    if (arguments->count > 0) {
        return script_parse_boolean(script, arguments->items[0], is_on);
    }
    *is_on = !*is_on;
    return true;
}

static const char *join_arguments(Arena *arena, const List *arguments, int first, const char *glue)
{
    TextBuffer joined = text_buffer(arena);
    for (int argument = first; argument < arguments->count; argument++) {
        text_buffer_append(&joined, argument > first ? glue : "");
        text_buffer_append(&joined, arguments->items[argument]);
    }
    return joined.data;
}

static bool run_quit(Script *script, UNUSED Arena *scratch, UNUSED const List *arguments)
{
    script->has_quit = true;
    return true;
}

static bool run_set(Script *script, Arena *scratch, const List *arguments)
{
    if (arguments->count == 0) {
        script_print_variables(script);
        return true;
    }
    const char *value = join_arguments(scratch, arguments, 1, "");
    return script_set_variable(script, arguments->items[0], value);
}

static bool run_unset(Script *script, UNUSED Arena *scratch, const List *arguments)
{
    return script_set_variable(script, arguments->items[0], NULL);
}

static bool run_echo(Script *script, Arena *scratch, const List *arguments)
{
    bool stays_on_line = arguments->count > 0 && strcmp(arguments->items[0], "-n") == 0;
    const char *text = join_arguments(scratch, arguments, stays_on_line ? 1 : 0, " ");
    script_say(script, "%s%s", text, stays_on_line ? "" : "\n");
    return true;
}

static bool run_include(Script *script, UNUSED Arena *scratch, const List *arguments)
{
    return script_run_file(script, arguments->items[0]);
}

static bool run_include_relative(Script *script, Arena *scratch, const List *arguments)
{
    const char *path = arguments->items[0];
    const char *including = script->source->input->path;
    const char *slash = including != NULL ? strrchr(including, '/') : NULL;
    if (slash != NULL && path[0] != '/') {
        path = arena_format(scratch, "%.*s/%s", (int)(slash - including), including, path);
    }
    return script_run_file(script, path);
}

static bool run_go(Script *script, UNUSED Arena *scratch, UNUSED const List *arguments)
{
    return send_query_run(script, scanner_take_statement(script->source), NULL);
}

static bool run_go_and_set(Script *script, Arena *scratch, const List *arguments)
{
    Result result;
    if (!script_fetch(script, scratch, scanner_take_statement(script->source), &result)) {
        return false;
    }
    if (result.has_rows && result.row_count != 1) {
        return script_fail(script, "%s returned for \\gset",
                           result.row_count == 0 ? "no rows" : "more than one row");
    }

    const char *prefix = join_arguments(scratch, arguments, 0, "");
    for (int column = 0; column < result.column_count; column++) {
        const char *name = arena_format(scratch, "%s%s", prefix, result.columns[column].name);
        if (!script_set_variable(script, name, result_cell(&result, 0, column))) {
            return false;
        }
    }
    return true;
}

static bool run_go_and_execute(Script *script, Arena *scratch, UNUSED const List *arguments)
{
    Result result;
    bool succeeded = script_fetch(script, scratch, scanner_take_statement(script->source), &result);
    list_for_each (const char, sql, &result.cells) {
        if (sql != NULL && !script_has_stopped(script)) {
            succeeded &= send_query_run(script, sql, NULL);
        }
    }
    return succeeded;
}

static bool run_reset(Script *script, UNUSED Arena *scratch, UNUSED const List *arguments)
{
    scanner_reset(script->source);
    return true;
}

static bool run_timing(Script *script, UNUSED Arena *scratch, const List *arguments)
{
    if (!script_switch(script, arguments, &script->shows_timing)) {
        return false;
    }
    if (!script_is_on(script, "QUIET")) {
        script_say(script, "Timing is %s.\n", script->shows_timing ? "on" : "off");
    }
    return true;
}

static bool run_print_setting(Script *script, UNUSED Arena *scratch, const List *arguments)
{
    static const char *const FORMATS[] = {
        [PRINT_ALIGNED] = "aligned", [PRINT_UNALIGNED] = "unaligned", [PRINT_CSV] = "csv"};
    PrintStyle *style = &script->options.style;
    const char *name = arguments->items[0];
    const char *value = arguments->items[1];
    if (strcmp(name, "format") == 0) {
        for (int format = 0; format < ARRAY_LENGTH(FORMATS); format++) {
            if (strcasecmp(value, FORMATS[format]) == 0) {
                style->format = format;
                return true;
            }
        }
        return script_fail(script, "\\pset: allowed formats are aligned, csv, unaligned");
    }
    if (strcmp(name, "tuples_only") == 0) {
        return script_parse_boolean(script, value, &style->is_rows_only);
    }
    if (strcmp(name, "null") == 0) {
        style->null_text = arena_copy_string(script->arena, value);
        return true;
    }
    if (strcmp(name, "pager") == 0 && strcmp(value, "off") == 0) {
        return true;
    }
    return script_fail(script, "\\pset: the options are format, null and tuples_only");
}

static bool run_help(Script *script, Arena *scratch, UNUSED const List *arguments)
{
    List commands = script_commands(script, scratch);
    list_for_each (const ScriptCommand, command, &commands) {
        if (command->description != NULL) {
            const char *form = arena_format(scratch, "\\%s %s", command->name, command->usage);
            script_say(script, "  %-26s %s\n", form, command->description);
        }
    }
    return true;
}

/* pg_dump brackets its output with \restrict, which guards against shell commands. We have none. */
static bool run_restrict(UNUSED Script *script, UNUSED Arena *scratch, UNUSED const List *arguments)
{
    return true;
}

static bool choose_branch(Script *script, const List *arguments)
{
    bool is_true = false;
    bool succeeded = script_parse_boolean(script, arguments->items[0], &is_true);
    script->source->conditional->branch = is_true ? BRANCH_TAKEN : BRANCH_PENDING;
    return succeeded;
}

static bool run_if(Script *script, UNUSED Arena *scratch, const List *arguments)
{
    ScriptSource *source = script->source;
    bool is_skipped = source_is_skipping(source);
    Conditional *conditional = ARENA_NEW(source->arena, Conditional);
    *conditional = (Conditional){.branch = BRANCH_FINISHED, .outer = source->conditional};
    source->conditional = conditional;
    return is_skipped || choose_branch(script, arguments);
}

/* Both \elif and \else, which is an \elif without a condition. */
static bool run_else(Script *script, UNUSED Arena *scratch, const List *arguments)
{
    Conditional *conditional = script->source->conditional;
    const char *name = arguments->count == 0 ? "else" : "elif";
    if (conditional == NULL) {
        return script_fail(script, "\\%s: no matching \\if", name);
    }
    if (conditional->has_seen_else) {
        return script_fail(script, "\\%s: cannot occur after \\else", name);
    }

    conditional->has_seen_else = arguments->count == 0;
    if (conditional->branch != BRANCH_PENDING) {
        conditional->branch = BRANCH_FINISHED;
        return true;
    }
    conditional->branch = BRANCH_TAKEN;
    return conditional->has_seen_else || choose_branch(script, arguments);
}

static bool run_endif(Script *script, UNUSED Arena *scratch, UNUSED const List *arguments)
{
    ScriptSource *source = script->source;
    if (source->conditional == NULL) {
        return script_fail(script, "\\endif: no matching \\if");
    }
    source->conditional = source->conditional->outer;
    return true;
}

static const ScriptCommand COMMANDS[] = {
    {"?", "", "show this help", 0, 0, run_help},
    {"q", "", "quit", 0, 0, run_quit},
    {"timing", "[on|off]", "show how long each statement takes", 0, 1, run_timing},
    {"i", "FILE", "run a script", 1, 1, run_include},
    {"ir", "FILE", "the same, relative to the current script", 1, 1, run_include_relative},
    {"copy", "TABLE from|to FILE", "COPY with a local file; COPY's options may follow", 1,
     REST_OF_LINE, send_query_copy},
    {"set", "[NAME [VALUE]]", "set a variable for :NAME, :'NAME' and :\"NAME\", or list all", 0,
     INT_MAX, run_set},
    {"unset", "NAME", "remove a variable", 1, 1, run_unset},
    {"echo", "[-n] [TEXT]", "print the text", 0, INT_MAX, run_echo},
    {"g", "", "send the statement, or the previous one again", 0, 0, run_go},
    {"gset", "[PREFIX]", "send it, and keep its one row in variables", 0, 1, run_go_and_set},
    {"gexec", "", "send it, and run each value of its result as SQL", 0, 0, run_go_and_execute},
    {"r", "", "forget the unfinished statement", 0, 0, run_reset},
    {"pset", "OPTION VALUE", "set format, null or tuples_only", 2, 2, run_print_setting},
    {"if", "BOOLEAN", "run what follows only if it is true", 1, 1, run_if},
    {"elif", "BOOLEAN", "another branch of an \\if", 1, 1, run_else},
    {"else", "", "its last branch", 0, 0, run_else},
    {"endif", "", "its end", 0, 0, run_endif},
    {"quit", "", NULL, 0, 0, run_quit},
    {"include", "FILE", NULL, 1, 1, run_include},
    {"include_relative", "FILE", NULL, 1, 1, run_include_relative},
    {"restrict", "KEY", NULL, 1, 1, run_restrict},
    {"unrestrict", "KEY", NULL, 1, 1, run_restrict},
};

List script_commands(const Script *script, Arena *arena)
{
    List commands = {0};
    for (const ScriptCommand *more = script->options.more_commands; more && more->name; more++) {
        list_append(arena, &commands, more);
    }
    for (int i = 0; i < ARRAY_LENGTH(COMMANDS); i++) {
        list_append(arena, &commands, &COMMANDS[i]);
    }
    return commands;
}

/* In a branch that is skipped, only \if and its kin are known. */
static const ScriptCommand *find_command(const Script *script, Arena *arena, const char *name)
{
    List commands = script_commands(script, arena);
    list_for_each (const ScriptCommand, command, &commands) {
        if (strcasecmp(command->name, name) == 0) {
            bool is_conditional =
                command->run == run_if || command->run == run_else || command->run == run_endif;
            return is_conditional || !source_is_skipping(script->source) ? command : NULL;
        }
    }
    return NULL;
}

static char unescape(char letter)
{
    static const char LETTERS[] = "ntrbf";
    const char *found = strchr(LETTERS, letter);
    return found != NULL ? "\n\t\r\b\f"[found - LETTERS] : letter;
}

/* Single quotes go and their escapes count; double quotes stay. NULL if the quote is not closed. */
static const char *read_quoted(const char *text, TextBuffer *argument)
{
    if (*text == '"') {
        const char *closer = strchr(text + 1, '"');
        if (closer == NULL) {
            return NULL;
        }
        text_buffer_append_bytes(argument, text, closer + 1 - text);
        return closer + 1;
    }
    for (text++; *text != '\0'; text++) {
        if (text[0] == '\'' && text[1] != '\'') {
            return text + 1;
        }
        bool is_pair = text[0] == '\'' || (text[0] == '\\' && text[1] != '\0');
        text_buffer_append_character(argument, is_pair ? unescape(*++text) : *text);
    }
    return NULL;
}

/* Habit ends a line with a semicolon. Only the commands that take any text keep it, as in psql. */
static bool ends_arguments(const ScriptCommand *command, const char *text)
{
    const char *ignored = command->most_arguments == INT_MAX ? "" : "; \t";
    return *text == '\\' || text[strspn(text, ignored)] == '\0';
}

/* Returns what follows the arguments, or NULL after reporting a fault. */
static const char *read_arguments(Script *script, Arena *arena, const ScriptCommand *command,
                                  const char *text, List *arguments)
{
    for (scan_spaces(&text); !ends_arguments(command, text); scan_spaces(&text)) {
        TextBuffer argument = text_buffer(arena);
        while (!ends_arguments(command, text) && !ascii_is_space(*text)) {
            const char *value = *text == ':' ? script_expand(script, arena, &text) : NULL;
            if (value != NULL) {
                text_buffer_append(&argument, value);
            } else if (*text == '`') {
                script_fail(script, "shell commands in backquotes are not supported");
                return NULL;
            } else if (*text != '\'' && *text != '"') {
                text_buffer_append_character(&argument, *text++);
            } else if ((text = read_quoted(text, &argument)) == NULL) {
                script_fail(script, "unterminated quoted string");
                return NULL;
            }
        }
        list_append(arena, arguments, argument.data);
    }
    if (*text != '\\') {
        return "";
    }
    return text[1] == '\\' ? text + 2 : text;
}

/* A comment or a semicolon may follow the last argument. */
static bool check_arguments(Script *script, const ScriptCommand *command, List *arguments)
{
    const char *name = command->name;
    if (arguments->count < command->least_arguments) {
        return script_fail(script, "\\%s: missing argument; use \\%s %s", name, name,
                           command->usage);
    }
    if (arguments->count <= command->most_arguments) {
        return true;
    }
    const char *extra = arguments->items[command->most_arguments];
    arguments->count = command->most_arguments;
    if (strncmp(extra, "--", 2) != 0 && strcmp(extra, ";") != 0) {
        return script_fail(script, "\\%s: extra argument \"%s\"", name, extra);
    }
    return true;
}

const char *backslash_run(Script *script, Arena *scratch, const char *text)
{
    const char *name = arena_copy_substring(scratch, text, strcspn(text, " \t\r\n\\;"));
    const char *rest = text + strlen(name);
    const ScriptCommand *command = find_command(script, scratch, name);
    if (command == NULL && source_is_skipping(script->source)) {
        return strchrnul(rest, '\\');
    }
    if (command == NULL) {
        script_fail(script, "invalid command \\%s; \\? lists the commands", name);
        return "";
    }

    List arguments = {0};
    if (command->most_arguments == REST_OF_LINE) {
        scan_spaces(&rest);
        list_append(scratch, &arguments, rest);
        command->run(script, scratch, &arguments);
        return "";
    }
    rest = read_arguments(script, scratch, command, rest + strspn(rest, ";"), &arguments);
    if (rest == NULL || !check_arguments(script, command, &arguments)) {
        return "";
    }
    return command->run(script, scratch, &arguments) ? rest : "";
}
