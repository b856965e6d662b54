/*
 * do_state.c: runs the SQL of a DO block as prepared statements, whose parameters are the variables
 * in scope. In PostgreSQL: pl_exec.c and SPI.
 */
#include "frontend/connection/do_state.h"

#include "engine/expression/builder.h"
#include "engine/transaction/transaction.h"
#include "planner/parse/parse_nodes.h"

/* What a variable holds: one value, or a record's fields. */
typedef struct Contents {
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

/* The values for a statement, and what analyzing it needs to know of them. */
typedef struct Bindings {
    Value *values;
    TypeId *types;
    ParameterName *names;
    int count;
} Bindings;

static Bindings bind_variables(const DoState *state, Arena *arena)
{
    int count = 0;
    list_for_each (const Variable, variable, &state->in_scope) {
        count += state->contents[variable->number].field_count + 1;
    }
    Bindings bound = {ARENA_NEW_ARRAY(arena, Value, count), ARENA_NEW_ARRAY(arena, TypeId, count),
                      ARENA_NEW_ARRAY(arena, ParameterName, count), 0};
    list_for_each (const Variable, variable, &state->in_scope) {
        const Contents *contents = &state->contents[variable->number];
        bool is_record = variable->type == NULL;
        bound.values[bound.count] = is_record ? value_null() : contents->values[0];
        bound.types[bound.count] = is_record ? TYPE_VOID : contents->fields[0].type.id;
        bound.names[bound.count++] = (ParameterName){variable->label, variable->name, false};
        for (int i = 0; is_record && i < contents->field_count; i++) {
            bound.values[bound.count] = contents->values[i];
            bound.types[bound.count] = contents->fields[i].type.id;
            bound.names[bound.count++] =
                (ParameterName){variable->name, contents->fields[i].name, true};
        }
    }
    return bound;
}

static void release_statement(void *statement)
{
    statement_release(statement);
}

static ExeclabStatement *prepare(const DoState *state, Arena *owner, const ParsedStatement *parsed,
                                 const Bindings *bound)
{
    if (NODE_IS(parsed->tree, TRANSACTION_STMT) || NODE_IS(parsed->tree, COPY_STMT) ||
        NODE_IS(parsed->tree, CLOSE_PORTAL_STMT)) {
        error_unsupported(state->backend, "transaction control, COPY or CLOSE in a DO block");
    }
    DeclaredParameters declared = {bound->types, bound->count, .names = bound->names};
    ExeclabStatement *statement = statement_create(state->connection, parsed, &declared);
    statement_hold(statement);
    arena_on_reset(owner, release_statement, statement);
    return statement;
}

/* The statement has ended when this returns, so a loop over its rows may change anything. */
static ResultRows run(const DoState *state, ExeclabStatement *statement, const Value *parameters,
                      RowSink sink)
{
    Arena *scratch = state->backend->arena;
    ExeclabPortal portal = {
        .connection = state->connection,
        .statement = statement,
        .parameters = parameters,
        .arena = arena_create_nested(scratch),
        .stored_arena = scratch,
    };
    ResultRows result = {statement->columns, statement->column_count,
                         .is_plannable = statement->is_plannable};
    if (statement->is_plannable) {
        result.is_select = plan_cache_describe(statement->cached)->kind == STATEMENT_SELECT;
        portal_start_execution(&portal, statement->cached, parameters);
    } else {
        state->run_utility(&portal);
    }
    for (const Value *row; (row = portal_next_row(&portal)) != NULL;) {
        if (result.rows.count < sink.limit) {
            Value *copy = ARENA_NEW_ARRAY(sink.arena, Value, result.column_count);
            for (int i = 0; i < result.column_count; i++) {
                copy[i] = value_copy(sink.arena, row[i]);
            }
            list_append(sink.arena, &result.rows, copy);
        }
        if (result.rows.count == sink.limit && !sink.runs_to_end) {
            break;
        }
    }
    result.count =
        portal.state == PORTAL_RUNNING ? run_row_count(portal.execution) : portal.row_count;
    arena_reset(portal.arena);
    transaction_next_command(state->backend);
    return result;
}

static ResultRows run_embedded(DoState *state, const Embedded *embedded, RowSink sink)
{
    KeptStatement *kept = &state->kept[embedded->number];
    if (kept->arena == NULL || kept->record_shape_count != state->record_shape_count) {
        kept->arena = kept->arena != NULL ? kept->arena : arena_create_nested(state->arena);
        arena_reset(kept->arena);
        List parsed = parse_sql(state->backend, kept->arena, embedded->sql);
        if (parsed.count != 1) {
            error_raise(state->backend, SQLSTATE_SYNTAX_ERROR, "\"%s\" is not one statement",
                        embedded->sql);
        }
        Bindings bound = bind_variables(state, kept->arena);
        kept->statement = prepare(state, kept->arena, parsed.items[0], &bound);
        kept->record_shape_count = state->record_shape_count;
    }
    return run(state, kept->statement, bind_variables(state, state->backend->arena).values, sink);
}

static Type type_of_column(const ExeclabColumn *column)
{
    return (Type){column->type, column->type_modifier};
}

TypedValue do_state_evaluate(DoState *state, const Embedded *expression)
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

Value do_state_evaluate_as(DoState *state, const Embedded *expression, TypeId type)
{
    return convert(state->backend, do_state_evaluate(state, expression), type_plain(type));
}

ResultRows do_state_run(DoState *state, const Step *step, RowSink sink)
{
    if (!step->is_dynamic) {
        return run_embedded(state, step->query, sink);
    }
    Backend *backend = state->backend;
    Value sql = do_state_evaluate_as(state, step->query, TYPE_TEXT);
    if (sql.is_null) {
        error_raise(backend, SQLSTATE_NULL_VALUE_NOT_ALLOWED,
                    "query string argument of EXECUTE is null");
    }
    Bindings bound = {.values = ARENA_NEW_ARRAY(backend->arena, Value, step->arguments.count),
                      .types = ARENA_NEW_ARRAY(backend->arena, TypeId, step->arguments.count)};
    list_for_each (const Embedded, argument, &step->arguments) {
        TypedValue given = do_state_evaluate(state, argument);
        bound.values[bound.count] = given.value;
        bound.types[bound.count++] = given.type.id;
    }
    ResultRows result = {.column_count = -1};
    List statements = parse_sql(backend, backend->arena, value_to_string(backend->arena, sql));
    list_for_each (const ParsedStatement, parsed, &statements) {
        result = run(state, prepare(state, sink.arena, parsed, &bound), bound.values, sink);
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

void do_state_assign(DoState *state, const Variable *variable, TypedValue value)
{
    if (variable->type == NULL) {
        error_unsupported(state->backend, "assigning one value to the record \"%s\"",
                          variable->name);
    }
    Contents *contents = &state->contents[variable->number];
    Value converted = convert(state->backend, value, contents->fields[0].type);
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

void do_state_assign_row(DoState *state, const List *targets, const ResultRows *result,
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
        do_state_assign(state, targets->items[i], value);
    }
}

static Contents *create_contents(DoState *state, const Variable *variable, Type type)
{
    Contents *contents = &state->contents[variable->number];
    contents->shape_arena = arena_create_nested(state->arena);
    contents->value_arena = arena_create_nested(state->arena);
    contents->fields =
        arena_copy(state->arena, &(NamedType){variable->name, type}, sizeof(NamedType));
    contents->field_count = variable->type == NULL ? 0 : 1;
    return contents;
}

void do_state_declare(DoState *state, const Variable *variable)
{
    Contents *contents = &state->contents[variable->number];
    if (contents->value_arena == NULL) {
        create_contents(state, variable,
                        variable->type == NULL ? type_plain(TYPE_VOID)
                                               : do_state_evaluate(state, variable->type).type);
    }
    store(contents, NULL);
    if (variable->initial != NULL) {
        do_state_assign(state, variable, do_state_evaluate(state, variable->initial));
    }
    list_append(state->arena, &state->in_scope, variable);
}

void do_state_start(DoState *state, const Procedure *procedure)
{
    state->contents = ARENA_NEW_ARRAY(state->arena, Contents, procedure->variable_count);
    state->kept = ARENA_NEW_ARRAY(state->arena, KeptStatement, procedure->embedded_count);
    const Variable *found = &procedure->variables[VARIABLE_FOUND];
    Value is_found = value_from_boolean(false);
    store(create_contents(state, found, type_plain(TYPE_BOOL)), &is_found);
    list_append(state->arena, &state->in_scope, found);
}
