/* pgbench_reader.c: reads a pgbench script into steps. */
#include "bench/base/io.h"
#include "bench/base/tool.h"
#include "bench/pgbench/pgbench.h"
#include "engine/base/text_buffer.h"
#include "frontend/script/sql_text.h"

#include <string.h>
#include <strings.h>

/* An \if that has not met its \endif. */
typedef struct Branch {
    Step *pending_test; /* Jumps to the next \elif, \else or \endif. */
    List exits;         /* Step: jump to the \endif. */
    struct Branch *outer;
} Branch;

typedef struct Reader {
    Arena *arena;
    Pgbench *script;
    const char *path;
    const char *text;
    const char *rest;
    Branch *branch;
} Reader;

static const char *origin_here(const Reader *reader)
{
    int line = 1;
    for (const char *character = reader->text; character < reader->rest; character++) {
        line += *character == '\n';
    }
    return arena_format(reader->arena, "%s:%d", reader->path, line);
}

static Step *add_step(Reader *reader, StepKind kind, const char *origin)
{
    Step *step = ARENA_NEW(reader->arena, Step);
    step->kind = kind;
    step->origin = origin;
    list_append(reader->arena, &reader->script->steps, step);
    return step;
}

/* As in pgbench, a variable counts even inside quotes, and "::" is a cast. */
static void split_at_variables(Reader *reader, Step *step, const char *sql)
{
    const char *piece = sql;
    for (const char *colon = strchr(sql, ':'); colon != NULL; colon = strchr(colon, ':')) {
        size_t colons = strspn(colon, ":");
        size_t length = colons == 1 ? variable_name_length(colon + 1) : 0;
        if (length > 0) {
            const char *name = arena_copy_substring(reader->arena, colon + 1, length);
            list_append(reader->arena, &step->pieces,
                        arena_copy_substring(reader->arena, piece, colon - piece));
            list_append(reader->arena, &step->parameters,
                        variable_find(reader->arena, &reader->script->variables, name));
            piece = colon + 1 + length;
        }
        colon += colons + length;
    }
    list_append(reader->arena, &step->pieces, piece);
}

static void read_sql(Reader *reader)
{
    Step *step = add_step(reader, STEP_SQL, origin_here(reader));
    const char *end = sql_text_find_end(reader->rest);
    split_at_variables(reader, step,
                       arena_copy_substring(reader->arena, reader->rest, end - reader->rest));
    reader->rest = end;
    if (step->parameters.count > MOST_PARAMETERS) {
        tool_fail("%s: a statement can have at most %d variables", step->origin, MOST_PARAMETERS);
    }

    TextBuffer sql = text_buffer(reader->arena);
    text_buffer_append(&sql, step->pieces.items[0]);
    for (int i = 1; i < step->pieces.count; i++) {
        text_buffer_format(&sql, "$%d%s", i, (const char *)step->pieces.items[i]);
    }
    bool is_named = reader->script->protocol == PROTOCOL_PREPARED;
    step->statement = (LinkStatement){
        .sql = sql.data,
        .name = is_named ? arena_format(reader->arena, "P_%p", (void *)step) : "",
    };
}

/* Cuts the first word off the text. */
static const char *take_word(Arena *arena, const char **text)
{
    const char *start = *text + strspn(*text, " \t");
    size_t length = strcspn(start, " \t");
    *text = start + length;
    return arena_copy_substring(arena, start, length);
}

/* The rest of the line, and of those that a final backslash joins to it. */
static const char *take_line(Reader *reader)
{
    TextBuffer line = text_buffer(reader->arena);
    for (; *reader->rest != '\0' && *reader->rest != '\n'; reader->rest++) {
        bool joins = strncmp(reader->rest, "\\\n", 2) == 0;
        text_buffer_append_character(&line, joins ? ' ' : *reader->rest);
        reader->rest += joins;
    }
    return line.data;
}

static const Formula *parse(Reader *reader, const char *text, const char *origin)
{
    return formula_parse(reader->arena, text, &reader->script->variables, origin);
}

static void expect_end(const char *arguments, const char *origin)
{
    arguments += strspn(arguments, " \t");
    if (*arguments != '\0') {
        tool_fail("%s: unexpected \"%s\" at the end of the command", origin, arguments);
    }
}

static void read_sleep(Reader *reader, const char *arguments, const char *origin)
{
    const char *amount = take_word(reader->arena, &arguments);
    size_t length = *amount == ':' ? strlen(amount) : strspn(amount, "0123456789");
    const char *unit =
        amount[length] != '\0' ? amount + length : take_word(reader->arena, &arguments);
    int microseconds = strcasecmp(unit, "us") == 0 ? 1 : strcasecmp(unit, "ms") == 0 ? 1000 : 0;
    if (strcasecmp(unit, "s") == 0 || *unit == '\0') {
        microseconds = 1000000;
    }
    if (length == 0 || microseconds == 0) {
        tool_fail("%s: \\sleep takes a whole number or a :variable, then us, ms or s", origin);
    }
    expect_end(arguments, origin);
    const char *product =
        arena_format(reader->arena, "%.*s * %d", (int)length, amount, microseconds);
    add_step(reader, STEP_SLEEP, origin)->formula = parse(reader, product, origin);
}

static void read_set(Reader *reader, const char *arguments, const char *origin)
{
    const char *name = take_word(reader->arena, &arguments);
    if (*name == '\0' || name[variable_name_length(name)] != '\0') {
        tool_fail("%s: \"%s\" is not a name for a variable", origin, name);
    }
    Step *step = add_step(reader, STEP_SET, origin);
    step->variable = variable_find(reader->arena, &reader->script->variables, name);
    step->formula = parse(reader, arguments, origin);
}

static void read_branch(Reader *reader, const char *command, const char *condition,
                        const char *origin)
{
    bool is_end = strcasecmp(command, "endif") == 0;
    Branch *branch = reader->branch;
    if (strcasecmp(command, "if") == 0) {
        branch = ARENA_NEW(reader->arena, Branch);
        branch->outer = reader->branch;
        reader->branch = branch;
    } else if (branch == NULL || (branch->pending_test == NULL && !is_end)) {
        tool_fail("%s: \\%s has no \\if to belong to", origin, command);
    } else if (!is_end) {
        list_append(reader->arena, &branch->exits, add_step(reader, STEP_JUMP, origin));
    }

    if (branch->pending_test != NULL) {
        branch->pending_test->target = reader->script->steps.count;
        branch->pending_test = NULL;
    }
    if (is_end) {
        list_for_each (Step, jump, &branch->exits) {
            jump->target = reader->script->steps.count;
        }
        reader->branch = branch->outer;
    }
    if (is_end || strcasecmp(command, "else") == 0) {
        expect_end(condition, origin);
    } else {
        branch->pending_test = add_step(reader, STEP_JUMP, origin);
        branch->pending_test->formula = parse(reader, condition, origin);
    }
}

static bool is_branch(const char *command)
{
    return strcasecmp(command, "if") == 0 || strcasecmp(command, "elif") == 0 ||
           strcasecmp(command, "else") == 0 || strcasecmp(command, "endif") == 0;
}

static void read_command(Reader *reader)
{
    const char *origin = origin_here(reader);
    const char *arguments = take_line(reader) + 1;
    const char *command = take_word(reader->arena, &arguments);
    const List *steps = &reader->script->steps;
    Step *previous = steps->count > 0 ? steps->items[steps->count - 1] : NULL;

    if (strcasecmp(command, "set") == 0) {
        read_set(reader, arguments, origin);
    } else if (strcasecmp(command, "gset") == 0 && previous != NULL && previous->kind == STEP_SQL) {
        previous->gset_prefix = take_word(reader->arena, &arguments);
        expect_end(arguments, origin);
    } else if (strcasecmp(command, "sleep") == 0) {
        read_sleep(reader, arguments, origin);
    } else if (is_branch(command)) {
        read_branch(reader, command, arguments, origin);
    } else {
        tool_fail("%s: \\%s is not supported here; a pgbench script can use \\set, \\sleep, "
                  "\\if, \\elif, \\else, \\endif, and \\gset after a query. For psql's "
                  "commands, say language = psql",
                  origin, command);
    }
}

Pgbench *pgbench_read(Link *link, const char *path, Protocol protocol, const List *variables)
{
    Arena *arena = link->arena;
    Pgbench *script = ARENA_NEW(arena, Pgbench);
    *script = (Pgbench){.link = link, .protocol = protocol, .scratch = arena_create_child(arena)};
    list_for_each (const Definition, definition, variables) {
        variable_set_text(variable_find(arena, &script->variables, definition->name),
                          definition->value);
    }

    const char *text = io_read_text(arena, path);
    Reader reader = {arena, script, path, text, sql_text_find_start(text), NULL};
    for (; *reader.rest != '\0'; reader.rest = sql_text_find_start(reader.rest)) {
        if (*reader.rest == '\\') {
            read_command(&reader);
        } else {
            read_sql(&reader);
        }
    }
    if (reader.branch != NULL || script->steps.count == 0) {
        tool_fail("%s: %s", path, reader.branch != NULL ? "an \\if has no \\endif" : "it is empty");
    }
    return script;
}
