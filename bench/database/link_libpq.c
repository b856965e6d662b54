/* link_libpq.c: a link over a socket, to PostgreSQL or to execlab's own server. */
#include "bench/base/tool.h"
#include "bench/database/link.h"
#include "engine/base/text_buffer.h"

#include <libpq-fe.h>
#include <stdlib.h>
#include <string.h>

static const char CONNECTION_FAILURE[] = "08006";

typedef struct SocketLink {
    Link link;
    PGconn *connection;
    PGcancel *canceller;
    bool is_execlab;
    const QueryListener *listener; /* During a simple query. */
} SocketLink;

static const char *field_or(const PGresult *result, int field, const char *otherwise)
{
    const char *text = PQresultErrorField(result, field);
    return text != NULL ? text : otherwise;
}

static ExeclabReport read_report(const SocketLink *link, const PGresult *result)
{
    return (ExeclabReport){
        .severity = field_or(result, PG_DIAG_SEVERITY_NONLOCALIZED, "FATAL"),
        .sqlstate = field_or(result, PG_DIAG_SQLSTATE, CONNECTION_FAILURE),
        .message = field_or(result, PG_DIAG_MESSAGE_PRIMARY, PQerrorMessage(link->connection)),
        .detail = field_or(result, PG_DIAG_MESSAGE_DETAIL, NULL),
        .hint = field_or(result, PG_DIAG_MESSAGE_HINT, NULL),
        .position = (int)strtol(field_or(result, PG_DIAG_STATEMENT_POSITION, "0"), NULL, 10),
    };
}

static void pass_on_report(void *context, const PGresult *result)
{
    const SocketLink *link = context;
    if (link->listener != NULL) {
        ExeclabReport report = read_report(link, result);
        link->listener->on_report(link->listener->context, &report);
    }
}

static Result read_result(Arena *arena, PGresult *reply)
{
    ExeclabColumn *columns = ARENA_NEW_ARRAY(arena, ExeclabColumn, PQnfields(reply));
    Result result = {
        .tag = arena_copy_string(arena, PQcmdStatus(reply)),
        .has_rows = PQresultStatus(reply) == PGRES_TUPLES_OK,
        .columns = columns,
        .column_count = PQnfields(reply),
        .row_count = PQntuples(reply),
    };
    for (int column = 0; column < result.column_count; column++) {
        columns[column].name = arena_copy_string(arena, PQfname(reply, column));
        columns[column].type = PQftype(reply, column);
    }
    for (int row = 0; row < result.row_count; row++) {
        for (int column = 0; column < result.column_count; column++) {
            const char *text = arena_copy_string(arena, PQgetvalue(reply, row, column));
            list_append(arena, &result.cells, PQgetisnull(reply, row, column) ? NULL : text);
        }
    }
    return result;
}

static void send_copy_data(PGconn *connection, const QueryListener *listener)
{
    const char *data = "there is no data to send";
    ptrdiff_t length = -1;
    while (listener->copy.read != NULL &&
           (length = listener->copy.read(listener->context, &data)) > 0) {
        PQputCopyData(connection, data, (int)length);
    }
    PQputCopyEnd(connection, length < 0 ? data : NULL);
}

static void run_copy(PGconn *connection, const PGresult *reply, const QueryListener *listener)
{
    bool is_input = PQresultStatus(reply) == PGRES_COPY_IN;
    if (listener->copy.begin != NULL) {
        listener->copy.begin(listener->context, is_input, PQnfields(reply));
    }
    if (is_input) {
        send_copy_data(connection, listener);
        return;
    }
    char *data;
    for (int length; (length = PQgetCopyData(connection, &data, 0)) > 0; PQfreemem(data)) {
        if (listener->copy.write != NULL) {
            listener->copy.write(listener->context, data, length);
        }
    }
}

static bool query(void *context, const char *sql, const QueryListener *listener)
{
    SocketLink *link = context;
    link->listener = listener;
    bool succeeded = PQsendQuery(link->connection, sql) == 1;
    if (!succeeded) {
        pass_on_report(link, NULL);
    }
    for (PGresult *reply; (reply = PQgetResult(link->connection)) != NULL; PQclear(reply)) {
        if (PQresultStatus(reply) == PGRES_FATAL_ERROR) {
            pass_on_report(link, reply);
            succeeded = false;
        } else if (PQresultStatus(reply) == PGRES_COPY_IN ||
                   PQresultStatus(reply) == PGRES_COPY_OUT) {
            run_copy(link->connection, reply, listener);
        } else {
            Result result = read_result(listener->arena, reply);
            listener->on_result(listener->context, &result);
        }
    }
    link->listener = NULL;
    return succeeded;
}

/* Frees the reply. */
static bool accept_reply(SocketLink *link, PGresult *reply, Arena *arena, Result *result)
{
    bool succeeded = PQresultStatus(reply) != PGRES_FATAL_ERROR;
    if (!succeeded) {
        ExeclabReport report = read_report(link, reply);
        link_fail(&link->link, &report);
    } else if (result != NULL) {
        *result = read_result(arena, reply);
    }
    PQclear(reply);
    return succeeded;
}

static bool prepare(Link *base, LinkStatement *statement)
{
    SocketLink *link = (SocketLink *)base;
    PGresult *reply = PQprepare(link->connection, statement->name, statement->sql, 0, NULL);
    statement->prepared = accept_reply(link, reply, NULL, NULL) ? link : NULL;
    return statement->prepared != NULL;
}

static bool execute(Link *base, LinkStatement *statement, const char *const *parameters,
                    int parameter_count, Arena *arena, Result *result)
{
    SocketLink *link = (SocketLink *)base;
    PGconn *connection = link->connection;
    if (statement->name[0] == '\0') {
        PGresult *reply = PQexecParams(connection, statement->sql, parameter_count, NULL,
                                       parameters, NULL, NULL, 0);
        return accept_reply(link, reply, arena, result);
    }
    if (statement->prepared == NULL && !prepare(base, statement)) {
        return false;
    }
    PGresult *reply =
        PQexecPrepared(connection, statement->name, parameter_count, parameters, NULL, NULL, 0);
    return accept_reply(link, reply, arena, result);
}

static bool is_in_transaction(Link *link)
{
    PGTransactionStatusType status = PQtransactionStatus(((SocketLink *)link)->connection);
    return status != PQTRANS_IDLE && status != PQTRANS_UNKNOWN;
}

static bool read_counters(Link *base, uint64_t *totals)
{
    SocketLink *link = (SocketLink *)base;
    if (!link->is_execlab) {
        return false;
    }
    PGresult *reply = PQexec(link->connection, "SELECT counter, total FROM execlab_work");
    for (int row = 0; row < PQntuples(reply); row++) {
        assert(strcmp(PQgetvalue(reply, row, 0), counter_name(row)) == 0);
        totals[row] = strtoull(PQgetvalue(reply, row, 1), NULL, 10);
    }
    return accept_reply(link, reply, NULL, NULL);
}

static void cancel(Link *link)
{
    char problem[256];
    PQcancel(((SocketLink *)link)->canceller, problem, sizeof(problem));
}

static const LinkMethods METHODS = {execute, is_in_transaction, read_counters, cancel, prepare};

static void disconnect(void *resource)
{
    SocketLink *link = resource;
    PQfreeCancel(link->canceller);
    PQfinish(link->connection);
}

Link *link_open_libpq(Arena *owner, const char *conninfo, const char *database, bool is_execlab)
{
    /* libpq expands the first dbname as a connection string, and lets the second override it. */
    const char *keywords[] = {"dbname", "dbname", "fallback_application_name", NULL};
    const char *values[] = {conninfo, database, "execlab-bench", NULL};
    PGconn *connection = PQconnectdbParams(keywords, values, true);
    Arena *arena = arena_create_child(owner);
    SocketLink *link = ARENA_NEW(arena, SocketLink);
    link->link = (Link){.methods = &METHODS, .client = {link, query}, .arena = arena};
    link->link.process_id = PQbackendPID(connection);
    link->connection = connection;
    link->is_execlab = is_execlab;
    link->canceller = PQgetCancel(connection);
    arena_on_reset(arena, disconnect, link);
    if (PQstatus(connection) != CONNECTION_OK) {
        const char *reason = PQerrorMessage(connection);
        tool_fail("cannot connect to %s: %.*s", is_execlab ? "execlab" : "PostgreSQL",
                  (int)strcspn(reason, "\n"), reason);
    }
    PQsetNoticeReceiver(connection, pass_on_report, link);
    return &link->link;
}

const char *link_socket_conninfo(Arena *arena, const char *folder)
{
    TextBuffer conninfo = text_buffer(arena);
    text_buffer_format(&conninfo,
                       "user=postgres dbname=postgres options='' hostaddr='' port=%d host='",
                       SOCKET_PORT);
    for (const char *character = folder; *character != '\0'; character++) {
        text_buffer_format(&conninfo, "%s%c", strchr("'\\", *character) != NULL ? "\\" : "",
                           *character);
    }
    text_buffer_append(&conninfo, "'");
    return conninfo.data;
}

/* A wrong separator, or in a URI a bare @ or /, spills a password into what messages quote. */
static bool holds_stray_password(const PQconninfoOption *option, bool is_uri)
{
    if (strstr(option->keyword, "password") != NULL) {
        return false;
    }
    bool is_quoted = strcmp(option->keyword, "host") == 0 || strcmp(option->keyword, "port") == 0 ||
                     strcmp(option->keyword, "dbname") == 0;
    return strcasestr(option->val, "password=") != NULL ||
           (is_uri && is_quoted && strchr(option->val, '@') != NULL);
}

bool link_is_conninfo(const char *conninfo)
{
    const char *scheme_end = strstr(conninfo, "://");
    if (scheme_end == NULL && strchr(conninfo, '=') == NULL) {
        return true; /* The name of a database. */
    }
    PQconninfoOption *options = PQconninfoParse(conninfo, NULL);
    bool is_sound = options != NULL;
    for (const PQconninfoOption *option = options; is_sound && option->keyword != NULL; option++) {
        is_sound = option->val == NULL || !holds_stray_password(option, scheme_end != NULL);
    }
    PQconninfoFree(options);
    return is_sound;
}
