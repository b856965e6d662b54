/* test_connection.c: execlab.h: transaction blocks, settings, statements, portals and limits. */
#include "tests/support/database.h"

#include <string.h>

static int set_up_table(void **state)
{
    set_up_database(state);
    run_sql(*state, "CREATE TABLE t (a int PRIMARY KEY); INSERT INTO t VALUES (1), (2), (3)");
    return 0;
}

static void assert_status(const Client *client, char status)
{
    assert_int_equal(execlab_transaction_status(client->connection), status);
}

static ExeclabPortal *open_portal(Client *client, const char *name, const char *sql)
{
    ExeclabStatement *statement = execlab_prepare(client->connection, "", sql, NULL, 0);
    assert_non_null(statement);
    return execlab_bind(client->connection, name, statement, NULL, 0);
}

static void assert_next_value(ExeclabPortal *portal, const char *expected)
{
    assert_int_equal(execlab_step(portal), EXECLAB_ROW);
    assert_string_equal(execlab_value(portal, 0, EXECLAB_TEXT).data, expected);
}

static void test_a_query_is_one_implicit_transaction(void **state)
{
    Client *client = *state;
    assert_sql_fails(client, "DELETE FROM t; SELECT 1 / 0", "22012");
    assert_sql_fails(client, "INSERT INTO t VALUES (4); COMMIT; DELETE FROM t; SELECT 1 / 0",
                     "22012");
    assert_string_equal(take_notices(client), "there is no transaction in progress");
    run_sql(client, "DELETE FROM t; BEGIN");
    assert_status(client, 'T');
    run_sql(client, "ROLLBACK");
    assert_rows(client, "SELECT count(*) FROM t", "4");
    assert_rows(client, " ; -- nothing", "");
}

static void test_a_failed_block_takes_only_its_end(void **state)
{
    Client *client = *state;
    assert_sql_fails(client, "BEGIN; DELETE FROM t; SAVEPOINT s", "0A000");
    assert_status(client, 'E');
    assert_sql_fails(client, "SELECT 1", "25P02");
    assert_rows(connect_client(client, NULL), "BEGIN; LOCK t NOWAIT; COMMIT", "COMMIT");
    assert_rows(client, "COMMIT", "ROLLBACK");
    assert_status(client, 'I');
    assert_rows(client, "SELECT count(*) FROM t", "3");
}

static void test_transaction_modes(void **state)
{
    Client *client = *state;
    assert_sql_fails(client, "BEGIN ISOLATION LEVEL SERIALIZABLE", "0A000");
    assert_status(client, 'I');
    run_sql(client, "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; COMMIT AND CHAIN");
    assert_rows(client, "SHOW transaction_isolation", "repeatable read");
    assert_sql_fails(client, "DELETE FROM t", "25006");
    assert_sql_fails(client, "ROLLBACK; BEGIN READ ONLY; DROP TABLE t", "25006");
    run_sql(client, "ROLLBACK; BEGIN; SELECT * FROM t");
    assert_sql_fails(client, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "25001");
}

static void test_settings_and_roles_roll_back(void **state)
{
    Client *client = *state;
    run_sql(client, "CREATE ROLE plain; SET lock_timeout = '2s'");
    run_sql(client, "BEGIN; SET lock_timeout = 5; SET SESSION AUTHORIZATION plain; ROLLBACK");
    assert_rows(client, "SELECT current_setting('lock_timeout'), session_user", "2s|postgres");
    assert_rows(client, "BEGIN; SET LOCAL ROLE plain; SHOW role", "plain");
    assert_rows(client, "COMMIT; SHOW role", "none");
    assert_sql_fails(client, "SET ROLE plain; SET execlab.preset = pg13", "42501");
    assert_rows(client, "SET search_path = a, \"B\"; SHOW search_path", "a, \"B\"");
    run_sql(client, "DISCARD ALL");
    assert_rows(client, "SHOW lock_timeout", "0");
}

static void test_prepared_statements_outlive_transactions(void **state)
{
    Client *client = *state;
    run_sql(client, "BEGIN; PREPARE p AS SELECT a FROM t WHERE a = $1; ROLLBACK");
    assert_rows(client, "EXECUTE p(1 + 1)", "2");
    assert_sql_fails(client, "EXECUTE p(1, 2)", "42601");
    assert_sql_fails(client, "PREPARE p AS SELECT 1", "42P05");
    assert_int_equal(execlab_parameter_type(execlab_find_statement(client->connection, "p"), 0),
                     23);
    assert_sql_fails(client, "DEALLOCATE p; EXECUTE p(1)", "26000");
}

static void test_portals_interleave_and_survive_ddl(void **state)
{
    Client *client = *state;
    run_sql(client, "BEGIN");
    ExeclabPortal *first = open_portal(client, "first", "SELECT a FROM t");
    ExeclabPortal *second = open_portal(client, "second", "UPDATE t SET a = a + 10 RETURNING a");
    assert_next_value(first, "1");
    assert_next_value(second, "11");
    assert_rows(client, "SELECT min(a), max(a) FROM t", "11|13");
    run_sql(client, "DROP TABLE t");
    assert_next_value(first, "2");
    assert_next_value(second, "12");
    assert_next_value(second, "13");
    assert_int_equal(execlab_step(second), EXECLAB_DONE);
    assert_string_equal(execlab_command_tag(second), "UPDATE 3");
    assert_int_equal(execlab_row_count(second), 3);

    run_sql(client, "COMMIT");
    assert_null(execlab_find_portal(client->connection, "first"));
    assert_string_equal(execlab_error(client->connection)->sqlstate, "34000");
}

static void test_work_is_committed_at_sync_and_counted_with_it(void **state)
{
    Client *client = *state;
    Client *other = connect_client(client, NULL);
    run_sql(client, "SET execlab.lock_release = table_scan");
    assert_int_equal(execlab_step(open_portal(client, "", "DELETE FROM t")), EXECLAB_DONE);
    assert_rows(other, "SELECT count(*) FROM t", "3");
    assert_int_equal(last_count(client, COUNTER_LOCK_SLOTS_SCANNED), 0);
    assert_true(execlab_sync(client->connection));
    assert_rows(other, "SELECT count(*) FROM t", "0");

    uint64_t scanned = last_count(client, COUNTER_LOCK_SLOTS_SCANNED);
    assert_true(scanned > 0);
    const char *sql = "SELECT last FROM execlab_work WHERE counter = 'lock_slots_scanned'";
    assert_int_equal(query_integer(client, "%s", sql), scanned);
}

static void test_cancel_timeout_and_terminate(void **state)
{
    Client *client = *state;
    Client *waiter = connect_client(client, NULL);
    execlab_cancel(waiter->connection);
    assert_rows(waiter, "SELECT 1", "1");

    run_sql(client, "BEGIN; LOCK t");
    start_sql(waiter, "SELECT * FROM t");
    execlab_cancel(waiter->connection);
    assert_string_equal(finish_sql(waiter), "ERROR 57014");
    assert_sql_fails(waiter, "SET statement_timeout = 20; SELECT * FROM t", "57014");

    execlab_terminate(waiter->connection);
    assert_sql_fails(waiter, "SELECT 1", "57P01");
    assert_string_equal(execlab_error(waiter->connection)->severity, "FATAL");
}

static void test_disconnecting_drops_temporary_tables(void **state)
{
    Client *client = *state;
    Client *leaver = connect_client(client, NULL);
    run_sql(leaver, "CREATE TEMP TABLE mine (a int)");
    assert_sql_fails(leaver, "BEGIN; SELECT 1 / 0", "22012");
    execlab_terminate(leaver->connection);
    disconnect_client(leaver);
    assert_rows(client, "SELECT count(*) FROM pg_class WHERE relname = 'mine'", "0");
}

/* The calls that cannot fail have no trap, so nothing below them may look at the interrupt. */
static void test_clean_up_ignores_a_pending_terminate(void **state)
{
    Client *client = *state;
    for (int is_aborted_first = 0; is_aborted_first <= 1; is_aborted_first++) {
        Client *leaver = connect_client(client, NULL);
        ExeclabConnection *connection = leaver->connection;
        run_sql(leaver, "CREATE TEMP TABLE mine (a serial PRIMARY KEY) ON COMMIT DELETE ROWS");
        run_sql(leaver,
                "BEGIN; CREATE TABLE fresh (a int PRIMARY KEY); INSERT INTO fresh VALUES (1)");
        ExeclabStatement *statement =
            execlab_prepare(connection, "s", "SELECT * FROM fresh", NULL, 0);
        assert_int_equal(execlab_step(execlab_bind(connection, "p", statement, NULL, 0)),
                         EXECLAB_ROW);

        execlab_terminate(connection);
        assert_non_null(execlab_setting(connection, "search_path"));
        if (is_aborted_first) {
            execlab_close_statement(connection, "s");
            execlab_close_portal(connection, "p");
            execlab_abort(connection);
        }
        disconnect_client(leaver);
        assert_rows(client, "SELECT to_regclass('fresh')", "NULL");
        assert_rows(client, "SELECT count(*) FROM pg_class WHERE relname = 'mine'", "0");
    }
}

static void assert_refused(ExeclabEngine *engine, const char *user, const char *setting,
                           const char *sqlstate)
{
    ExeclabReport *error = NULL;
    assert_null(execlab_connect(engine, user, (const char *[]){setting, NULL}, &error));
    assert_string_equal(error->sqlstate, sqlstate);
    execlab_free_report(error);
}

static void test_refused_connections_keep_no_place(UNUSED void **state)
{
    Client *client = open_database(NULL, (const char *[]){"max_connections=2", NULL});
    assert_refused(client->engine, "nobody here", NULL, "28000");
    assert_refused(client->engine, NULL, "nonsense=1", "42704");
    Client *second = connect_client(client, NULL);
    assert_refused(client->engine, NULL, NULL, "53300");
    disconnect_client(second);
    connect_client(client, NULL);
    close_database(client);
}

#define WITH_TABLE(test) cmocka_unit_test_setup_teardown(test, set_up_table, tear_down_database)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_TABLE(test_a_query_is_one_implicit_transaction),
        WITH_TABLE(test_a_failed_block_takes_only_its_end),
        WITH_TABLE(test_transaction_modes),
        WITH_TABLE(test_settings_and_roles_roll_back),
        WITH_TABLE(test_prepared_statements_outlive_transactions),
        WITH_TABLE(test_portals_interleave_and_survive_ddl),
        WITH_TABLE(test_work_is_committed_at_sync_and_counted_with_it),
        WITH_TABLE(test_cancel_timeout_and_terminate),
        WITH_TABLE(test_disconnecting_drops_temporary_tables),
        WITH_TABLE(test_clean_up_ignores_a_pending_terminate),
        cmocka_unit_test(test_refused_connections_keep_no_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
