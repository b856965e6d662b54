/*
 * do_block.c: goes through the steps of a DO block. In PostgreSQL: pl_exec.c.
 *
 * A block may run millions of statements within one call, so backend->arena is replaced by one that
 * is reset before each step. What a loop needs from one turn to the next is in an arena of its own.
 */
#include "frontend/connection/do_block.h"

#include "engine/types/array.h"

#include <limits.h>

typedef struct Interpreter {
    DoState state;
    int line;
    uint64_t row_count;
    const Step *jump; /* The EXIT, CONTINUE or RETURN that is under way. */
} Interpreter;

static void run_steps(Interpreter *interpreter, const List *steps);

static void begin_step(Interpreter *interpreter, const Step *step)
{
    Backend *backend = interpreter->state.backend;
    backend_check_interrupts(backend);
    arena_reset(backend->arena);
    interpreter->line = step->line;
}

static bool holds(Interpreter *interpreter, const Embedded *condition)
{
    return condition == NULL ||
           value_is_true(do_state_evaluate_as(&interpreter->state, condition, TYPE_BOOL));
}

static void assign_integer(DoState *state, const Variable *variable, TypeId type, int64_t number)
{
    do_state_assign(state, variable, (TypedValue){type_plain(type), value_from_integer(number)});
}

static void set_found(DoState *state, bool is_found)
{
    assign_integer(state, state->in_scope.items[VARIABLE_FOUND], TYPE_BOOL, is_found);
}

/* Ends the jump under way if it is aimed at `step`. One without a label aims at the nearest loop.
 */
static bool ends_jump(Interpreter *interpreter, const Step *step)
{
    const Step *jump = interpreter->jump;
    if (jump == NULL || jump->kind == STEP_RETURN) {
        return false;
    }
    bool is_aim = jump->label == NULL
                      ? step->kind != STEP_BLOCK
                      : step->label != NULL && strcmp(jump->label, step->label) == 0;
    interpreter->jump = is_aim ? NULL : jump;
    return is_aim;
}

/* Returns whether the loop goes on. */
static bool run_turn(Interpreter *interpreter, const Step *loop)
{
    run_steps(interpreter, &loop->body);
    begin_step(interpreter, loop);
    const Step *jump = interpreter->jump;
    return jump == NULL || (ends_jump(interpreter, loop) && jump->kind == STEP_CONTINUE);
}

static Value require_value(DoState *state, Value value, const char *what)
{
    if (value.is_null) {
        error_raise(state->backend, SQLSTATE_NULL_VALUE_NOT_ALLOWED, "%s cannot be null", what);
    }
    return value;
}

static void run_for_numbers(Interpreter *interpreter, const Step *step)
{
    DoState *state = &interpreter->state;
    int64_t bounds[] = {0, 0, 1};
    for (int i = 0; i < step->arguments.count; i++) {
        Value bound = do_state_evaluate_as(state, step->arguments.items[i], TYPE_INT4);
        bounds[i] = require_value(state, bound, "a bound or BY value of a FOR loop").integer;
    }
    if (bounds[2] <= 0) {
        error_raise(state->backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "BY value of FOR loop must be greater than zero");
    }
    int direction = step->is_reverse ? -1 : 1;
    int64_t distance = (bounds[1] - bounds[0]) * direction;
    do_state_declare(state, step->variables.items[0]);
    bool goes_on = true;
    for (int64_t done = 0; goes_on && done <= distance; done += bounds[2]) {
        assign_integer(state, step->variables.items[0], TYPE_INT4, bounds[0] + done * direction);
        goes_on = run_turn(interpreter, step);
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

static void run_for_rows(Interpreter *interpreter, const Step *step)
{
    DoState *state = &interpreter->state;
    Arena *arena = arena_create_child(state->arena);
    ResultRows result = do_state_run(state, step, (RowSink){arena, .limit = INT_MAX});
    require_rows(state, &result);
    if (result.rows.count == 0) {
        do_state_assign_row(state, &step->targets, &result, NULL);
    }
    bool goes_on = true;
    for (int i = 0; goes_on && i < result.rows.count; i++) {
        do_state_assign_row(state, &step->targets, &result, result.rows.items[i]);
        goes_on = run_turn(interpreter, step);
    }
    set_found(state, result.rows.count > 0);
    arena_destroy(arena);
}

static void run_foreach(Interpreter *interpreter, const Step *step)
{
    DoState *state = &interpreter->state;
    TypedValue given = do_state_evaluate(state, step->query);
    require_value(state, given.value, "FOREACH expression");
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
        do_state_assign(state, step->targets.items[0], (TypedValue){type, array_element(array, i)});
        goes_on = run_turn(interpreter, step);
    }
    set_found(state, array_length(array) > 0);
    arena_destroy(arena);
}

static void assign_into(DoState *state, const Step *step, const ResultRows *result)
{
    require_rows(state, result);
    bool is_write = result->is_plannable && !result->is_select && !step->is_dynamic;
    if ((result->rows.count > 1 && step->is_strict) || (result->count > 1 && is_write)) {
        error_raise(state->backend, SQLSTATE_TOO_MANY_ROWS, "query returned more than one row");
    }
    if (result->rows.count == 0 && step->is_strict) {
        error_raise(state->backend, SQLSTATE_NO_DATA_FOUND, "query returned no rows");
    }
    do_state_assign_row(state, &step->targets, result,
                        result->rows.count == 0 ? NULL : result->rows.items[0]);
}

static void run_query(Interpreter *interpreter, const Step *step)
{
    DoState *state = &interpreter->state;
    bool has_into = step->targets.count > 0;
    RowSink sink = {state->backend->arena, step->is_strict ? 2 : 1,
                    .runs_to_end = !has_into || step->is_dynamic};
    ResultRows result = do_state_run(state, step, sink);
    interpreter->row_count = result.count;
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
    TypedValue given = do_state_evaluate(state, expression);
    return given.value.is_null
               ? NULL
               : type_to_string(backend, backend->arena, given.type.id, given.value);
}

/* The parser has checked that there is an argument for each placeholder. */
static const char *format_message(DoState *state, const Step *step)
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

static void run_raise(DoState *state, const Step *step)
{
    const char *parts[RAISE_OPTION_COUNT] = {
        [RAISE_CODE] = step->sqlstate,
        [RAISE_MESSAGE] = step->message == NULL ? NULL : format_message(state, step),
    };
    for (int i = 0; i < RAISE_OPTION_COUNT; i++) {
        if (step->options[i] != NULL &&
            (parts[i] = evaluate_text(state, step->options[i])) == NULL) {
            require_value(state, value_null(), "RAISE statement option");
        }
    }
    const char *code = parts[RAISE_CODE];
    if (code == NULL) {
        code = step->severity == SEVERITY_ERROR     ? SQLSTATE_RAISE_EXCEPTION
               : step->severity == SEVERITY_WARNING ? SQLSTATE_WARNING
                                                    : SQLSTATE_SUCCESSFUL_COMPLETION;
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

static void run_step(Interpreter *interpreter, const Step *step)
{
    DoState *state = &interpreter->state;
    switch (step->kind) {
    case STEP_BLOCK:
        list_for_each (const Variable, variable, &step->variables) {
            do_state_declare(state, variable);
        }
        run_steps(interpreter, &step->body);
        ends_jump(interpreter, step);
        break;
    case STEP_ASSIGN:
        do_state_assign(state, step->targets.items[0], do_state_evaluate(state, step->query));
        break;
    case STEP_IF:
        run_steps(interpreter,
                  holds(interpreter, step->condition) ? &step->body : &step->otherwise);
        break;
    case STEP_LOOP:
        while (holds(interpreter, step->condition) && run_turn(interpreter, step)) {
        }
        break;
    case STEP_FOR_NUMBERS:
        run_for_numbers(interpreter, step);
        break;
    case STEP_FOR_ROWS:
        run_for_rows(interpreter, step);
        break;
    case STEP_FOREACH:
        run_foreach(interpreter, step);
        break;
    case STEP_EXIT:
    case STEP_CONTINUE:
    case STEP_RETURN:
        interpreter->jump = holds(interpreter, step->condition) ? step : NULL;
        break;
    case STEP_QUERY:
    case STEP_PERFORM:
        run_query(interpreter, step);
        break;
    case STEP_ROW_COUNT:
        list_for_each (const Variable, target, &step->targets) {
            assign_integer(state, target, TYPE_INT8, (int64_t)interpreter->row_count);
        }
        break;
    case STEP_RAISE:
        run_raise(state, step);
        break;
    case STEP_ASSERT:
        if (!holds(interpreter, step->condition)) {
            const char *text = step->query == NULL ? NULL : evaluate_text(state, step->query);
            error_raise(state->backend, SQLSTATE_ASSERT_FAILURE, "%s",
                        text == NULL ? "assertion failed" : text);
        }
        break;
    }
}

static void run_steps(Interpreter *interpreter, const List *steps)
{
    backend_check_stack(interpreter->state.backend);
    int outer_variables = interpreter->state.in_scope.count;
    for (int i = 0; interpreter->jump == NULL && i < steps->count; i++) {
        begin_step(interpreter, steps->items[i]);
        run_step(interpreter, steps->items[i]);
        interpreter->state.in_scope.count = outer_variables;
    }
}

/* Returns false on an error. */
static bool try_block(Interpreter *interpreter, const PgQuery__Node *tree)
{
    DoState *state = &interpreter->state;
    ErrorTrap trap;
    error_trap_push(state->backend, &trap);
    if (setjmp(trap.jump_buffer) != 0) {
        return false;
    }
    Procedure procedure = procedure_parse(state->backend, state->arena, tree);
    do_state_start(state, &procedure);
    run_step(interpreter, procedure.block);
    error_trap_pop(state->backend, &trap);
    return true;
}

void do_block_run(ExeclabConnection *connection, const PgQuery__Node *tree,
                  UtilityRunner run_utility)
{
    Backend *backend = connection->backend;
    if (connection->do_depth == PROCEDURE_MAX_DEPTH) {
        error_raise(backend, SQLSTATE_STATEMENT_TOO_COMPLEX,
                    "DO can be nested at most %d levels deep", PROCEDURE_MAX_DEPTH);
    }
    Arena *outer_scratch = backend->arena;
    Arena *arena = arena_create_child(outer_scratch);
    Interpreter *interpreter = ARENA_NEW(arena, Interpreter);
    interpreter->state = (DoState){connection, backend, run_utility, .arena = arena};

    backend->arena = arena_create_child(outer_scratch);
    connection->do_depth++;
    bool has_succeeded = try_block(interpreter, tree);
    connection->do_depth--;
    Arena *scratch = backend->arena;
    backend->arena = outer_scratch;
    if (!has_succeeded) {
        ErrorReport report = backend->error;
        report.position = 0; /* It would count from the start of the step's own SQL. */
        if (report.context == NULL && interpreter->line > 0) {
            report.context = arena_format(arena, "PL/pgSQL function inline_code_block line %d",
                                          interpreter->line);
        }
        error_raise_report(backend, &report);
    }
    arena_destroy(scratch);
    arena_destroy(arena);
}
