/* test_limit.c: what grows with a statement draws on execlab.memory_limit, and is given back. */
#include "tests/support/database.h"

#include <string.h>

enum {
    MEGABYTE = 1024 * 1024
};

static void assert_refused(Client *client, const char *sql)
{
    assert_sql_fails(client, sql, SQLSTATE_OUT_OF_MEMORY);
    assert_non_null(strstr(execlab_error(client->connection)->hint, "execlab.memory_limit"));
}

static void test_each_kind_of_growth_is_refused(void **state)
{
    static const char *const STATEMENTS[] = {
        "SELECT g FROM generate_series(1, 1000000) g ORDER BY -g",
        "SELECT count(*) FROM generate_series(1, 1000000) g GROUP BY g",
        "SELECT FROM generate_series(1, 999999) a JOIN generate_series(1, 999999) b ON a = b",
        "UPDATE t SET k = k RETURNING repeat('x', 1000)",
        "SELECT count(*) FROM (SELECT FROM t FOR UPDATE) locked",
        "CREATE INDEX ON t ((repeat('x', 1000) || k::text))",
        "SELECT repeat('x', 100000000)",
        "SELECT count(pg_advisory_xact_lock(g)) FROM generate_series(1, 1000000) g",
    };
    run_sql(*state, "CREATE TABLE t (k int); INSERT INTO t SELECT generate_series(1, 30000)");
    for (int i = 0; i < ARRAY_LENGTH(STATEMENTS); i++) {
        assert_refused(*state, STATEMENTS[i]);
        assert_rows(*state, "SELECT count(*) FROM t", "30000");
    }
}

static void test_the_parser_is_refused_before_it_runs(void **state)
{
    Client *client = *state;
    assert_refused(client, query_text(client, "SELECT 'VALUES (1)' || repeat(',(1)', 10000)"));
    assert_rows(client,
                query_text(client, "SELECT 'SELECT length(''' || repeat('x', 40000) || ''')'"),
                "40000");
}

static void test_a_greedy_connection_leaves_room_for_a_modest_one(void **state)
{
    run_sql(*state, "CREATE TABLE t (k int); INSERT INTO t SELECT generate_series(1, 100)");
    Client *greedy = connect_client(*state, NULL);
    Client *modest = connect_client(*state, NULL);

    /* It takes all that it can, a little at a time, as a statement that still holds it would. */
    ErrorTrap trap;
    volatile size_t taken = 0;
    error_trap_push(greedy->backend, &trap);
    if (setjmp(trap.jump_buffer) == 0) {
        for (;; taken += 1024) {
            memory_charge(greedy->backend, 1024);
        }
    }
    assert_in_range(taken, 16 * MEGABYTE, 32 * MEGABYTE);
    assert_rows(modest, "SELECT sum(k) FROM t WHERE k < 4", "6");
    memory_refund(greedy->backend, taken);
}

static int64_t used_after(Client *client, int first, int end, const char *format)
{
    for (int i = first; i < end; i++) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
        run_sql(client, format, i, i);
#pragma GCC diagnostic pop
    }
    return client->backend->memory.used;
}

static void test_layouts_go_with_their_tables(void **state)
{
    static const char CYCLE[] = "CREATE TABLE t (c%d int PRIMARY KEY, d%d text); SELECT * FROM t;"
                                "DROP TABLE t";
    int64_t early = used_after(*state, 0, 50, CYCLE);
    assert_true(used_after(*state, 50, 250, CYCLE) <= early + 4096);

    /* What is left grows with the table, which keeps its dropped columns, and not as the square. */
    run_sql(*state, "CREATE TABLE t (k int)");
    static const char ALTER[] = "ALTER TABLE t ADD c%d int; ALTER TABLE t DROP c%d";
    assert_true(used_after(*state, 0, 200, ALTER) <= early + MEGABYTE);
}

#define TEST(name, settings)                                                                       \
    cmocka_unit_test_prestate_setup_teardown(name, set_up_database, tear_down_database, settings)

int main(void)
{
    const char *small[] = {"execlab.memory_limit=4MB", NULL};
    const char *larger[] = {"execlab.memory_limit=32MB", NULL};
    const struct CMUnitTest tests[] = {
        TEST(test_each_kind_of_growth_is_refused, small),
        TEST(test_the_parser_is_refused_before_it_runs, small),
        TEST(test_a_greedy_connection_leaves_room_for_a_modest_one, larger),
        TEST(test_layouts_go_with_their_tables, NULL),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
