#include "bench/races/scenario.h"

#include "bench/base/io.h"
#include "bench/base/tool.h"
#include "bench/database/link.h"
#include "bench/study/built_in.h"
#include "engine/base/text_buffer.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

static const char EXTENSION[] = ".races";
static const char TABLE_MARK[] = "{table}";
static const char PATTERNS[] = "scenarios/derived.commands";

/* In the order of Relevance's bits. */
static const char *const RELEVANCE_NAMES[] = {"written", "leaf",  "pruned", "default",
                                              "parent",  "plain", "view"};

typedef struct ScenarioReader {
    Arena *arena;
    const char *place; /* "FILE:LINE" */
    Scenario *scenario;
    List statement_names;
    List command_names;

    /* The section being read: where its SQL belongs, and what else has been said of it. */
    const char **destination;
    TextBuffer sql;
    RaceStatement *statement;
    RaceCommand *command;
    List tables;
} ScenarioReader;

_Noreturn static void fail(const ScenarioReader *reader, const char *problem)
{
    tool_fail("%s: %s", reader->place, problem);
}

const char *scenario_fill_in(Arena *arena, const char *pattern, const List *facts)
{
    TextBuffer text = text_buffer(arena);
    while (*pattern != '\0') {
        size_t length = *pattern == '{' ? strcspn(pattern, "}") : 0;
        const char *value = NULL;
        if (length > 0 && pattern[length] == '}') {
            value = definition_find(facts, arena_copy_substring(arena, pattern + 1, length - 1));
        }
        if (value == NULL) {
            text_buffer_append_character(&text, *pattern++);
        } else if (*value == '\0') {
            return NULL;
        } else {
            text_buffer_append(&text, value);
            pattern += length + 1;
        }
    }
    return text.data;
}

static void add_command(ScenarioReader *reader)
{
    Arena *arena = reader->arena;
    RaceCommand *pattern = reader->command;
    bool has_tables = reader->tables.count > 0;
    if (!has_tables) {
        list_append(arena, &reader->scenario->commands, pattern);
    }
    if (pattern->relevance != 0 && has_tables) {
        fail(reader, "the command that ends here has both \\on and \\for");
    }
    if (pattern->given != NULL && (has_tables || pattern->is_opening)) {
        fail(reader, "the command that ends here cannot have \\given beside \\on or \\opening");
    }
    if (pattern->relevance == 0 && has_tables != (strstr(pattern->sql, TABLE_MARK) != NULL)) {
        fail(reader, "the command that ends here needs both \\on and {table}, or neither");
    }
    list_for_each (const char, table, &reader->tables) {
        List facts = {0};
        definition_add(arena, &facts, "table", table);
        RaceCommand *command = arena_copy(arena, pattern, sizeof(RaceCommand));
        command->name = arena_format(arena, "%s:%s", pattern->name, table);
        command->sql = scenario_fill_in(arena, pattern->sql, &facts);
        if (command->sql == NULL) {
            fail(reader, "the command that ends here has an empty name in its \\on");
        }
        list_append(arena, &reader->scenario->commands, command);
        pattern->is_quick = false;
    }
}

static void end_section(ScenarioReader *reader)
{
    if (reader->destination == NULL) {
        return;
    }
    if (reader->sql.length == 0) {
        fail(reader, "the section that ends here has no SQL");
    }
    *reader->destination = reader->sql.data;
    if (reader->command != NULL) {
        add_command(reader);
    }
}

static void begin_section(ScenarioReader *reader, const char **destination)
{
    end_section(reader);
    if (*destination != NULL) {
        fail(reader, "this section is given twice");
    }
    reader->destination = destination;
    reader->sql = text_buffer(reader->arena);
    reader->statement = NULL;
    reader->command = NULL;
    reader->tables = (List){0};
}

/* The replay command selects by name, and must find exactly one. */
static const char *take_name(ScenarioReader *reader, List *taken, const char *name)
{
    if (strpbrk(name, ",:@") != NULL) {
        fail(reader, "a name cannot hold a comma, a colon or an @");
    }
    if (text_list_contains(taken, name)) {
        fail(reader, "this name is given twice");
    }
    list_append(reader->arena, taken, name);
    return name;
}

static void begin_statement(ScenarioReader *reader, const char *name)
{
    RaceStatement *statement = ARENA_NEW(reader->arena, RaceStatement);
    statement->name = take_name(reader, &reader->statement_names, name);
    begin_section(reader, &statement->sql);
    reader->statement = statement;
    list_append(reader->arena, &reader->scenario->statements, statement);
}

static void begin_command(ScenarioReader *reader, const char *name)
{
    RaceCommand *command = ARENA_NEW(reader->arena, RaceCommand);
    command->name = take_name(reader, &reader->command_names, name);
    begin_section(reader, &command->sql);
    reader->command = command;
}

/* Cuts the first word off the text, with the blanks after it. */
static const char *take_word(Arena *arena, const char **text)
{
    const char *word = arena_copy_substring(arena, *text, strcspn(*text, " \t"));
    *text += strlen(word);
    *text += strspn(*text, " \t");
    return word;
}

const char *scenario_parse_sqlstate(const char *text, const char *origin)
{
    size_t length = strspn(text, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (length != strlen("40001") || text[length] != '\0') {
        tool_fail("%s needs a SQLSTATE, such as 40001, and not \"%s\"", origin, text);
    }
    return text;
}

static void read_clean_failure(ScenarioReader *reader, const char *text)
{
    Arena *arena = reader->arena;
    const char *origin = arena_format(arena, "%s: \\clean_failure", reader->place);
    const char *sqlstate = scenario_parse_sqlstate(take_word(arena, &text), origin);
    definition_add(arena, &reader->command->clean_failures, sqlstate, text);
}

static void read_relevance(ScenarioReader *reader, const char *text)
{
    List names = {0};
    definition_split_list(reader->arena, text, &names);
    list_for_each (const char, name, &names) {
        if (!name_is_among(name, RELEVANCE_NAMES, ARRAY_LENGTH(RELEVANCE_NAMES))) {
            fail(reader, "\\for takes written, leaf, pruned, default, parent, plain and view");
        }
        for (int bit = 0; bit < ARRAY_LENGTH(RELEVANCE_NAMES); bit++) {
            reader->command->relevance |= strcmp(name, RELEVANCE_NAMES[bit]) == 0 ? 1U << bit : 0;
        }
    }
}

/* These three return false for a line that is not theirs. */
static bool read_statement_directive(ScenarioReader *reader, const char *word, const char *text)
{
    RaceStatement *statement = reader->statement;
    if (strcmp(word, "\\parameters") == 0) {
        definition_split_list(reader->arena, text, &statement->parameters);
    } else if (strcmp(word, "\\parameter") == 0) {
        list_append(reader->arena, &statement->parameters, text);
    } else if (strcmp(word, "\\earlier") == 0) {
        definition_split_list(reader->arena, text, &statement->earlier);
    } else if (strcmp(word, "\\quick") == 0) {
        statement->is_quick = reader->scenario->has_quick_marks = true;
    } else {
        return false;
    }
    if (statement->parameters.count > MOST_PARAMETERS ||
        statement->earlier.count > MOST_PARAMETERS) {
        fail(reader, "a statement can have at most 256 parameters");
    }
    return true;
}

static bool read_command_directive(ScenarioReader *reader, const char *word, const char *text)
{
    if (strcmp(word, "\\on") == 0) {
        definition_split_list(reader->arena, text, &reader->tables);
    } else if (strcmp(word, "\\for") == 0) {
        read_relevance(reader, text);
    } else if (strcmp(word, "\\quick") == 0) {
        reader->command->is_quick = true;
    } else if (strcmp(word, "\\given") == 0) {
        const char *earlier = reader->command->given != NULL ? reader->command->given : "";
        reader->command->given = arena_format(reader->arena, "%s%s\n", earlier, text);
    } else if (strcmp(word, "\\once") == 0) {
        reader->command->is_tried_once = true;
    } else if (strcmp(word, "\\opening") == 0) {
        reader->command->is_opening = true;
    } else if (strcmp(word, "\\clean_failure") == 0) {
        read_clean_failure(reader, text);
    } else {
        return false;
    }
    return true;
}

static bool read_scenario_directive(ScenarioReader *reader, const char *word, const char *text)
{
    Scenario *scenario = reader->scenario;
    bool has_argument = *text != '\0';
    if (strcmp(word, "\\user") == 0 && has_argument) {
        scenario->user = text;
        list_append(reader->arena, &scenario->roles, text);
    } else if (strcmp(word, "\\role") == 0 && has_argument) {
        list_append(reader->arena, &scenario->roles, text);
    } else if (strcmp(word, "\\derive") == 0 && !has_argument) {
        scenario->derives = true;
    } else if (strcmp(word, "\\setup") == 0 && !has_argument) {
        begin_section(reader, &scenario->setup);
    } else if (strcmp(word, "\\warm_up") == 0 && !has_argument) {
        begin_section(reader, &scenario->warm_up);
    } else if (strcmp(word, "\\statement") == 0 && has_argument) {
        begin_statement(reader, text);
    } else if (strcmp(word, "\\command") == 0 && has_argument) {
        begin_command(reader, text);
    } else {
        return false;
    }
    return true;
}

static void read_directive(ScenarioReader *reader, const char *text)
{
    const char *word = take_word(reader->arena, &text);
    if (!read_scenario_directive(reader, word, text) &&
        !(reader->statement != NULL && read_statement_directive(reader, word, text)) &&
        !(reader->command != NULL && read_command_directive(reader, word, text))) {
        fail(reader, "expected \\user NAME, \\role NAME, \\derive, \\setup, \\warm_up, "
                     "\\statement NAME (then \\parameters, \\parameter, \\earlier or \\quick) or "
                     "\\command NAME (then \\on, \\for, \\given, \\once, \\quick, \\opening or "
                     "\\clean_failure)");
    }
}

static void read_line(ScenarioReader *reader, char *text)
{
    char *end = strchr(text, '\0');
    while (end > text && isspace((unsigned char)end[-1])) {
        *--end = '\0';
    }
    if (*text == '\0' || strncmp(text, "--", 2) == 0) {
        return;
    }
    if (*text == '\\') {
        read_directive(reader, text);
    } else if (reader->destination != NULL) {
        text_buffer_format(&reader->sql, "%s\n", text);
    } else {
        fail(reader, "SQL must follow \\setup, \\warm_up, \\statement or \\command");
    }
}

static Scenario *read_file(Arena *arena, const char *name, const char *built_in)
{
    const char *path = built_in_path(arena, built_in);
    path = access(path, R_OK) == 0 ? path : name;
    if (access(path, R_OK) != 0) {
        tool_fail("\"%s\" is not a built-in scenario, and cannot be read as a file: %s", name,
                  strerror(errno));
    }
    ScenarioReader reader = {.arena = arena, .scenario = ARENA_NEW(arena, Scenario)};
    reader.scenario->name = name;
    char *rest = arena_copy_string(arena, io_read_text(arena, path));
    for (int number = 1; *rest != '\0'; number++) {
        reader.place = arena_format(arena, "%s:%d", name, number);
        read_line(&reader, strsep(&rest, "\n"));
    }
    end_section(&reader);
    return reader.scenario;
}

const Scenario *scenario_read(Arena *arena, const char *name)
{
    Scenario *scenario =
        read_file(arena, name, arena_format(arena, "scenarios/%s%s", name, EXTENSION));
    if (scenario->setup == NULL || scenario->statements.count == 0) {
        tool_fail("%s: a scenario needs a \\setup and a \\statement", name);
    }
    list_for_each (RaceStatement, statement, &scenario->statements) {
        statement->is_quick |= !scenario->has_quick_marks;
    }
    scenario->derives |= scenario->commands.count == 0;
    list_append(arena, &scenario->roles, "spare_role"); /* For commands that need one more. */
    scenario->patterns = read_file(arena, PATTERNS, PATTERNS)->commands;
    return scenario;
}

List scenario_read_built_in(Arena *arena)
{
    List scenarios = {0};
    List names = built_in_list(arena, "scenarios");
    list_for_each (char, name, &names) {
        char *extension = strrchr(name, '.');
        if (extension != NULL && strcmp(extension, EXTENSION) == 0) {
            *extension = '\0';
            list_append(arena, &scenarios, scenario_read(arena, name));
        }
    }
    return scenarios;
}
