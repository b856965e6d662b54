/* backslash.c: reads a backslash command's name and arguments. In PostgreSQL: psqlscanslash.l. */
#include "frontend/script/state.h"

#include <limits.h>
#include <string.h>

List script_commands(const Script *script, Arena *arena)
{
    const ScriptCommand *tables[] = {script->options.more_commands, common_commands,
                                     conditional_commands};
    List commands = {0};
    for (int table = 0; table < ARRAY_LENGTH(tables); table++) {
        for (const ScriptCommand *command = tables[table]; command && command->name; command++) {
            list_append(arena, &commands, command);
        }
    }
    return commands;
}

bool script_switch(Script *script, const List *arguments, bool *is_on)
{
    if (arguments->count > 0) {
        return variables_parse_boolean(script, arguments->items[0], is_on);
    }
    *is_on = !*is_on;
    return true;
}

static const ScriptCommand *find_in_table(const ScriptCommand *command, const char *name)
{
    for (; command != NULL && command->name != NULL; command++) {
        if (strcasecmp(command->name, name) == 0) {
            return command;
        }
    }
    return NULL;
}

static const ScriptCommand *find_command(const Script *script, const char *name)
{
    const ScriptCommand *command = find_in_table(conditional_commands, name);
    if (command != NULL || source_is_skipping(script->source)) {
        return command;
    }
    command = find_in_table(common_commands, name);
    return command != NULL ? command : find_in_table(script->options.more_commands, name);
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
            const char *value = *text == ':' ? variables_expand(script, arena, &text) : NULL;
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
    const ScriptCommand *command = find_command(script, name);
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
