/* pgbench.c: reads a pgbench script into steps, and runs them. */
#include "bench/pgbench/pgbench.h"

#include "bench/base/io.h"
#include "bench/base/tool.h"
#include "engine/base/sqlstate.h"
#include "frontend/script/sql_text.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const double LONGEST_NAP_MICROSECONDS = 100000;

typedef enum PgbenchStepKind {
    STEP_SQL,
    STEP_SET,
    STEP_SLEEP,
    STEP_JUMP, /* \if, \elif and \else. */
} PgbenchStepKind;

typedef struct PgbenchStep {
    PgbenchStepKind kind;
    const char *origin;

    /* The value to set, the microseconds to sleep, or the condition that prevents a jump. */
    const Formula *formula;
    PgbenchVariable *variable;
    int target;

    /* SQL is text between variables: one piece more than there are of those. */
    List pieces;
    List parameters;
    LinkStatement statement;
    const char *gset_prefix; /* NULL without \gset. */
} PgbenchStep;

/* An \if that has not met its \endif. */
typedef struct OpenIf {
    PgbenchStep *pending_test; /* Jumps to the next \elif, \else or \endif. */
    List exits;                /* PgbenchStep: jump to the \endif. */
    struct OpenIf *outer;
} OpenIf;

typedef struct PgbenchReader {
    Arena *arena;
    Pgbench *script;
    const char *path;
    const char *text;
    const char *rest;
    OpenIf *branch;
} PgbenchReader;

static const char *origin_here(const PgbenchReader *reader)
{
    int line = 1;
    for (const char *character = reader->text; character < reader->rest; character++) {
        line += *character == '\n';
    }
    return arena_format(reader->arena, "%s:%d", reader->path, line);
}

static PgbenchStep *add_step(PgbenchReader *reader, PgbenchStepKind kind, const char *origin)
{
    PgbenchStep *step = ARENA_NEW(reader->arena, PgbenchStep);
    step->kind = kind;
    step->origin = origin;
    list_append(reader->arena, &reader->script->steps, step);
    return step;
}

/* As in pgbench, a variable counts even inside quotes, and "::" is a cast. */
static void split_at_variables(PgbenchReader *reader, PgbenchStep *step, const char *sql)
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

static void read_sql(PgbenchReader *reader)
{
    PgbenchStep *step = add_step(reader, STEP_SQL, origin_here(reader));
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
static const char *take_line(PgbenchReader *reader)
{
    TextBuffer line = text_buffer(reader->arena);
    for (; *reader->rest != '\0' && *reader->rest != '\n'; reader->rest++) {
        bool joins = strncmp(reader->rest, "\\\n", 2) == 0;
        text_buffer_append_character(&line, joins ? ' ' : *reader->rest);
        reader->rest += joins;
    }
    return line.data;
}

static const Formula *parse(PgbenchReader *reader, const char *text, const char *origin)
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

static void read_sleep(PgbenchReader *reader, const char *arguments, const char *origin)
{
    const char *amount = take_word(reader->arena, &arguments);
    size_t length = *amount == ':' ? strlen(amount) : strspn(amount, "0123456789");
    const char *unit =
        amount[length] != '\0' ? amount + length : take_word(reader->arena, &arguments);
    int microseconds = strcasecmp(unit, "s") == 0 || *unit == '\0' ? 1000000 : 0;
    if (strcasecmp(unit, "ms") == 0 || strcasecmp(unit, "us") == 0) {
        microseconds = strcasecmp(unit, "ms") == 0 ? 1000 : 1;
    }
    if (length == 0 || microseconds == 0) {
        tool_fail("%s: \\sleep takes a whole number or a :variable, then us, ms or s", origin);
    }
    expect_end(arguments, origin);
    const char *product =
        arena_format(reader->arena, "%.*s * %d", (int)length, amount, microseconds);
    add_step(reader, STEP_SLEEP, origin)->formula = parse(reader, product, origin);
}

static void read_set(PgbenchReader *reader, const char *arguments, const char *origin)
{
    const char *name = take_word(reader->arena, &arguments);
    if (*name == '\0' || name[variable_name_length(name)] != '\0') {
        tool_fail("%s: \"%s\" is not a name for a variable", origin, name);
    }
    PgbenchStep *step = add_step(reader, STEP_SET, origin);
    step->variable = variable_find(reader->arena, &reader->script->variables, name);
    step->formula = parse(reader, arguments, origin);
}

static void read_branch(PgbenchReader *reader, const char *command, const char *condition,
                        const char *origin)
{
    bool is_end = strcasecmp(command, "endif") == 0;
    OpenIf *branch = reader->branch;
    if (strcasecmp(command, "if") == 0) {
        branch = ARENA_NEW(reader->arena, OpenIf);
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
        list_for_each (PgbenchStep, jump, &branch->exits) {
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

static void read_command(PgbenchReader *reader)
{
    const char *origin = origin_here(reader);
    const char *arguments = take_line(reader) + 1;
    const char *command = take_word(reader->arena, &arguments);
    const List *steps = &reader->script->steps;
    PgbenchStep *previous = steps->count > 0 ? steps->items[steps->count - 1] : NULL;

    if (strcasecmp(command, "set") == 0) {
        read_set(reader, arguments, origin);
    } else if (strcasecmp(command, "gset") == 0 && previous != NULL && previous->kind == STEP_SQL) {
        previous->gset_prefix = take_word(reader->arena, &arguments);
        expect_end(arguments, origin);
    } else if (strcasecmp(command, "sleep") == 0) {
        read_sleep(reader, arguments, origin);
    } else if (strcasecmp(command, "if") == 0 || strcasecmp(command, "elif") == 0 ||
               strcasecmp(command, "else") == 0 || strcasecmp(command, "endif") == 0) {
        read_branch(reader, command, arguments, origin);
    } else {
        tool_fail("%s: \\%s is not supported here; a pgbench script can use \\set, \\sleep, "
                  "\\if, \\elif, \\else, \\endif, and \\gset after a query. For psql's "
                  "commands, say language = psql",
                  origin, command);
    }
}

Pgbench *pgbench_read(Link *link, const char *path, PgbenchProtocol protocol, const List *variables)
{
    Arena *arena = link->arena;
    Pgbench *script = ARENA_NEW(arena, Pgbench);
    *script = (Pgbench){.link = link, .protocol = protocol, .scratch = arena_create_child(arena)};
    list_for_each (const Definition, definition, variables) {
        variable_set_text(variable_find(arena, &script->variables, definition->name),
                          definition->value);
    }

    const char *text = io_read_text(arena, path);
    PgbenchReader reader = {arena, script, path, text, sql_text_find_start(text), NULL};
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

static bool fail(Pgbench *script, const char *reason)
{
    return link_fail(script->link,
                     &(ExeclabReport){.sqlstate = SQLSTATE_SYNTAX_ERROR, .message = reason});
}

/* The simple protocol pastes the values in, and leaves a variable that is not set as it stands. */
static bool send_as_text(Pgbench *script, const PgbenchStep *step, Result *result)
{
    TextBuffer sql = text_buffer(script->scratch);
    text_buffer_append(&sql, step->pieces.items[0]);
    for (int i = 0; i < step->parameters.count; i++) {
        PgbenchVariable *variable = step->parameters.items[i];
        const char *value = variable_text(variable);
        text_buffer_append(&sql, value != NULL ? "" : ":");
        text_buffer_append(&sql, value != NULL ? value : variable->name);
        text_buffer_append(&sql, step->pieces.items[i + 1]);
    }
    return link_query(script->link, sql.data, script->scratch, result);
}

static bool send_with_parameters(Pgbench *script, PgbenchStep *step, Result *result)
{
    const char *values[MOST_PARAMETERS];
    for (int i = 0; i < step->parameters.count; i++) {
        PgbenchVariable *variable = step->parameters.items[i];
        values[i] = variable_text(variable);
        if (values[i] == NULL) {
            return fail(script,
                        arena_format(script->scratch, "variable :%s is not set", variable->name));
        }
    }
    return script->link->methods->execute(script->link, &step->statement, values,
                                          step->parameters.count, script->scratch, result);
}

static bool store_row(Pgbench *script, const char *prefix, const Result *result)
{
    if (result->row_count != 1) {
        return fail(script, "\\gset needs exactly one row");
    }
    for (int i = 0; i < result->column_count; i++) {
        const char *name = arena_format(script->scratch, "%s%s", prefix, result->columns[i].name);
        const char *text = result_cell(result, 0, i);
        PgbenchVariable *variable = variable_find(script->link->arena, &script->variables, name);
        text_buffer_clear(&variable->fetched);
        text_buffer_append(&variable->fetched, text != NULL ? text : "");
        variable_set_text(variable, variable->fetched.data);
    }
    return true;
}

static bool run_sql(Pgbench *script, PgbenchStep *step)
{
    Result result;
    Result *wanted = step->gset_prefix != NULL ? &result : NULL;
    bool succeeded = script->protocol == PROTOCOL_SIMPLE
                         ? send_as_text(script, step, wanted)
                         : send_with_parameters(script, step, wanted);
    succeeded = succeeded && (wanted == NULL || store_row(script, step->gset_prefix, wanted));
    arena_reset(script->scratch);
    return succeeded;
}

/* In naps, so that Ctrl-C and the time limit end it as they do a statement. */
static bool sleep_for(Pgbench *script, double microseconds)
{
    for (double left = microseconds; left > 0;) {
        if (tool_is_interrupted() || link_is_overdue(script->link)) {
            return fail(script, "the sleep was cut short");
        }
        usleep((useconds_t)fmin(left, LONGEST_NAP_MICROSECONDS));
        left -= LONGEST_NAP_MICROSECONDS;
    }
    return true;
}

/* Moves *next on a jump. */
static bool run_step(Pgbench *script, PgbenchStep *step, int *next)
{
    Number value = {0};
    if (step->formula != NULL) {
        value = formula_evaluate(step->formula, &script->calculation);
    }
    if (script->calculation.error != NULL) {
        return fail(script, script->calculation.error);
    }
    switch (step->kind) {
    case STEP_SQL:
        return run_sql(script, step);
    case STEP_SET:
        variable_set_number(step->variable, value);
        break;
    case STEP_SLEEP:
        return sleep_for(script, number_to_real(value));
    case STEP_JUMP:
        *next = number_to_real(value) == 0 ? step->target : *next;
        break;
    }
    return true;
}

bool pgbench_run(Pgbench *script)
{
    for (int next = 0; next < script->steps.count;) {
        PgbenchStep *step = script->steps.items[next++];
        if (!run_step(script, step, &next)) {
            script->failed_at = step->origin;
            return false;
        }
    }
    return true;
}
