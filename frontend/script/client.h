/* client.h: what a script needs from a database, so that one script runs here or over libpq. */
#pragma once

#include "engine/base/list.h"
#include "frontend/execlab.h"

/* The outcome of one statement that succeeded. */
typedef struct Result {
    const char *tag; /* "UPDATE 1", or "" for an empty statement. */
    bool has_rows;
    const ExeclabColumn *columns; /* Only the name and the type are read. */
    int column_count;
    int row_count;
    List cells;         /* Text, row after row, with NULL for SQL's NULL. */
    const char *footer; /* Lines to print in place of the row count, or NULL. */
} Result;

typedef struct QueryListener {
    void *context; /* The first argument of every callback. */
    Arena *arena;  /* For results, which must last until it is reset. */
    void (*on_result)(void *context, const Result *result);
    ExeclabNoticeCallback on_report; /* Notices, and the error that ends a query. */
    ExeclabCopyCallbacks copy;
} QueryListener;

typedef struct SqlClient {
    void *connection;

    /* Runs any number of statements, as a simple query does. Returns false after an error. */
    bool (*query)(void *connection, const char *sql, const QueryListener *listener);
} SqlClient;

/* Each query borrows the connection's notice and COPY callbacks, and leaves them unset. */
SqlClient client_in_process(ExeclabConnection *connection);

/* Steps the portal to its end. Returns false if that failed. */
bool client_read_portal(Arena *arena, ExeclabPortal *portal, Result *result);

static inline const char *result_cell(const Result *result, int row, int column)
{
    return result->cells.items[row * result->column_count + column];
}
