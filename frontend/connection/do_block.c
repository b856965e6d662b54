/*
 * do_block.c: goes through the steps of a DO block. Its SQL runs as prepared statements, whose
 * parameters are the variables in scope. In PostgreSQL: pl_exec.c.
 *
 * A block may run millions of statements within one call, so backend->arena is replaced by one that
 * is reset before each step. What a loop needs from one turn to the next is in an arena of its own.
 */
#include "frontend/connection/do_block.h"

#include "engine/expression/builder.h"
#include "engine/types/array.h"
#include "frontend/connection/dispatch.h"
#include "planner/parse/procedure.h"

#include <limits.h>

/* What a variable holds: one value, or a record's fields. */
typedef struct Contents {
    Type type; /* Of the one value. */
    Arena *shape_arena;
    NamedType *fields;
    int field_count;
    Arena *value_arena;
    Value *values;
} Contents;

typedef struct KeptStatement {
    Arena *arena;
    ExeclabStatement *statement;
    uint64_t record_shape_count; /* When it was analyzed. */
} KeptStatement;

typedef struct DoState {
    ExeclabConnection *connection;
    Backend *backend;
    Arena *arena;                /* Lasts as long as the block. */
    List in_scope;               /* Variable, the innermost last. */
    Contents *contents;          /* By a variable's number. */
    KeptStatement *kept;         /* By an Embedded's number. */
    uint64_t record_shape_count; /* Goes up when a record gets other fields. */
    int line;
    uint64_t row_count;
    const DoStep *jump; /* The EXIT, CONTINUE or RETURN that is under way. */
} DoState;

typedef struct TypedValue {
    Type type;
    Value value;
} TypedValue;

/* Gives the values of the variables in scope, and in `declared` their names and types. */
static Value *bind_variables(const DoState *state, Arena *arena, DeclaredParameters *declared)
{
    int count = 0;
    list_for_each (const Variable, variable, &state->in_scope) {
        count += state->contents[variable->number].field_count + 1;
    }
    Value *values = ARENA_NEW_ARRAY(arena, Value, count);
    TypeId *types = ARENA_NEW_ARRAY(arena, TypeId, count);
    ParameterName *names = ARENA_NEW_ARRAY(arena, ParameterName, count);
    int next = 0;
    list_for_each (const Variable, variable, &state->in_scope) {
        const Contents *contents = &state->contents[variable->number];
        bool is_record = variable->type == NULL;
        values[next] = is_record ? value_null() : contents->values[0];
        types[next] = is_record ? TYPE_VOID : contents->type.id;
        names[next++] = (ParameterName){variable->label, variable->name, false};
        for (int i = 0; is_record && i < contents->field_count; i++) {
            values[next] = contents->values[i];
            types[next] = contents->fields[i].type.id;
            names[next++] = (ParameterName){variable->name, contents->fields[i].name, true};
        }
    }
    *declared = (DeclaredParameters){types, next, .names = names};
    return values;
}

static ResultRows run_embedded(DoState *state, const Embedded *embedded, RowSink sink)
{
    DeclaredParameters declared;
    KeptStatement *kept = &state->kept[embedded->number];
    if (kept->arena == NULL || kept->record_shape_count != state->record_shape_count) {
        kept->arena = kept->arena != NULL ? kept->arena : arena_create_nested(state->arena);
        arena_reset(kept->arena);
        List parsed = parse_sql(state->backend, kept->arena, embedded->sql);
        if (parsed.count != 1) {
            error_raise(state->backend, SQLSTATE_SYNTAX_ERROR, "\"%s\" is not one statement",
                        embedded->sql);
        }
        bind_variables(state, kept->arena, &declared);
        kept->statement =
            dispatch_prepare_nested(state->connection, kept->arena, parsed.items[0], &declared);
        kept->record_shape_count = state->record_shape_count;
    }
    const Value *values = bind_variables(state, state->backend->arena, &declared);
    return dispatch_nested(state->connection, kept->statement, values, sink);
}

static Type type_of_column(const ExeclabColumn *column)
{
    return (Type){column->type, column->type_modifier};
}

/* The result is in backend->arena. */
static TypedValue evaluate(DoState *state, const Embedded *expression)
{
    ResultRows result =
        run_embedded(state, expression, (RowSink){state->backend->arena, .limit = 2});
    if (result.column_count != 1) {
        error_raise(state->backend, SQLSTATE_SYNTAX_ERROR, "query returned %d columns",
                    result.column_count);
    }
    if (result.rows.count > 1) {
        error_raise(state->backend, SQLSTATE_CARDINALITY_VIOLATION,
                    "query returned more than one row");
    }
    Value value = result.rows.count == 0 ? value_null() : *(const Value *)result.rows.items[0];
    return (TypedValue){type_of_column(result.columns), value};
}

/* As an assignment in SQL converts, or where that would not, through the value's text. */
static Value convert(Backend *backend, TypedValue given, Type type)
{
    Arena *arena = backend->arena;
    if (given.value.is_null) {
        return given.value;
    }
    if (!cast_exists(given.type.id, type.id, CAST_ASSIGNMENT)) {
        const char *text = type_to_string(backend, arena, given.type.id, given.value);
        return type_read_text(backend, arena, type, text, strlen(text));
    }
    const Expression *cast =
        builder_cast(&(Builder){.backend = backend, .arena = arena},
                     expression_constant(arena, given.type, given.value), type, CAST_ASSIGNMENT);
    return expression_evaluate(cast, &(Evaluation){.backend = backend, .arena = arena});
}

static Value evaluate_as(DoState *state, const Embedded *expression, TypeId type)
{
    return convert(state->backend, evaluate(state, expression), type_plain(type));
}

static void refuse_null(const DoState *state, bool is_null, const char *message)
{
    if (is_null) {
        error_raise(state->backend, SQLSTATE_NULL_VALUE_NOT_ALLOWED, "%s", message);
    }
}

/* Runs a step's query, or with EXECUTE the statements in the text that it gives. */
static ResultRows fetch_rows(DoState *state, const DoStep *step, RowSink sink)
{
    if (!step->is_dynamic) {
        return run_embedded(state, step->query, sink);
    }
    Backend *backend = state->backend;
    Value sql = evaluate_as(state, step->query, TYPE_TEXT);
    refuse_null(state, sql.is_null, "query string argument of EXECUTE is null");
    Value *values = ARENA_NEW_ARRAY(backend->arena, Value, step->arguments.count);
    TypeId *types = ARENA_NEW_ARRAY(backend->arena, TypeId, step->arguments.count);
    DeclaredParameters declared = {.types = types};
    list_for_each (const Embedded, argument, &step->arguments) {
        TypedValue given = evaluate(state, argument);
        values[declared.count] = given.value;
        types[declared.count++] = given.type.id;
    }
    ResultRows result = {.column_count = -1};
    List statements = parse_sql(backend, backend->arena, value_to_string(backend->arena, sql));
    list_for_each (const ParsedStatement, parsed, &statements) {
        ExeclabStatement *statement =
            dispatch_prepare_nested(state->connection, sink.arena, parsed, &declared);
        result = dispatch_nested(state->connection, statement, values, sink);
    }
    return result;
}

static void store(Contents *contents, const Value *values)
{
    arena_reset(contents->value_arena);
    contents->values = ARENA_NEW_ARRAY(contents->value_arena, Value, contents->field_count);
    for (int i = 0; i < contents->field_count; i++) {
        contents->values[i] =
            values == NULL ? value_null() : value_copy(contents->value_arena, values[i]);
    }
}

/* Converts the value, which must not borrow from the variable. */
static void assign(DoState *state, const Variable *variable, TypedValue value)
{
    if (variable->type == NULL) {
        error_unsupported(state->backend, "assigning one value to the record \"%s\"",
                          variable->name);
    }
    Contents *contents = &state->contents[variable->number];
    Value converted = convert(state->backend, value, contents->type);
    if (converted.is_null && variable->is_not_null) {
        error_raise(state->backend, SQLSTATE_NULL_VALUE_NOT_ALLOWED,
                    "null value cannot be assigned to variable \"%s\" declared NOT NULL",
                    variable->name);
    }
    store(contents, &converted);
}

static void reshape_record(DoState *state, Contents *record, const ResultRows *result)
{
    bool is_same = record->field_count == result->column_count;
    for (int i = 0; is_same && i < record->field_count; i++) {
        is_same = record->fields[i].type.id == result->columns[i].type &&
                  strcmp(record->fields[i].name, result->columns[i].name) == 0;
    }
    if (is_same) {
        return;
    }
    state->record_shape_count++;
    arena_reset(record->shape_arena);
    record->field_count = result->column_count;
    record->fields = ARENA_NEW_ARRAY(record->shape_arena, NamedType, record->field_count);
    for (int i = 0; i < record->field_count; i++) {
        record->fields[i].name = arena_copy_string(record->shape_arena, result->columns[i].name);
        record->fields[i].type = type_of_column(&result->columns[i]);
    }
}

/* Assigns to one record or to several variables. Without a row, they become NULL. */
static void assign_row(DoState *state, const List *targets, const ResultRows *result,
                       const Value *row)
{
    const Variable *first = targets->items[0];
    if (targets->count == 1 && first->type == NULL) {
        reshape_record(state, &state->contents[first->number], result);
        store(&state->contents[first->number], row);
        return;
    }
    for (int i = 0; i < targets->count; i++) {
        TypedValue value = {.value = value_null()};
        if (row != NULL && i < result->column_count) {
            value = (TypedValue){type_of_column(&result->columns[i]), row[i]};
        }
        assign(state, targets->items[i], value);
    }
}

/* Gives a variable its first value and brings it into scope. Shorten `in_scope` to end that. */
static void declare(DoState *state, const Variable *variable)
{
    Contents *contents = &state->contents[variable->number];
    if (contents->value_arena == NULL) {
        contents->shape_arena = arena_create_nested(state->arena);
        contents->value_arena = arena_create_nested(state->arena);
        contents->field_count = variable->type == NULL ? 0 : 1;
        if (variable->number == VARIABLE_FOUND) {
            contents->type = type_plain(TYPE_BOOL);
        } else if (variable->type != NULL) {
            contents->type = evaluate(state, variable->type).type;
        }
    }
    store(contents, NULL);
    if (variable->initial != NULL) {
        assign(state, variable, evaluate(state, variable->initial));
    }
    list_append(state->arena, &state->in_scope, variable);
}

static void run_steps(DoState *state, const List *steps);

static void begin_step(DoState *state, const DoStep *step)
{
    backend_check_interrupts(state->backend);
    arena_reset(state->backend->arena);
    state->line = step->line;
}

static bool holds(DoState *state, const Embedded *condition)
{
    return condition == NULL || value_is_true(evaluate_as(state, condition, TYPE_BOOL));
}

static void assign_integer(DoState *state, const Variable *variable, TypeId type, int64_t number)
{
    assign(state, variable, (TypedValue){type_plain(type), value_from_integer(number)});
}

static void set_found(DoState *state, bool is_found)
{
    assign_integer(state, state->in_scope.items[VARIABLE_FOUND], TYPE_BOOL, is_found);
}

/* Ends the jump under way if it aims at `step`. One without a label aims at the nearest loop. */
static bool ends_jump(DoState *state, const DoStep *step)
{
    const DoStep *jump = state->jump;
    if (jump == NULL || jump->kind == STEP_RETURN) {
        return false;
    }
    bool is_aim = jump->label == NULL
                      ? step->kind != STEP_BLOCK
                      : step->label != NULL && strcmp(jump->label, step->label) == 0;
    state->jump = is_aim ? NULL : jump;
    return is_aim;
}

/* Returns whether the loop goes on. */
static bool run_turn(DoState *state, const DoStep *loop)
{
    run_steps(state, &loop->body);
    begin_step(state, loop);
    const DoStep *jump = state->jump;
    return jump == NULL || (ends_jump(state, loop) && jump->kind == STEP_CONTINUE);
}

static void run_for_numbers(DoState *state, const DoStep *step)
{
    int64_t bounds[] = {0, 0, 1};
    for (int i = 0; i < step->arguments.count; i++) {
        Value bound = evaluate_as(state, step->arguments.items[i], TYPE_INT4);
        refuse_null(state, bound.is_null, "a bound or BY value of a FOR loop cannot be null");
        bounds[i] = bound.integer;
    }
    if (bounds[2] <= 0) {
        error_raise(state->backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "BY value of FOR loop must be greater than zero");
    }
    int direction = step->is_reverse ? -1 : 1;
    int64_t distance = (bounds[1] - bounds[0]) * direction;
    declare(state, step->variables.items[0]);
    bool goes_on = true;
    for (int64_t done = 0; goes_on && done <= distance; done += bounds[2]) {
        assign_integer(state, step->variables.items[0], TYPE_INT4, bounds[0] + done * direction);
        goes_on = run_turn(state, step);
    }
    set_found(state, distance >= 0);
}

static void require_rows(DoState *state, const ResultRows *result)
{
    if (result->column_count < 0) {
        error_raise(state->backend, SQLSTATE_SYNTAX_ERROR,
                    "INTO or FOR used with a command that cannot return data");
    }
}

static void run_for_rows(DoState *state, const DoStep *step)
{
    Arena *arena = arena_create_child(state->arena);
    ResultRows result = fetch_rows(state, step, (RowSink){arena, .limit = INT_MAX});
    require_rows(state, &result);
    if (result.rows.count == 0) {
        assign_row(state, &step->targets, &result, NULL);
    }
    bool goes_on = true;
    for (int i = 0; goes_on && i < result.rows.count; i++) {
        assign_row(state, &step->targets, &result, result.rows.items[i]);
        goes_on = run_turn(state, step);
    }
    set_found(state, result.rows.count > 0);
    arena_destroy(arena);
}

static void run_foreach(DoState *state, const DoStep *step)
{
    TypedValue given = evaluate(state, step->query);
    refuse_null(state, given.value.is_null, "FOREACH expression cannot be null");
    Type type = {type_element_of(given.type.id), given.type.modifier};
    if (type.id == TYPE_INVALID) {
        error_raise(state->backend, SQLSTATE_DATATYPE_MISMATCH,
                    "FOREACH expression must yield an array, not type %s",
                    type_describe(state->backend, given.type.id));
    }
    Arena *arena = arena_create_child(state->arena);
    Value array = value_copy(arena, given.value);
    bool goes_on = true;
    for (int i = 0; goes_on && i < array_length(array); i++) {
        assign(state, step->targets.items[0], (TypedValue){type, array_element(array, i)});
        goes_on = run_turn(state, step);
    }
    set_found(state, array_length(array) > 0);
    arena_destroy(arena);
}

static void assign_into(DoState *state, const DoStep *step, const ResultRows *result)
{
    require_rows(state, result);
    bool is_write = result->is_plannable && !result->is_select && !step->is_dynamic;
    if ((result->rows.count > 1 && step->is_strict) || (result->count > 1 && is_write)) {
        error_raise(state->backend, SQLSTATE_TOO_MANY_ROWS, "query returned more than one row");
    }
    if (result->rows.count == 0 && step->is_strict) {
        error_raise(state->backend, SQLSTATE_NO_DATA_FOUND, "query returned no rows");
    }
    assign_row(state, &step->targets, result,
               result->rows.count == 0 ? NULL : result->rows.items[0]);
}

static void run_query(DoState *state, const DoStep *step)
{
    bool has_into = step->targets.count > 0;
    RowSink sink = {state->backend->arena, step->is_strict ? 2 : 1,
                    .runs_to_end = !has_into || step->is_dynamic};
    ResultRows result = fetch_rows(state, step, sink);
    state->row_count = result.count;
    if (result.is_plannable && !step->is_dynamic) {
        set_found(state, result.count > 0);
    }
    if (has_into) {
        assign_into(state, step, &result);
    } else if (result.column_count >= 0 && step->kind == STEP_QUERY && !step->is_dynamic) {
        ErrorReport report = {
            .sqlstate = SQLSTATE_SYNTAX_ERROR,
            .message = "query has no destination for result data",
            .hint = "If you want to discard the results of a SELECT, use PERFORM instead.",
        };
        error_raise_report(state->backend, &report);
    }
}

/* NULL for a NULL value. */
static const char *evaluate_text(DoState *state, const Embedded *expression)
{
    Backend *backend = state->backend;
    TypedValue given = evaluate(state, expression);
    return given.value.is_null
               ? NULL
               : type_to_string(backend, backend->arena, given.type.id, given.value);
}

/* The parser has checked that there is an argument for each placeholder. */
static const char *format_message(DoState *state, const DoStep *step)
{
    TextBuffer message = text_buffer(state->backend->arena);
    int used = 0;
    for (const char *next = step->message; *next != '\0'; next++) {
        if (next[0] == '%' && next[1] != '%') {
            const char *text = evaluate_text(state, step->arguments.items[used++]);
            text_buffer_append(&message, text == NULL ? "<NULL>" : text);
        } else {
            text_buffer_append_character(&message, *next);
            next += *next == '%';
        }
    }
    return message.data;
}

static void run_raise(DoState *state, const DoStep *step)
{
    const char *parts[RAISE_OPTION_COUNT] = {
        [RAISE_CODE] = step->sqlstate,
        [RAISE_MESSAGE] = step->message == NULL ? NULL : format_message(state, step),
    };
    for (int i = 0; i < RAISE_OPTION_COUNT; i++) {
        if (step->options[i] != NULL) {
            parts[i] = evaluate_text(state, step->options[i]);
            refuse_null(state, parts[i] == NULL, "RAISE statement option cannot be null");
        }
    }
    const char *code = parts[RAISE_CODE];
    if (code == NULL) {
        code =
            step->severity == SEVERITY_WARNING ? SQLSTATE_WARNING : SQLSTATE_SUCCESSFUL_COMPLETION;
        code = step->severity == SEVERITY_ERROR ? SQLSTATE_RAISE_EXCEPTION : code;
    } else if (strlen(code) != 5 || strspn(code, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") != 5) {
        error_unsupported(state->backend, "a condition's name in place of its SQLSTATE");
    }
    ErrorReport report = {
        .sqlstate = code,
        .message = parts[RAISE_MESSAGE] != NULL ? parts[RAISE_MESSAGE] : code,
        .detail = parts[RAISE_DETAIL],
        .hint = parts[RAISE_HINT],
    };
    if (step->severity == SEVERITY_ERROR) {
        error_raise_report(state->backend, &report);
    }
    error_notify(state->backend, step->severity, &report);
}

static void run_step(DoState *state, const DoStep *step)
{
    switch (step->kind) {
    case STEP_BLOCK:
        list_for_each (const Variable, variable, &step->variables) {
            declare(state, variable);
        }
        run_steps(state, &step->body);
        ends_jump(state, step);
        break;
    case STEP_ASSIGN:
        assign(state, step->targets.items[0], evaluate(state, step->query));
        break;
    case STEP_IF:
        run_steps(state, holds(state, step->condition) ? &step->body : &step->otherwise);
        break;
    case STEP_LOOP:
        while (holds(state, step->condition) && run_turn(state, step)) {
        }
        break;
    case STEP_FOR_NUMBERS:
        run_for_numbers(state, step);
        break;
    case STEP_FOR_ROWS:
        run_for_rows(state, step);
        break;
    case STEP_FOREACH:
        run_foreach(state, step);
        break;
    case STEP_EXIT:
    case STEP_CONTINUE:
    case STEP_RETURN:
        state->jump = holds(state, step->condition) ? step : NULL;
        break;
    case STEP_QUERY:
    case STEP_PERFORM:
        run_query(state, step);
        break;
    case STEP_ROW_COUNT:
        list_for_each (const Variable, target, &step->targets) {
            assign_integer(state, target, TYPE_INT8, (int64_t)state->row_count);
        }
        break;
    case STEP_RAISE:
        run_raise(state, step);
        break;
    case STEP_ASSERT:
        if (!holds(state, step->condition)) {
            const char *text = step->query == NULL ? NULL : evaluate_text(state, step->query);
            error_raise(state->backend, SQLSTATE_ASSERT_FAILURE, "%s",
                        text == NULL ? "assertion failed" : text);
        }
        break;
    }
}

static void run_steps(DoState *state, const List *steps)
{
    backend_check_stack(state->backend);
    int outer_variables = state->in_scope.count;
    for (int i = 0; state->jump == NULL && i < steps->count; i++) {
        begin_step(state, steps->items[i]);
        run_step(state, steps->items[i]);
        state->in_scope.count = outer_variables;
    }
}

/* Returns false on an error. */
static bool try_block(DoState *state, const PgQuery__Node *tree)
{
    ErrorTrap trap;
    error_trap_push(state->backend, &trap);
    if (setjmp(trap.jump_buffer) != 0) {
        return false;
    }
    Procedure procedure = procedure_parse(state->backend, state->arena, tree);
    state->contents = ARENA_NEW_ARRAY(state->arena, Contents, procedure.variable_count);
    state->kept = ARENA_NEW_ARRAY(state->arena, KeptStatement, procedure.embedded_count);
    declare(state, &procedure.variables[VARIABLE_FOUND]);
    set_found(state, false);
    run_step(state, procedure.block);
    error_trap_pop(state->backend, &trap);
    return true;
}

void do_block_run(ExeclabConnection *connection, const PgQuery__Node *tree)
{
    Backend *backend = connection->backend;
    if (connection->do_depth == PROCEDURE_MAX_DEPTH) {
        error_raise(backend, SQLSTATE_STATEMENT_TOO_COMPLEX,
                    "DO can be nested at most %d levels deep", PROCEDURE_MAX_DEPTH);
    }
    Arena *outer_scratch = backend->arena;
    Arena *arena = arena_create_child(outer_scratch);
    DoState *state = ARENA_NEW(arena, DoState);
    *state = (DoState){connection, backend, .arena = arena};

    backend->arena = arena_create_child(outer_scratch);
    connection->do_depth++;
    bool has_succeeded = try_block(state, tree);
    connection->do_depth--;
    Arena *scratch = backend->arena;
    backend->arena = outer_scratch;
    if (!has_succeeded) {
        ErrorReport report = backend->error;
        report.position = 0; /* It would count from the start of the step's own SQL. */
        if (report.context == NULL && state->line > 0) {
            report.context =
                arena_format(arena, "PL/pgSQL function inline_code_block line %d", state->line);
        }
        error_raise_report(backend, &report);
    }
    arena_destroy(scratch);
    arena_destroy(arena);
}
