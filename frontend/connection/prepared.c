/* prepared.c: prepares and names statements, for execlab_prepare and PREPARE alike. */
#include "frontend/connection/prepared.h"

#include "engine/base/settings_table.h"
#include "engine/types/array.h"
#include "engine/types/datetime.h"
#include "executor/commands/explain/explain.h"
#include "executor/functions/function_groups.h"
#include "frontend/connection/block.h"
#include "planner/analyze/name_lookup.h"

#include <stdio.h>

static ExeclabStatement *find_by_name(ExeclabConnection *connection, const char *name)
{
    ExeclabStatement *statement = NULL;
    HASH_FIND(hh, connection->statements, name, strnlen(name, NAME_SIZE - 1), statement);
    return statement;
}

ExeclabStatement *prepared_find(ExeclabConnection *connection, const char *name)
{
    ExeclabStatement *statement = find_by_name(connection, name);
    if (statement != NULL) {
        return statement;
    }
    if (*name == '\0') {
        error_raise(connection->backend, SQLSTATE_INVALID_SQL_STATEMENT_NAME,
                    "unnamed prepared statement does not exist");
    }
    error_raise(connection->backend, SQLSTATE_INVALID_SQL_STATEMENT_NAME,
                "prepared statement \"%s\" does not exist", name);
}

void prepared_hold(ExeclabStatement *statement)
{
    if (statement->references++ == 0) {
        arena_keep(statement->arena);
    }
}

void prepared_release(ExeclabStatement *statement)
{
    if (--statement->references == 0) {
        arena_destroy(statement->arena);
    }
}

static void give_name(ExeclabConnection *connection, ExeclabStatement *statement, const char *name)
{
    if (find_by_name(connection, name) != NULL) {
        error_raise(connection->backend, SQLSTATE_DUPLICATE_PREPARED_STATEMENT,
                    "prepared statement \"%s\" already exists", name);
    }
    snprintf(statement->name, sizeof statement->name, "%s", name);
    statement->prepare_time = timestamp_now();
    HASH_ADD_STR(connection->statements, name, statement);
    prepared_hold(statement);
}

static void drop(ExeclabConnection *connection, ExeclabStatement *statement)
{
    HASH_DEL(connection->statements, statement);
    prepared_release(statement);
}

void prepared_drop_all(ExeclabConnection *connection)
{
    while (connection->statements != NULL) {
        drop(connection, connection->statements);
    }
}

static void describe_columns(ExeclabStatement *statement, const NamedType *named, int count)
{
    ExeclabColumn *columns = ARENA_NEW_ARRAY(statement->arena, ExeclabColumn, count);
    for (int column = 0; column < count; column++) {
        columns[column] = (ExeclabColumn){
            .name = arena_copy_string(statement->arena, named[column].name),
            .type = named[column].type.id,
            .type_modifier = named[column].type.modifier,
            .type_length = (int16_t)type_wire_length(named[column].type.id),
        };
    }
    statement->columns = columns;
    statement->column_count = count;
}

static void describe_result(ExeclabStatement *statement, const CachedStatement *cached)
{
    const StatementDescription *description = plan_cache_describe(cached);
    if (description->returns_rows) {
        describe_columns(statement, description->result_columns, description->result_column_count);
    }
}

static void describe_show(ExeclabStatement *statement, const char *name)
{
    const Setting *setting = setting_find(name);
    Type text = type_plain(TYPE_TEXT);
    if (strcmp(name, "all") == 0) {
        describe_columns(statement, (NamedType[]){{"name", text}, {"setting", text}}, 2);
    } else {
        describe_columns(statement, &(NamedType){setting != NULL ? setting->name : name, text}, 1);
    }
}

static void analyze(Backend *backend, ExeclabStatement *statement, const PgQuery__Node *tree,
                    const DeclaredParameters *declared)
{
    statement->cached =
        plan_cache_create(backend, statement->arena, &statement->parsed, tree, declared);
    const StatementDescription *description = plan_cache_describe(statement->cached);
    statement->parameter_types = description->parameter_types;
    statement->parameter_count = description->parameter_count;
}

static void prepare_plannable(Backend *backend, ExeclabStatement *statement,
                              const PgQuery__Node *tree, const DeclaredParameters *declared)
{
    analyze(backend, statement, tree, declared);
    describe_result(statement, statement->cached);
    statement->is_plannable = true;
}

/* Learns what the statement takes and gives. */
static void prepare(ExeclabConnection *connection, ExeclabStatement *statement,
                    const DeclaredParameters *declared)
{
    Backend *backend = connection->backend;
    const PgQuery__Node *tree = statement->parsed.tree;
    statement->is_block_exit = tree == NULL || block_is_exit(tree);
    block_enter(connection, statement->is_block_exit);
    statement->parameter_count = declared->count;
    statement->parameter_types =
        arena_copy(statement->arena, declared->types, declared->count * sizeof(TypeId));
    if (tree == NULL) {
        return;
    }

    parse_refuse_unsupported(backend, tree);
    if (analyze_is_plannable(tree)) {
        prepare_plannable(backend, statement, tree, declared);
    } else if (NODE_IS(tree, EXPLAIN_STMT)) {
        explain_check_options(backend, tree);
        const PgQuery__Node *explained = tree->explain_stmt->query;
        if (analyze_is_plannable(explained)) {
            analyze(backend, statement, explained, declared);
        } else if (!NODE_IS(explained, EXECUTE_STMT)) {
            error_unsupported(backend, "EXPLAIN of this kind of statement");
        }
        describe_columns(statement, &(NamedType){"QUERY PLAN", type_plain(TYPE_TEXT)}, 1);
    } else if (NODE_IS(tree, VARIABLE_SHOW_STMT)) {
        describe_show(statement, tree->variable_show_stmt->name);
    } else if (NODE_IS(tree, EXECUTE_STMT)) {
        const ExeclabStatement *target = find_by_name(connection, tree->execute_stmt->name);
        if (target != NULL && target->is_plannable) {
            describe_result(statement, target->cached);
        }
    }
}

static ExeclabStatement *allocate_statement(Backend *backend)
{
    Arena *arena = arena_create_child(backend->arena);
    ExeclabStatement *statement = ARENA_NEW(arena, ExeclabStatement);
    statement->arena = arena;
    statement->column_count = -1;
    return statement;
}

ExeclabStatement *prepared_create(ExeclabConnection *connection, const ParsedStatement *parsed,
                                  const DeclaredParameters *declared)
{
    ExeclabStatement *statement = allocate_statement(connection->backend);
    statement->parsed = *parsed;
    prepare(connection, statement, declared);
    return statement;
}

const char *prepared_run_prepare(ExeclabConnection *connection, const ParsedStatement *parsed)
{
    Backend *backend = connection->backend;
    const PgQuery__PrepareStmt *request = parsed->tree->prepare_stmt;
    TypeId *types = ARENA_NEW_ARRAY(backend->arena, TypeId, request->n_argtypes);
    for (size_t i = 0; i < request->n_argtypes; i++) {
        types[i] = analyze_type_name(backend, request->argtypes[i]->type_name).id;
    }

    ExeclabStatement *statement = allocate_statement(backend);
    statement->parsed = *parsed;
    DeclaredParameters declared = {types, (int)request->n_argtypes, .allows_more = true};
    prepare_plannable(backend, statement, request->query, &declared);
    statement->parsed = (ParsedStatement){0};
    statement->text = arena_copy_string(statement->arena, parsed->sql);
    statement->is_from_sql = true;
    give_name(connection, statement, request->name);
    return "PREPARE";
}

const char *prepared_run_deallocate(ExeclabConnection *connection, const PgQuery__Node *tree)
{
    const char *name = node_optional_string(tree->deallocate_stmt->name);
    if (name == NULL) {
        prepared_drop_all(connection);
        return "DEALLOCATE ALL";
    }
    drop(connection, prepared_find(connection, name));
    return "DEALLOCATE";
}

ExeclabStatement *execlab_prepare(ExeclabConnection *connection, const char *name, const char *sql,
                                  const uint32_t *parameter_types, int parameter_count)
{
    Backend *backend = connection->backend;
    ErrorTrap trap;
    error_trap_push(backend, &trap);
    if (setjmp(trap.jump_buffer) != 0) {
        connection_recover(connection);
        return NULL;
    }
    phase_enter(backend, PHASE_PARSE);
    connection_forget_cancel(connection);
    activity_show_text(connection, sql);
    connection_begin_statement(connection);
    if (*name == '\0') {
        execlab_close_statement(connection, name);
    }
    for (int i = 0; i < parameter_count; i++) {
        if (parameter_types[i] != TYPE_INVALID && !type_exists(parameter_types[i])) {
            error_unsupported(backend, "a parameter of the type with OID %u", parameter_types[i]);
        }
    }

    connection->sql = sql;
    ExeclabStatement *statement = allocate_statement(backend);
    statement->text = arena_copy_string(statement->arena, sql);
    List parsed = parse_sql(backend, statement->arena, statement->text);
    if (parsed.count > 1) {
        error_raise(backend, SQLSTATE_SYNTAX_ERROR,
                    "cannot insert multiple commands into a prepared statement");
    }
    if (parsed.count == 1) {
        statement->parsed = *(const ParsedStatement *)parsed.items[0];
    }
    DeclaredParameters declared = {parameter_types, parameter_count, .allows_more = true};
    prepare(connection, statement, &declared);
    give_name(connection, statement, name);
    connection_return(connection, &trap);
    return statement;
}

ExeclabStatement *execlab_find_statement(ExeclabConnection *connection, const char *name)
{
    ErrorTrap trap;
    error_trap_push(connection->backend, &trap);
    if (setjmp(trap.jump_buffer) != 0) {
        connection_recover(connection);
        return NULL;
    }
    ExeclabStatement *statement = prepared_find(connection, name);
    connection_return(connection, &trap);
    return statement;
}

void execlab_close_statement(ExeclabConnection *connection, const char *name)
{
    ExeclabStatement *statement = find_by_name(connection, name);
    if (statement != NULL) {
        drop(connection, statement);
    }
}

int execlab_parameter_count(const ExeclabStatement *statement)
{
    return statement->parameter_count;
}

uint32_t execlab_parameter_type(const ExeclabStatement *statement, int parameter)
{
    bool exists = parameter >= 0 && parameter < statement->parameter_count;
    return exists ? statement->parameter_types[parameter] : TYPE_INVALID;
}

int execlab_describe_statement(const ExeclabStatement *statement, const ExeclabColumn **columns)
{
    *columns = statement->columns;
    return statement->column_count;
}

static const NamedType PREPARED_COLUMNS[] = {
    {OUTPUT_COLUMN("name", TYPE_TEXT)},
    {OUTPUT_COLUMN("statement", TYPE_TEXT)},
    {OUTPUT_COLUMN("prepare_time", TYPE_TIMESTAMPTZ)},
    {OUTPUT_COLUMN("parameter_types", TYPE_REGTYPE_ARRAY)},
    {OUTPUT_COLUMN("result_types", TYPE_REGTYPE_ARRAY)},
    {OUTPUT_COLUMN("from_sql", TYPE_BOOL)},
    {OUTPUT_COLUMN("generic_plans", TYPE_INT8)},
    {OUTPUT_COLUMN("custom_plans", TYPE_INT8)},
};

static void add_prepared(Arena *arena, RowSet *set, const ExeclabStatement *statement)
{
    ArrayBuilder parameters = {.arena = arena};
    for (int i = 0; i < statement->parameter_count; i++) {
        array_builder_add(&parameters, value_from_integer(statement->parameter_types[i]));
    }
    ArrayBuilder results = {.arena = arena};
    for (int i = 0; i < statement->column_count; i++) {
        array_builder_add(&results, value_from_integer(statement->columns[i].type));
    }
    PlanUses uses = statement->is_plannable ? plan_cache_uses(statement->cached) : (PlanUses){0};
    Value row[] = {
        value_copy(arena, value_from_string(statement->name)),
        value_copy(arena, value_from_string(statement->text)),
        value_from_integer(statement->prepare_time),
        array_builder_finish(&parameters, TYPE_REGTYPE),
        statement->column_count < 0 ? value_null() : array_builder_finish(&results, TYPE_REGTYPE),
        value_from_boolean(statement->is_from_sql),
        value_from_integer(uses.generic),
        value_from_integer(uses.custom),
    };
    row_set_add(set, row);
}

static void *list_prepared(const FunctionCall *call)
{
    RowSet *set = row_set_create(call);
    const ExeclabStatement *statement = call->backend->connection->statements;
    for (; statement != NULL; statement = statement->hh.next) {
        if (statement->name[0] != '\0') {
            add_prepared(call->arena, set, statement);
        }
    }
    return set;
}

static const Function FUNCTIONS[] = {
    {"pg_prepared_statements", TYPE_VOID, {0}, VIEW_FROM(list_prepared, PREPARED_COLUMNS)},
};

void prepared_register_view(Engine *engine)
{
    function_register(engine, FUNCTIONS, ARRAY_LENGTH(FUNCTIONS));
}
