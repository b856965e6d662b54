/* channel_to_server.c: an actor's calls, made through libpq. */
#include "bench/races/channel.h"

#include <libpq-fe.h>
#include <string.h>

static const char STATEMENT_NAME[] = "explored";
static const char CONNECTION_FAILURE[] = "08006";

static const char *describe_connection_error(Arena *arena, const PGconn *connection)
{
    const char *message = PQerrorMessage(connection);
    return arena_copy_substring(arena, message, strcspn(message, "\n"));
}

static void note_error(PGconn *connection, const PGresult *reply, Arena *arena, Response *response)
{
    const char *sqlstate = PQresultErrorField(reply, PG_DIAG_SQLSTATE);
    *response = (Response){.sqlstate = CONNECTION_FAILURE,
                           .message = describe_connection_error(arena, connection)};
    if (sqlstate != NULL) {
        response->sqlstate = arena_copy_string(arena, sqlstate);
        response->message =
            arena_copy_string(arena, PQresultErrorField(reply, PG_DIAG_MESSAGE_PRIMARY));
    }
}

static void collect_rows(PGresult *reply, Arena *arena, Response *response)
{
    response->tag = arena_copy_string(arena, PQcmdStatus(reply));
    for (int number = 0; number < PQntuples(reply); number++) {
        List *row = ARENA_NEW(arena, List);
        for (int column = 0; column < PQnfields(reply); column++) {
            const char *text = arena_copy_string(arena, PQgetvalue(reply, number, column));
            list_append(arena, row, PQgetisnull(reply, number, column) ? NULL : text);
        }
        list_append(arena, &response->rows, row);
    }
}

static void collect(PGconn *connection, bool is_sent, Arena *arena, Response *response)
{
    if (!is_sent) {
        note_error(connection, NULL, arena, response);
    }
    for (PGresult *reply; (reply = PQgetResult(connection)) != NULL; PQclear(reply)) {
        char *line;
        switch (PQresultStatus(reply)) {
        case PGRES_FATAL_ERROR:
            note_error(connection, reply, arena, response);
            break;
        case PGRES_COPY_IN:
            PQputCopyEnd(connection, "a scenario has no data to send");
            break;
        case PGRES_COPY_OUT:
            while (PQgetCopyData(connection, &line, false) > 0) {
                PQfreemem(line);
            }
            break;
        default:
            collect_rows(reply, arena, response);
        }
    }
}

static void query(void *connection, const char *sql, Arena *arena, Response *response)
{
    collect(connection, PQsendQuery(connection, sql), arena, response);
}

static void prepare(void *connection, const char *sql, Arena *arena, Response *response)
{
    PQclear(PQexec(connection, "DEALLOCATE ALL"));
    collect(connection, PQsendPrepare(connection, STATEMENT_NAME, sql, 0, NULL), arena, response);
}

static void execute(void *connection, const List *parameters, Arena *arena, Response *response)
{
    bool is_sent = PQsendQueryPrepared(connection, STATEMENT_NAME, parameters->count,
                                       (const char *const *)parameters->items, NULL, NULL, 0);
    collect(connection, is_sent, arena, response);
}

static bool is_in_transaction(void *connection)
{
    PGTransactionStatusType status = PQtransactionStatus(connection);
    return status == PQTRANS_INTRANS || status == PQTRANS_INERROR;
}

static void disconnect(void *connection)
{
    PQfinish(connection);
}

static void ignore_notice(void *context UNUSED, const char *message UNUSED)
{
}

void *channel_connect_to_server(Arena *arena, const char *conninfo, const char **problem)
{
    const char *keywords[] = {"dbname", "fallback_application_name", NULL};
    const char *values[] = {conninfo, "execlab-bench races", NULL};

    /* libpq's complaint about a malformed string quotes part of it, which may be a password. */
    PQconninfoOption *parsed = PQconninfoParse(conninfo, NULL);
    PQconninfoFree(parsed);
    if (parsed == NULL && strpbrk(conninfo, "=:") != NULL) {
        *problem = "the connection string is malformed";
        return NULL;
    }
    PGconn *connection = PQconnectdbParams(keywords, values, true);
    if (PQstatus(connection) != CONNECTION_OK) {
        *problem = describe_connection_error(arena, connection);
        PQfinish(connection);
        return NULL;
    }
    PQsetNoticeProcessor(connection, ignore_notice, NULL);
    return connection;
}

const Channel CHANNEL_TO_SERVER = {query, prepare, execute, is_in_transaction, disconnect};
