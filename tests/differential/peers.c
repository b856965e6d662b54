/* peers.c: runs one statement on PostgreSQL or on execlab. */
#include "tests/differential/peers.h"

#include "engine/base/text_buffer.h"

#include <stdio.h>
#include <stdlib.h>

static void add_field(TextBuffer *row, int column, const char *text)
{
    text_buffer_format(row, "%s%s", column > 0 ? "|" : "", text != NULL ? text : "NULL");
}

static void add_heading(TextBuffer *heading, const char *name, uint32_t type)
{
    /* The OID of an enum is not the same in both. */
    text_buffer_format(heading, "%s:%u ", name, type < FIRST_USER_OID ? type : FIRST_USER_OID);
}

_Noreturn static void give_up(PGconn *connection)
{
    fprintf(stderr, "PostgreSQL: %s", PQerrorMessage(connection));
    exit(2);
}

static void ignore_notice(void *context UNUSED, const char *message UNUSED)
{
}

PGconn *postgres_connect(const char *database)
{
    /* Constraint exclusion is not pruning, and execlab does not do it. */
    const char *const keywords[] = {"dbname", "options", NULL};
    const char *const values[] = {database,
                                  "-c TimeZone=UTC -c constraint_exclusion=off -c jit=off "
                                  "-c enable_partition_pruning=off",
                                  NULL};
    PGconn *connection = PQconnectdbParams(keywords, values, false);
    if (PQstatus(connection) != CONNECTION_OK) {
        give_up(connection);
    }
    PQsetNoticeProcessor(connection, ignore_notice, NULL);
    return connection;
}

void postgres_require(PGconn *connection, const char *sql)
{
    PGresult *result = PQexec(connection, sql);
    if (PQresultStatus(result) != PGRES_COMMAND_OK) {
        give_up(connection);
    }
    PQclear(result);
}

Answer postgres_answer(Arena *arena, PGconn *connection, const char *sql)
{
    PGresult *result = PQexec(connection, sql);
    if (PQstatus(connection) != CONNECTION_OK) {
        give_up(connection);
    }
    Answer answer = {0};
    if (PQresultStatus(result) == PGRES_FATAL_ERROR) {
        answer.sqlstate = arena_copy_string(arena, PQresultErrorField(result, PG_DIAG_SQLSTATE));
        answer.message =
            arena_copy_string(arena, PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
    }
    TextBuffer heading = text_buffer(arena);
    for (int column = 0; column < PQnfields(result); column++) {
        add_heading(&heading, PQfname(result, column), PQftype(result, column));
    }
    text_buffer_append(&heading, PQcmdStatus(result));
    answer.heading = heading.data;
    for (int i = 0; i < PQntuples(result); i++) {
        TextBuffer row = text_buffer(arena);
        for (int column = 0; column < PQnfields(result); column++) {
            add_field(&row, column,
                      PQgetisnull(result, i, column) ? NULL : PQgetvalue(result, i, column));
        }
        list_append(arena, &answer.rows, row.data);
    }
    PQclear(result);
    return answer;
}

typedef struct Collector {
    Arena *arena;
    Answer answer;
} Collector;

static void collect(void *context, ExeclabPortal *portal)
{
    Collector *collector = context;
    const ExeclabColumn *columns;
    int column_count = execlab_describe_portal(portal, &columns);
    TextBuffer heading = text_buffer(collector->arena);
    for (int column = 0; column < column_count; column++) {
        add_heading(&heading, columns[column].name, columns[column].type);
    }
    collector->answer.rows = (List){0};
    ExeclabStep step = execlab_step(portal);
    for (; step == EXECLAB_ROW; step = execlab_step(portal)) {
        TextBuffer row = text_buffer(collector->arena);
        for (int column = 0; column < column_count; column++) {
            add_field(&row, column, execlab_value(portal, column, EXECLAB_TEXT).data);
        }
        list_append(collector->arena, &collector->answer.rows, row.data);
    }
    text_buffer_append(&heading, step == EXECLAB_DONE ? execlab_command_tag(portal) : "");
    collector->answer.heading = heading.data;
}

Answer execlab_answer(Arena *arena, ExeclabConnection *connection, const char *sql)
{
    Collector collector = {.arena = arena, .answer.heading = ""};
    if (!execlab_query(connection, sql, collect, &collector)) {
        collector.answer.sqlstate = arena_copy_string(arena, execlab_error(connection)->sqlstate);
        collector.answer.message = arena_copy_string(arena, execlab_error(connection)->message);
    }
    return collector.answer;
}
