/*
 * database.h: a cmocka fixture with a whole engine, for tests written in SQL.
 *
 *     cmocka_unit_test_setup_teardown(test_update, set_up_database, tear_down_database)
 *
 *     Client *client = *state;
 *     run_sql(client, "CREATE TABLE t (a int); INSERT INTO t VALUES (%d)", 7);
 *     assert_rows(client, "SELECT a, NULL FROM t", "7|NULL");
 */
#pragma once

#include "frontend/execlab.h"
#include "tests/support/testing.h"

/* One connection. Text that these functions return lasts until the database is torn down. */
typedef struct Client {
    ExeclabEngine *engine;
    ExeclabConnection *connection;
    Backend *backend; /* For calls below execlab.h. */
    struct ClientState *state;
} Client;

/* The state is the first Client. A prestate, if given, is a NULL-ended array of "name=value". */
int set_up_database(void **state);

/* Disconnects every client and closes the engine. */
int tear_down_database(void **state);

/* The same two, outside a fixture. Both arguments may be NULL, as for execlab_open. */
Client *open_database(const char *data_directory, const char *const *settings);
void close_database(Client *first);

/* One more connection to the same engine; as postgres if `user` is NULL. */
Client *connect_client(Client *first, const char *user);
void disconnect_client(Client *client);

/* These three fail the test, with the report, if the SQL fails. */
void run_sql(Client *client, const char *format, ...) PRINTF_FORMAT(2, 3);

/* The last statement's rows, as "1|a\n2|NULL", or its tag if it returns none: "UPDATE 1". */
const char *query_text(Client *client, const char *format, ...) PRINTF_FORMAT(2, 3);
int64_t query_integer(Client *client, const char *format, ...) PRINTF_FORMAT(2, 3);

/* As query_text, but a failure gives "ERROR 22012". Safe on any thread. */
const char *query_outcome(Client *client, const char *format, ...) PRINTF_FORMAT(2, 3);

/* The messages of the notices since the last call, one a line. */
const char *take_notices(Client *client);

/* What the client's last statement counted, its commit included. */
uint64_t last_count(const Client *client, Counter counter);

/* Runs the SQL on a thread, and returns once it has ended, waits for a lock or is paused. */
void start_sql(Client *client, const char *sql);

/* Waits for what start_sql began, and returns as query_outcome. */
const char *finish_sql(Client *client);

#define assert_rows(client, sql, expected)                                                         \
    assert_string_equal(query_text(client, "%s", sql), expected)

/* `sqlstate` is a literal or a SQLSTATE_ name. execlab_error has the rest of the report. */
#define assert_sql_fails(client, sql, sqlstate)                                                    \
    assert_string_equal(query_outcome(client, "%s", sql), "ERROR " sqlstate)
