/*
 * portal.c: opening, binding and closing portals, and where their rows come from.
 *
 * A portal is ready until its first step, then running or stored, and at last done or failed. A
 * running one pins a plan, a snapshot and relations that only its transaction's locks protect. So
 * every portal is closed when the transaction ends, and a suspended one has its rows stored before
 * DDL on the same connection, which those locks do not hold off. Closing frees nothing that the
 * client may still ask for: the state and the tag last until the portal is reused.
 */
#include "frontend/connection/portal.h"

#include "frontend/connection/block.h"

#include <utlist.h>

static ExeclabPortal *find_by_name(ExeclabConnection *connection, const char *name)
{
    ExeclabPortal *portal;
    DL_FOREACH (connection->open_portals, portal) {
        if (strncmp(portal->name, name, NAME_SIZE - 1) == 0) {
            break;
        }
    }
    return portal;
}

static ExeclabPortal *take_spare_portal(ExeclabConnection *connection)
{
    ExeclabPortal *portal = connection->spare_portals;
    if (portal != NULL) {
        LL_DELETE(connection->spare_portals, portal);
        return portal;
    }
    portal = ARENA_NEW(connection->backend->connection_arena, ExeclabPortal);
    portal->connection = connection;
    portal->arena = connection_create_arena(connection);
    portal->stored_arena = connection_create_arena(connection);
    portal->row_arena = connection_create_arena(connection);
    return portal;
}

ExeclabPortal *portal_open(ExeclabConnection *connection, const char *name,
                           ExeclabStatement *statement)
{
    ExeclabPortal *earlier = find_by_name(connection, name);
    if (earlier != NULL && *name != '\0') {
        error_raise(connection->backend, SQLSTATE_DUPLICATE_CURSOR, "cursor \"%s\" already exists",
                    name);
    }
    if (earlier != NULL) {
        portal_close(earlier);
    }

    ExeclabPortal *portal = take_spare_portal(connection);
    assert(portal->statement == NULL && portal->stored_rows.count == 0);
    portal->state = PORTAL_READY;
    portal->commits_when_done = false;
    portal->parameters = NULL;
    portal->row_count = 0;
    portal->counted_verb = NULL;
    portal->tag[0] = '\0';
    portal->name[0] = '\0';
    if (*name != '\0') {
        strncat(portal->name, name, NAME_SIZE - 1);
    }
    portal->statement = statement;
    prepared_hold(statement);
    DL_PREPEND(connection->open_portals, portal);
    return portal;
}

void portal_close(ExeclabPortal *portal)
{
    if (portal->statement == NULL) {
        return;
    }
    if (portal->state != PORTAL_DONE) {
        portal->state = PORTAL_FAILED;
        arena_reset(portal->arena);
    }
    if (portal->statement->column_count >= 0) {
        arena_reset(portal->row_arena);
        arena_reset(portal->stored_arena);
        portal->stored_rows = (List){0};
        portal->next_stored_row = 0;
    }
    portal->row = NULL;
    prepared_release(portal->statement);
    portal->statement = NULL;
    DL_DELETE(portal->connection->open_portals, portal);
    LL_PREPEND(portal->connection->spare_portals, portal);
}

void portal_close_all(ExeclabConnection *connection)
{
    while (connection->open_portals != NULL) {
        portal_close(connection->open_portals);
    }
}

const char *portal_run_close(ExeclabPortal *own, const char *name)
{
    ExeclabConnection *connection = own->connection;
    if (name != NULL && find_by_name(connection, name) == NULL) {
        error_raise(connection->backend, SQLSTATE_INVALID_CURSOR_NAME,
                    "cursor \"%s\" does not exist", name);
    }
    ExeclabPortal *portal;
    ExeclabPortal *following;
    DL_FOREACH_SAFE (connection->open_portals, portal, following) {
        if (portal != own && (name == NULL || strcmp(portal->name, name) == 0)) {
            portal_close(portal);
        }
    }
    return name == NULL ? "CLOSE CURSOR ALL" : "CLOSE CURSOR";
}

void portal_start_execution(ExeclabPortal *portal, CachedStatement *cached, const Value *parameters)
{
    static const char *const VERBS[] = {
        [STATEMENT_SELECT] = "SELECT", [STATEMENT_INSERT] = "INSERT 0",
        [STATEMENT_UPDATE] = "UPDATE", [STATEMENT_DELETE] = "DELETE",
        [STATEMENT_MERGE] = "MERGE",
    };
    assert(portal->state == PORTAL_READY);
    portal->counted_verb = VERBS[plan_cache_describe(cached)->kind];
    portal->execution = run_start(portal->connection->backend, portal->arena, cached, parameters);
    portal->state = PORTAL_RUNNING;
}

const Value *portal_next_row(ExeclabPortal *portal)
{
    if (portal->state == PORTAL_RUNNING) {
        return run_next_row(portal->execution);
    }
    if (portal->next_stored_row < portal->stored_rows.count) {
        return portal->stored_rows.items[portal->next_stored_row++];
    }
    return NULL;
}

const Value *portal_copy_row(const ExeclabPortal *portal, Arena *arena, const Value *row)
{
    int column_count = portal->statement->column_count;
    Value *copy = ARENA_NEW_ARRAY(arena, Value, column_count);
    for (int column = 0; column < column_count; column++) {
        copy[column] = value_copy(arena, row[column]);
    }
    return copy;
}

void portal_store_suspended(ExeclabConnection *connection)
{
    ExeclabPortal *portal;
    DL_FOREACH (connection->open_portals, portal) {
        if (portal->state != PORTAL_RUNNING) {
            continue;
        }
        assert(portal->row != NULL);
        portal->row = portal_copy_row(portal, portal->stored_arena, portal->row);
        for (const Value *row; (row = run_next_row(portal->execution)) != NULL;) {
            row = portal_copy_row(portal, portal->stored_arena, row);
            list_append(portal->stored_arena, &portal->stored_rows, row);
        }
        portal->row_count = run_row_count(portal->execution);
        portal->state = PORTAL_STORED;
        arena_reset(portal->arena);
    }
}

static Value read_parameter(ExeclabPortal *portal, TypeId type, const ExeclabValue *given)
{
    Backend *backend = portal->connection->backend;
    if (given->data == NULL || type == TYPE_INVALID) {
        return value_null();
    }
    if (given->format == EXECLAB_BINARY) {
        return type_read_binary(backend, portal->arena, type_plain(type), given->data,
                                given->length);
    }
    return type_read_text(backend, portal->arena, type_plain(type), given->data, given->length);
}

static ExeclabPortal *bind(ExeclabConnection *connection, const char *name,
                           ExeclabStatement *statement, const ExeclabValue *given, int count)
{
    connection_forget_cancel(connection);
    if (UNLIKELY(statement != connection->activity.repeated)) {
        activity_show_statement(connection, statement, statement->text);
    }
    activity_show_state(&connection->activity, ACTIVITY_RUNNING);
    connection_begin_statement(connection);
    if (count != statement->parameter_count) {
        error_raise(
            connection->backend, SQLSTATE_PROTOCOL_VIOLATION,
            "bind message supplies %d parameters, but prepared statement \"%s\" requires %d", count,
            statement->name, statement->parameter_count);
    }
    block_enter(connection, statement->is_block_exit);

    ExeclabPortal *portal = portal_open(connection, name, statement);
    Value *parameters = arena_allocate(portal->arena, count * sizeof(Value));
    for (int i = 0; i < count; i++) {
        parameters[i] = read_parameter(portal, statement->parameter_types[i], &given[i]);
    }
    portal->parameters = parameters;
    return portal;
}

ExeclabPortal *execlab_bind(ExeclabConnection *connection, const char *portal_name,
                            ExeclabStatement *statement, const ExeclabValue *parameters,
                            int parameter_count)
{
    ErrorTrap trap;
    error_trap_push(connection->backend, &trap);
    if (setjmp(trap.jump_buffer) != 0) {
        connection_recover(connection);
        return NULL;
    }
    ExeclabPortal *portal = bind(connection, portal_name, statement, parameters, parameter_count);
    connection_return(connection, &trap);
    return portal;
}

ExeclabPortal *execlab_find_portal(ExeclabConnection *connection, const char *name)
{
    ExeclabPortal *portal = find_by_name(connection, name);
    if (portal != NULL) {
        return portal;
    }
    ErrorTrap trap;
    error_trap_push(connection->backend, &trap);
    if (setjmp(trap.jump_buffer) == 0) {
        error_raise(connection->backend, SQLSTATE_INVALID_CURSOR_NAME,
                    "portal \"%s\" does not exist", name);
    }
    connection_recover(connection);
    return NULL;
}

void execlab_close_portal(ExeclabConnection *connection, const char *name)
{
    ExeclabPortal *portal = find_by_name(connection, name);
    if (portal != NULL) {
        portal_close(portal);
    }
}

int execlab_describe_portal(const ExeclabPortal *portal, const ExeclabColumn **columns)
{
    *columns = NULL;
    return portal->statement != NULL ? execlab_describe_statement(portal->statement, columns) : -1;
}
