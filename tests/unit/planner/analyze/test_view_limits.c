/* test_view_limits.c: views and WITH queries that grow too deep or too large are refused. */
#include "planner/analyze/view_expansion.h"
#include "tests/support/database.h"

static void test_views_nest_up_to_the_limit(void **state)
{
    run_sql(*state, "CREATE TABLE deep_0 (a int)");
    for (int i = 1; i <= VIEW_MAX_DEPTH; i++) {
        run_sql(*state, "CREATE VIEW deep_%d AS TABLE deep_%d", i, i - 1);
    }
    run_sql(*state, "INSERT INTO deep_%d VALUES (7)", VIEW_MAX_DEPTH);
    assert_int_equal(query_integer(*state, "TABLE deep_%d", VIEW_MAX_DEPTH), 7);
    assert_string_equal(
        query_outcome(*state, "CREATE VIEW deeper AS TABLE deep_%d", VIEW_MAX_DEPTH),
        "ERROR 54001");

    /* Replacing the lowest one deepens all those above it. */
    run_sql(*state,
            "CREATE VIEW below AS TABLE deep_0; CREATE OR REPLACE VIEW deep_1 AS TABLE below");
    assert_string_equal(query_outcome(*state, "TABLE deep_%d", VIEW_MAX_DEPTH), "ERROR 54001");
}

static void test_a_column_that_doubles_with_each_view_is_not_written_through(void **state)
{
    run_sql(*state, "CREATE TABLE twice_0 (a int, b bigint); INSERT INTO twice_0 VALUES (1, 1)");
    for (int i = 1; i <= 40; i++) {
        run_sql(*state, "CREATE VIEW twice_%d AS SELECT a, b + b AS b FROM twice_%d", i, i - 1);
    }
    assert_int_equal(query_integer(*state, "SELECT b FROM twice_40"), INT64_C(1) << 40);
    assert_string_equal(query_outcome(*state, "DELETE FROM twice_40 WHERE b = 0"), "ERROR 54001");
}

static void test_with_queries_that_double_run_out_of_slots(void **state)
{
    Arena *arena = arena_create(NULL);
    const char *sql = "WITH w0 AS (SELECT 1)";
    for (int i = 1; i <= 40; i++) {
        sql = arena_format(arena, "%s, w%d AS NOT MATERIALIZED (SELECT FROM w%d a, w%d b)", sql, i,
                           i - 1, i - 1);
    }
    assert_string_equal(query_outcome(*state, "%s TABLE w40", sql), "ERROR 54000");
    arena_destroy(arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_views_nest_up_to_the_limit),
        cmocka_unit_test(test_a_column_that_doubles_with_each_view_is_not_written_through),
        cmocka_unit_test(test_with_queries_that_double_run_out_of_slots),
    };
    return cmocka_run_group_tests(tests, set_up_database, tear_down_database);
}
