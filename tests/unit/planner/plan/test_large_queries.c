/* test_large_queries.c: planning stays within bounds for deep and wide queries. */
#include "tests/support/database.h"

static int set_up_numbers(void **state)
{
    set_up_database(state);
    run_sql(*state,
            "CREATE TABLE t (a int PRIMARY KEY); INSERT INTO t SELECT generate_series(1, 8)");
    return 0;
}

/* Runs the query that `builder`, itself a query, writes. */
static int64_t run_built(Client *client, const char *builder)
{
    return query_integer(client, "%s", query_text(client, "%s", builder));
}

/* Doubling 40 times is doubling once, modulo 7. */
static void test_a_column_read_twice_at_each_level_is_not_copied_without_end(void **state)
{
    assert_int_equal(run_built(*state, "SELECT 'SELECT sum(a) FROM ' || "
                                       "repeat('(SELECT (a + a) % 7 AS a FROM ', 40) || 't s ' || "
                                       "repeat('WHERE a >= 0) s ', 40)"),
                     2 + 4 + 6 + 1 + 3 + 5 + 0 + 2);
    assert_int_equal(run_built(*state, "SELECT 'SELECT sum(a) FROM ' || "
                                       "repeat('(SELECT (SELECT s.a + s.a) % 7 AS a FROM ', 40) || "
                                       "'t s ' || repeat(') s ', 40)"),
                     2 + 4 + 6 + 1 + 3 + 5 + 0 + 2);
}

/* In written order, the first half of this list would be a cross product. */
static void test_a_long_comma_join_follows_its_keys(void **state)
{
    assert_int_equal(run_built(*state, "SELECT format('SELECT count(*) FROM t t0, %s WHERE %s', "
                                       "string_agg('t t' || g, ', ' ORDER BY g % 2, g), "
                                       "string_agg(format('t%s.a = t%s.a', g - 1, g), ' AND ')) "
                                       "FROM generate_series(1, 60) g"),
                     8);
}

/* Each row of x matches one of y, and that one of z, so three passes of 100 rows are enough. */
static void test_unlinked_tables_wait_for_the_one_that_links_them(void **state)
{
    Client *client = *state;
    run_sql(client, "CREATE TABLE plain (a int); CREATE INDEX ON plain (a);"
                    "CREATE TABLE parted (a int, b int) PARTITION BY LIST (b);"
                    "CREATE TABLE parted_rest PARTITION OF parted DEFAULT;"
                    "CREATE INDEX ON parted (a);"
                    "INSERT INTO plain SELECT g FROM generate_series(1, 100) g;"
                    "INSERT INTO parted SELECT g, 0 FROM generate_series(1, 100) g");
    assert_rows(client,
                "SELECT count(*) FROM plain z, plain x, parted y WHERE y.a = x.a AND z.a = y.a",
                "100");
    assert_int_equal(last_count(client, COUNTER_ROWS_SCANNED), 300);
}

static void test_more_subqueries_than_become_joins(void **state)
{
    assert_int_equal(
        run_built(*state, "SELECT 'SELECT sum(a) FROM t WHERE ' || "
                          "string_agg(format('a IN (SELECT a FROM t WHERE a <> %s)', 125 - g), "
                          "' AND ') FROM generate_series(1, 120) g"),
        1 + 2 + 3 + 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_column_read_twice_at_each_level_is_not_copied_without_end),
        cmocka_unit_test(test_a_long_comma_join_follows_its_keys),
        cmocka_unit_test(test_unlinked_tables_wait_for_the_one_that_links_them),
        cmocka_unit_test(test_more_subqueries_than_become_joins),
    };
    return cmocka_run_group_tests(tests, set_up_numbers, tear_down_database);
}
