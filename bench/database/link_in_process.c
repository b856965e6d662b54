/* link_in_process.c: a link that calls execlab.h directly, so that no socket hides the engine. */
#include "bench/base/tool.h"
#include "bench/database/link.h"

#include <string.h>

static bool fail(Link *link)
{
    return link_fail(link, execlab_error(link->client.connection));
}

static bool prepare(Link *link, LinkStatement *statement)
{
    ExeclabConnection *connection = link->client.connection;
    statement->prepared = execlab_prepare(connection, statement->name, statement->sql, NULL, 0);
    return (statement->prepared != NULL && execlab_sync(connection)) || fail(link);
}

static bool execute(Link *link, LinkStatement *statement, const char *const *parameters,
                    int parameter_count, Arena *arena, Result *result)
{
    ExeclabConnection *connection = link->client.connection;
    if (statement->prepared == NULL || statement->name[0] == '\0') {
        statement->prepared = execlab_prepare(connection, statement->name, statement->sql, NULL, 0);
        if (statement->prepared == NULL) {
            return fail(link);
        }
    }

    ExeclabValue values[MOST_PARAMETERS];
    for (int i = 0; i < parameter_count; i++) {
        values[i] = (ExeclabValue){parameters[i], strlen(parameters[i]), EXECLAB_TEXT};
    }
    ExeclabPortal *portal =
        execlab_bind(connection, "", statement->prepared, values, parameter_count);
    ExeclabStep step = portal == NULL ? EXECLAB_FAILED : EXECLAB_ROW;
    if (step == EXECLAB_ROW && result != NULL) {
        step = client_read_portal(arena, portal, result) ? EXECLAB_DONE : EXECLAB_FAILED;
    }
    while (step == EXECLAB_ROW) {
        step = execlab_step(portal);
    }
    if (step == EXECLAB_FAILED) {
        fail(link);
        execlab_sync(connection);
        return false;
    }
    return execlab_sync(connection) || fail(link);
}

static bool is_in_transaction(Link *link)
{
    return execlab_transaction_status(link->client.connection) != 'I';
}

static bool read_counters(Link *link, uint64_t *totals)
{
    for (int counter = 0; execlab_counter_name(counter) != NULL; counter++) {
        totals[counter] = execlab_counter_total(link->client.connection, counter);
    }
    return true;
}

static void cancel(Link *link)
{
    execlab_cancel(link->client.connection);
}

static const LinkMethods METHODS = {execute, is_in_transaction, read_counters, cancel, prepare};

static void disconnect(void *connection)
{
    execlab_disconnect(connection);
}

Link *link_open_in_process(Arena *owner, ExeclabEngine *engine)
{
    ExeclabReport *error;
    ExeclabConnection *connection = execlab_connect(engine, NULL, NULL, &error);
    if (connection == NULL) {
        tool_fail("cannot connect: %s", error->message);
    }
    Arena *arena = arena_create_child(owner);
    arena_on_reset(arena, disconnect, connection);
    Link *link = ARENA_NEW(arena, Link);
    *link = (Link){.methods = &METHODS, .client = client_in_process(connection), .arena = arena};
    link->process_id = execlab_process_id(connection);
    return link;
}
