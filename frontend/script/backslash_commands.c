/* backslash_commands.c: the backslash commands of every script. In PostgreSQL: psql/command.c. */
#include "frontend/script/state.h"

#include <limits.h>
#include <string.h>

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
        variables_print(script);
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
    if (arguments->count > 0 && strcmp(arguments->items[0], "-n") == 0) {
        script_say(script, "%s", join_arguments(scratch, arguments, 1, " "));
    } else {
        script_say(script, "%s\n", join_arguments(scratch, arguments, 0, " "));
    }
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
    return query_run(script, scanner_take_statement(script->source), NULL);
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
            succeeded &= query_run(script, sql, NULL);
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
    if (!variables_is_on(script, "QUIET")) {
        script_say(script, "Timing is %s.\n", script->shows_timing ? "on" : "off");
    }
    return true;
}

static bool set_format(Script *script, const char *name)
{
    static const char *const NAMES[] = {
        [PRINT_ALIGNED] = "aligned",
        [PRINT_UNALIGNED] = "unaligned",
        [PRINT_CSV] = "csv",
    };
    for (int format = 0; format < ARRAY_LENGTH(NAMES); format++) {
        if (strcasecmp(name, NAMES[format]) == 0) {
            script->options.style.format = format;
            return true;
        }
    }
    return script_fail(script, "\\pset: allowed formats are aligned, csv, unaligned");
}

static bool run_print_setting(Script *script, UNUSED Arena *scratch, const List *arguments)
{
    PrintStyle *style = &script->options.style;
    const char *name = arguments->items[0];
    const char *value = arguments->items[1];
    if (strcmp(name, "format") == 0) {
        return set_format(script, value);
    }
    if (strcmp(name, "tuples_only") == 0) {
        return variables_parse_boolean(script, value, &style->is_rows_only);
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

const ScriptCommand common_commands[] = {
    {"?", "", "show this help", 0, 0, run_help},
    {"q", "", "quit", 0, 0, run_quit},
    {"timing", "[on|off]", "show how long each statement takes", 0, 1, run_timing},
    {"i", "FILE", "run a script", 1, 1, run_include},
    {"ir", "FILE", "the same, relative to the current script", 1, 1, run_include_relative},
    {"copy", "TABLE from|to FILE", "COPY with a local file; COPY's options may follow", 1,
     REST_OF_LINE, copy_command_run},
    {"set", "[NAME [VALUE]]", "set a variable for :NAME, :'NAME' and :\"NAME\", or list all", 0,
     INT_MAX, run_set},
    {"unset", "NAME", "remove a variable", 1, 1, run_unset},
    {"echo", "[-n] [TEXT]", "print the text", 0, INT_MAX, run_echo},
    {"g", "", "send the statement, or the previous one again", 0, 0, run_go},
    {"gset", "[PREFIX]", "send it, and keep its one row in variables", 0, 1, run_go_and_set},
    {"gexec", "", "send it, and run each value of its result as SQL", 0, 0, run_go_and_execute},
    {"r", "", "forget the unfinished statement", 0, 0, run_reset},
    {"pset", "OPTION VALUE", "set format, null or tuples_only", 2, 2, run_print_setting},
    {"quit", "", NULL, 0, 0, run_quit},
    {"include", "FILE", NULL, 1, 1, run_include},
    {"include_relative", "FILE", NULL, 1, 1, run_include_relative},
    {"restrict", "KEY", NULL, 1, 1, run_restrict},
    {"unrestrict", "KEY", NULL, 1, 1, run_restrict},
    {0},
};
