/* client.c: a script's client for a connection in this process. */
#include "frontend/script/client.h"

bool client_read_portal(Arena *arena, ExeclabPortal *portal, Result *result)
{
    const ExeclabColumn *described = NULL;
    int count = execlab_describe_portal(portal, &described);
    *result = (Result){.has_rows = count >= 0, .column_count = count >= 0 ? count : 0};
    ExeclabColumn *columns = ARENA_NEW_ARRAY(arena, ExeclabColumn, result->column_count);
    for (int column = 0; column < count; column++) {
        columns[column] = described[column];
        columns[column].name = arena_copy_string(arena, described[column].name);
    }
    result->columns = columns;

    ExeclabStep step;
    while ((step = execlab_step(portal)) == EXECLAB_ROW) {
        for (int column = 0; column < result->column_count; column++) {
            const char *text = execlab_value(portal, column, EXECLAB_TEXT).data;
            list_append(arena, &result->cells, text ? arena_copy_string(arena, text) : NULL);
        }
        result->row_count++;
    }
    result->tag = arena_copy_string(arena, execlab_command_tag(portal));
    return step == EXECLAB_DONE;
}

static void collect_result(void *context, ExeclabPortal *portal)
{
    const QueryListener *listener = context;
    Result result;
    if (client_read_portal(listener->arena, portal, &result)) {
        listener->on_result(listener->context, &result);
    }
}

static bool query_in_process(void *connection, const char *sql, const QueryListener *listener)
{
    execlab_on_notice(connection, listener->on_report, listener->context);
    execlab_on_copy(connection, &listener->copy, listener->context);
    bool succeeded = execlab_query(connection, sql, collect_result, (void *)listener);
    execlab_on_notice(connection, NULL, NULL);
    execlab_on_copy(connection, NULL, NULL);
    if (!succeeded) {
        listener->on_report(listener->context, execlab_error(connection));
    }
    return succeeded;
}

SqlClient client_in_process(ExeclabConnection *connection)
{
    return (SqlClient){.connection = connection, .query = query_in_process};
}
