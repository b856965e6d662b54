/* channel_in_process.c: an actor's calls, made through execlab.h. */
#include "bench/races/channel.h"

#include <string.h>

static const char STATEMENT_NAME[] = "explored";

typedef struct Collector {
    Arena *arena;
    Response *response;
} Collector;

static void collect_rows(void *context, ExeclabPortal *portal)
{
    const Collector *collector = context;
    Arena *arena = collector->arena;
    ExeclabStep step;
    while ((step = execlab_step(portal)) == EXECLAB_ROW) {
        const ExeclabColumn *columns;
        int column_count = execlab_describe_portal(portal, &columns);
        List *row = ARENA_NEW(arena, List);
        for (int i = 0; i < column_count; i++) {
            const char *text = execlab_value(portal, i, EXECLAB_TEXT).data;
            list_append(arena, row, text == NULL ? NULL : arena_copy_string(arena, text));
        }
        list_append(arena, &collector->response->rows, row);
    }
    if (step == EXECLAB_DONE) {
        collector->response->tag = arena_copy_string(arena, execlab_command_tag(portal));
    }
}

static void note_error(ExeclabConnection *connection, Arena *arena, Response *response)
{
    const ExeclabReport *error = execlab_error(connection);
    *response = (Response){.sqlstate = arena_copy_string(arena, error->sqlstate),
                           .message = arena_copy_string(arena, error->message)};
}

static void query(void *connection, const char *sql, Arena *arena, Response *response)
{
    if (!execlab_query(connection, sql, collect_rows, &(Collector){arena, response})) {
        note_error(connection, arena, response);
    }
}

static void prepare(void *connection, const char *sql, Arena *arena, Response *response)
{
    execlab_close_statement(connection, STATEMENT_NAME);
    if (execlab_prepare(connection, STATEMENT_NAME, sql, NULL, 0) == NULL ||
        !execlab_sync(connection)) {
        note_error(connection, arena, response);
    }
}

static void execute(void *connection, const List *parameters, Arena *arena, Response *response)
{
    ExeclabValue *values = ARENA_NEW_ARRAY(arena, ExeclabValue, parameters->count);
    for (int i = 0; i < parameters->count; i++) {
        const char *text = parameters->items[i];
        values[i] = (ExeclabValue){text, strlen(text), EXECLAB_TEXT};
    }
    ExeclabStatement *prepared = execlab_find_statement(connection, STATEMENT_NAME);
    ExeclabPortal *portal =
        prepared == NULL ? NULL : execlab_bind(connection, "", prepared, values, parameters->count);
    if (portal != NULL) {
        collect_rows(&(Collector){arena, response}, portal);
    }
    if (response->tag == NULL || !execlab_sync(connection)) {
        note_error(connection, arena, response);
    }
}

static bool is_in_transaction(void *connection)
{
    return execlab_transaction_status(connection) != 'I';
}

static void disconnect(void *connection)
{
    execlab_disconnect(connection);
}

const Channel CHANNEL_IN_PROCESS = {query, prepare, execute, is_in_transaction, disconnect};
