/* test_program.c: a compiled program gives what its tree gives, and skips what the tree skips. */
#include "tests/support/database.h"

static const char *const CONDITIONS[] = {
    "a + b > 1",
    "(a = 1 OR b = 1) IS NULL",
    "(a = 1 AND b = 1) IS NOT FALSE",
    "(a = 0 OR 2 / a = b) IS TRUE",
    "(a <> 0 AND 2 / a = b) IS NOT TRUE",
    "CASE WHEN a = 0 THEN b WHEN b = 0 THEN CASE WHEN a = 1 THEN 2 END ELSE 2 / a / b END = 2",
    "CASE a + 1 WHEN 1 THEN b WHEN 2 THEN 1 ELSE 0 END = 1",
    "coalesce(a, b, 1 / coalesce(a - a, b - b, 1)) = 1",
    "a IS DISTINCT FROM b",
    "a IN (b, 2, NULL)",
    "a <> ALL (ARRAY[b, 0])",
    "concat(a, '-', b) = '1-'",
    "a = (SELECT max(b) FROM pairs p WHERE p.a < pairs.b)",
};

static void test_programs_agree_with_trees(void **state)
{
    Client *client = *state;
    run_sql(client, "CREATE TABLE pairs (a int, b int);"
                    "INSERT INTO pairs SELECT nullif(g / 4, 3), nullif(g %% 4, 3) "
                    "FROM generate_series(0, 15) g");
    for (int i = 0; i < ARRAY_LENGTH(CONDITIONS); i++) {
        run_sql(client, "SET execlab.leaf_expressions = shared");
        const char *expected = query_text(client, "SELECT * FROM pairs WHERE %s", CONDITIONS[i]);
        assert_int_equal(last_count(client, COUNTER_EXPRESSION_NODES_COMPILED), 0);
        assert_string_not_equal(expected, "");

        run_sql(client, "SET execlab.leaf_expressions = compiled");
        assert_string_equal(query_text(client, "SELECT * FROM pairs WHERE %s", CONDITIONS[i]),
                            expected);
        assert_true(last_count(client, COUNTER_EXPRESSION_NODES_COMPILED) > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_programs_agree_with_trees)};
    return cmocka_run_group_tests(tests, set_up_database, tear_down_database);
}
