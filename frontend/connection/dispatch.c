/* dispatch.c: hands each kind of statement to its module, and resolves EXECUTE. */
#include "frontend/connection/dispatch.h"

#include "engine/transaction/transaction.h"
#include "executor/commands/command.h"
#include "executor/commands/explain/explain.h"
#include "executor/commands/partitions/detach.h"
#include "frontend/connection/block.h"
#include "frontend/connection/do_block.h"
#include "frontend/connection/set.h"
#include "planner/analyze/standalone.h"
#include "planner/parse/parse_nodes.h"

/* Finds what an EXECUTE names, and makes its arguments the portal's parameters. */
static const ExeclabStatement *resolve_execute(ExeclabPortal *portal,
                                               const PgQuery__ExecuteStmt *execute)
{
    Backend *backend = portal->connection->backend;
    const ExeclabStatement *target = prepared_find(portal->connection, execute->name);
    if (!target->is_plannable) {
        error_unsupported(backend, "EXECUTE of anything but SELECT, INSERT, UPDATE or DELETE");
    }
    int count = target->parameter_count;
    if (count > 0 && execute->n_params != (size_t)count) {
        ErrorReport report = {
            .sqlstate = SQLSTATE_SYNTAX_ERROR,
            .message = arena_format(backend->arena,
                                    "wrong number of parameters for prepared statement \"%s\"",
                                    execute->name),
            .detail = arena_format(backend->arena, "Expected %d parameters but got %zu.", count,
                                   execute->n_params),
        };
        error_raise_report(backend, &report);
    }

    Value *parameters = ARENA_NEW_ARRAY(portal->arena, Value, count);
    for (int i = 0; i < count; i++) {
        parameters[i] = analyze_execute_argument(backend, portal->arena, execute->params[i], i,
                                                 target->parameter_types[i]);
    }
    portal->parameters = parameters;
    portal->connection->sql = NULL; /* From here on, positions are in the PREPARE's text. */
    return target;
}

static void start_execute(ExeclabPortal *portal, const PgQuery__ExecuteStmt *execute)
{
    const ExeclabStatement *target = resolve_execute(portal, execute);
    bool is_same = target->column_count == portal->statement->column_count;
    for (int column = 0; is_same && column < target->column_count; column++) {
        is_same = target->columns[column].type == portal->statement->columns[column].type;
    }
    if (!is_same) {
        error_raise(portal->connection->backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "cached plan must not change result type");
    }
    plan_cache_pin(target->cached, portal->arena);
    if (plan_cache_describe(target->cached)->writes) {
        portal_start_execution(portal, target->cached, portal->parameters);
        return;
    }

    /* As in PostgreSQL, a SELECT reads with the snapshot that EXECUTE took before any lock wait. */
    const Snapshot *snapshot = snapshot_for_statement(portal->connection->backend, portal->arena);
    portal_start_execution(portal, target->cached, portal->parameters);
    run_use_snapshot(portal->execution, snapshot);
}

static const char *run_explain(ExeclabPortal *portal, const PgQuery__Node *tree)
{
    CachedStatement *cached = portal->statement->cached;
    if (cached == NULL) {
        cached = resolve_execute(portal, tree->explain_stmt->query->execute_stmt)->cached;
    }
    List lines =
        explain_run(portal->connection->backend, portal->arena, tree, cached, portal->parameters);
    list_for_each (const char, line, &lines) {
        Value *row = ARENA_NEW(portal->stored_arena, Value);
        *row = value_copy(portal->stored_arena, value_from_string(line));
        list_append(portal->stored_arena, &portal->stored_rows, row);
    }
    arena_reset(portal->arena);
    return "EXPLAIN";
}

static const char *run_copy(ExeclabPortal *portal, const ParsedStatement *parsed)
{
    ExeclabConnection *connection = portal->connection;
    if (connection->copy.begin == NULL) {
        error_unsupported(connection->backend, "COPY without the callbacks of execlab_on_copy");
    }
    portal->row_count = copy_run(connection->backend, parsed, &connection->copy);
    portal->counted_verb = "COPY";
    return "";
}

/* Whether committing now would commit no earlier statement's work. */
static bool has_own_transaction(const ExeclabConnection *connection)
{
    return !block_is_open(connection) &&
           connection->backend->transaction->id == INVALID_TRANSACTION;
}

/* The commit closes the portal, and with it goes the parse tree. */
static const char *run_concurrent_detach(ExeclabConnection *connection, const PgQuery__Node *tree)
{
    if (!has_own_transaction(connection)) {
        error_raise(connection->backend, SQLSTATE_ACTIVE_SQL_TRANSACTION,
                    "ALTER TABLE ... DETACH CONCURRENTLY cannot run inside a transaction block");
    }
    PendingDetach pending = detach_begin(connection->backend, tree->alter_table_stmt);
    block_commit_implicit(connection);
    transaction_begin(connection->backend);
    detach_finish(connection->backend, pending);
    block_commit_implicit(connection);
    return "ALTER TABLE";
}

static const char *run_to_completion(ExeclabPortal *portal, const ParsedStatement *parsed)
{
    ExeclabConnection *connection = portal->connection;
    Backend *backend = connection->backend;
    const PgQuery__Node *tree = parsed->tree;
    switch (tree->node_case) {
    case PG_QUERY__NODE__NODE_TRANSACTION_STMT:
        return block_run(connection, tree);
    case PG_QUERY__NODE__NODE_VARIABLE_SET_STMT:
        return set_run(connection, tree);
    case PG_QUERY__NODE__NODE_VARIABLE_SHOW_STMT:
        portal->stored_rows = set_run_show(backend, portal->stored_arena, tree);
        return "SHOW";
    case PG_QUERY__NODE__NODE_PREPARE_STMT:
        return prepared_run_prepare(connection, parsed);
    case PG_QUERY__NODE__NODE_DEALLOCATE_STMT:
        return prepared_run_deallocate(connection, tree);
    case PG_QUERY__NODE__NODE_EXPLAIN_STMT:
        return run_explain(portal, tree);
    case PG_QUERY__NODE__NODE_DO_STMT:
        do_block_run(connection, tree);
        return "DO";
    case PG_QUERY__NODE__NODE_COPY_STMT:
        return run_copy(portal, parsed);
    case PG_QUERY__NODE__NODE_CLOSE_PORTAL_STMT:
        return portal_run_close(portal, node_optional_string(tree->close_portal_stmt->portalname));
    case PG_QUERY__NODE__NODE_UNLISTEN_STMT:
        return "UNLISTEN"; /* Pools send it to reset a connection. LISTEN itself is refused. */
    case PG_QUERY__NODE__NODE_DISCARD_STMT:
        portal_store_suspended(connection);
        return set_run_discard(connection, tree);
    default:
        portal_store_suspended(connection);
        if (detach_is_concurrent(tree)) {
            return run_concurrent_detach(connection, tree);
        }
        return command_run(backend, parsed, block_is_open(connection));
    }
}

void dispatch_utility(ExeclabPortal *portal)
{
    const ParsedStatement *parsed = &portal->statement->parsed;
    if (NODE_IS(parsed->tree, EXECUTE_STMT)) {
        start_execute(portal, parsed->tree->execute_stmt);
        return;
    }
    if (parsed->tree != NULL) {
        strncat(portal->tag, run_to_completion(portal, parsed), sizeof portal->tag - 1);
    }
    portal->state = PORTAL_STORED;
}

static void release_statement(void *statement)
{
    prepared_release(statement);
}

ExeclabStatement *dispatch_prepare_nested(ExeclabConnection *connection, Arena *owner,
                                          const ParsedStatement *parsed,
                                          const DeclaredParameters *declared)
{
    if (NODE_IS(parsed->tree, TRANSACTION_STMT) || NODE_IS(parsed->tree, COPY_STMT) ||
        NODE_IS(parsed->tree, CLOSE_PORTAL_STMT)) {
        error_unsupported(connection->backend, "transaction control, COPY or CLOSE in a DO block");
    }
    ExeclabStatement *statement = prepared_create(connection, parsed, declared);
    prepared_hold(statement);
    arena_on_reset(owner, release_statement, statement);
    return statement;
}

ResultRows dispatch_nested(ExeclabConnection *connection, ExeclabStatement *statement,
                           const Value *parameters, RowSink sink)
{
    Arena *scratch = connection->backend->arena;
    ExeclabPortal portal = {
        .connection = connection,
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
        dispatch_utility(&portal);
    }
    for (const Value *row; (row = portal_next_row(&portal)) != NULL;) {
        if (result.rows.count < sink.limit) {
            list_append(sink.arena, &result.rows, portal_copy_row(&portal, sink.arena, row));
        }
        if (result.rows.count == sink.limit && !sink.runs_to_end) {
            break;
        }
    }
    result.count =
        portal.state == PORTAL_RUNNING ? run_row_count(portal.execution) : portal.row_count;
    arena_reset(portal.arena);
    transaction_next_command(connection->backend);
    return result;
}
