/* stepping.c: runs portals a row at a time, and whole queries. In PostgreSQL: exec_simple_query. */
#include "engine/transaction/transaction.h"
#include "frontend/connection/block.h"
#include "frontend/connection/dispatch.h"

#include <inttypes.h>
#include <stdio.h>

/* By its first row a statement has done all of its writing, which the next one must see. */
static const Value *first_row(ExeclabPortal *portal)
{
    ExeclabConnection *connection = portal->connection;
    ExeclabStatement *statement = portal->statement;
    connection->sql = statement->parsed.sql;
    if (statement->is_plannable) {
        portal_start_execution(portal, statement->cached, portal->parameters);
    } else {
        phase_enter(connection->backend, PHASE_RUN);
        dispatch_utility(portal);
    }

    const Value *row = portal_next_row(portal);
    if (connection->backend->transaction->is_open) {
        transaction_next_command(connection->backend);
    }
    return row;
}

static void finish(ExeclabPortal *portal)
{
    phase_enter(portal->connection->backend, PHASE_END);
    if (portal->state == PORTAL_RUNNING) {
        portal->row_count = run_row_count(portal->execution);
    }
    arena_reset(portal->arena);
    connection_end_statement(portal->connection);
    if (portal->commits_when_done) {
        block_commit_implicit(portal->connection);
    }
    portal->state = PORTAL_DONE;
}

ExeclabStep execlab_step(ExeclabPortal *portal)
{
    if (portal->state == PORTAL_DONE || portal->state == PORTAL_FAILED) {
        return portal->state == PORTAL_DONE ? EXECLAB_DONE : EXECLAB_FAILED;
    }

    ExeclabConnection *connection = portal->connection;
    ErrorTrap trap;
    error_trap_push(connection->backend, &trap);
    if (setjmp(trap.jump_buffer) != 0) {
        connection_recover(connection);
        return EXECLAB_FAILED;
    }
    connection_begin_statement(connection);
    if (portal->state == PORTAL_READY) {
        portal->row = first_row(portal);
    } else {
        arena_reset(portal->row_arena);
        portal->row = portal_next_row(portal);
    }
    if (portal->row == NULL) {
        finish(portal);
    }
    connection_return(connection, &trap);
    return portal->row != NULL ? EXECLAB_ROW : EXECLAB_DONE;
}

ExeclabValue execlab_value(ExeclabPortal *portal, int column, ExeclabFormat format)
{
    if (portal->row == NULL || column < 0 || column >= portal->statement->column_count ||
        portal->row[column].is_null) {
        return (ExeclabValue){.format = format};
    }

    ErrorTrap trap;
    error_trap_push(portal->connection->backend, &trap);
    if (setjmp(trap.jump_buffer) != 0) {
        connection_recover(portal->connection);
        return (ExeclabValue){.format = format};
    }
    TypeId type = portal->statement->columns[column].type;
    TextBuffer output = text_buffer(portal->row_arena);
    if (format == EXECLAB_BINARY) {
        type_write_binary(portal->connection->backend, type, portal->row[column], &output);
    } else {
        type_write_text(portal->connection->backend, type, portal->row[column], &output);
    }
    connection_return(portal->connection, &trap);
    return (ExeclabValue){.data = output.data, .length = output.length, .format = format};
}

bool execlab_has_failed(const ExeclabPortal *portal)
{
    return portal->state == PORTAL_FAILED;
}

const char *execlab_command_tag(ExeclabPortal *portal)
{
    if (portal->counted_verb != NULL) {
        snprintf(portal->tag, sizeof portal->tag, "%s %" PRIu64, portal->counted_verb,
                 portal->row_count);
    }
    return portal->tag;
}

uint64_t execlab_row_count(const ExeclabPortal *portal)
{
    return portal->row_count;
}

/* Text without a statement counts as one empty statement. An empty list means failure. */
static List parse_query(ExeclabConnection *connection, const char *sql)
{
    static const ParsedStatement empty = {0};
    ErrorTrap trap;
    error_trap_push(connection->backend, &trap);
    if (setjmp(trap.jump_buffer) != 0) {
        connection_recover(connection);
        return (List){0};
    }
    connection_forget_cancel(connection);
    activity_show_text(connection, sql);
    connection_end_statement(connection);
    connection_begin_statement(connection);
    connection->sql = sql;
    phase_enter(connection->backend, PHASE_PARSE);
    List statements = parse_sql(connection->backend, connection->query_arena, sql);
    if (statements.count == 0) {
        list_append(connection->query_arena, &statements, &empty);
    }
    connection_return(connection, &trap);
    return statements;
}

static ExeclabPortal *open_statement(ExeclabConnection *connection, const ParsedStatement *parsed)
{
    ErrorTrap trap;
    error_trap_push(connection->backend, &trap);
    if (setjmp(trap.jump_buffer) != 0) {
        connection_recover(connection);
        return NULL;
    }
    connection_begin_statement(connection);
    connection->sql = parsed->sql;
    phase_enter(connection->backend, PHASE_PARSE);
    ExeclabStatement *statement = prepared_create(connection, parsed, &(DeclaredParameters){0});
    ExeclabPortal *portal = portal_open(connection, "", statement);
    connection_return(connection, &trap);
    return portal;
}

bool execlab_query(ExeclabConnection *connection, const char *sql, ExeclabQueryCallback callback,
                   void *context)
{
    List statements = parse_query(connection, sql);
    connection->is_implicit_block = statements.count > 1;
    bool succeeded = statements.count > 0;
    for (int i = 0; succeeded && i < statements.count; i++) {
        ExeclabPortal *portal = open_statement(connection, statements.items[i]);
        if (portal == NULL) {
            succeeded = false;
            break;
        }
        portal->commits_when_done = i == statements.count - 1;
        if (callback != NULL) {
            callback(context, portal);
        }
        while (execlab_step(portal) == EXECLAB_ROW) {
        }
        succeeded = portal->state == PORTAL_DONE;
        portal_close(portal);
    }
    connection->is_implicit_block = false;
    arena_reset(connection->query_arena);
    connection_go_idle(connection);
    return succeeded;
}
