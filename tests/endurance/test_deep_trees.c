/* test_deep_trees.c: work on a chain of partitions grows gently with its depth. */
#include "tests/support/database.h"

static void create_chain(Client *client, const char *name, int depth)
{
    run_sql(client, "CREATE TABLE %s0 (k int PRIMARY KEY) PARTITION BY RANGE (k)", name);
    for (int i = 1; i <= depth; i++) {
        run_sql(client, "CREATE TABLE %s%d PARTITION OF %s%d DEFAULT %s", name, i, name, i - 1,
                i < depth ? "PARTITION BY RANGE (k)" : "");
    }
}

static uint64_t rows_read_by_cascade(Client *client, const char *name, int depth)
{
    create_chain(client, name, depth);
    run_sql(client, "CREATE TABLE %s_user (k int REFERENCES %s0)", name, name);
    run_sql(client, "INSERT INTO %s0 VALUES (1); INSERT INTO %s_user VALUES (1)", name, name);
    run_sql(client, "TRUNCATE %s0 CASCADE", name);
    uint64_t rows_read = last_count(client, COUNTER_CONSTRAINT_ROWS_READ);
    assert_int_equal(query_integer(client, "SELECT count(*) FROM %s_user", name), 0);
    return rows_read;
}

static void test_cascade_reads_keys_in_proportion_to_depth(void **state)
{
    uint64_t shallow = rows_read_by_cascade(*state, "a", 15);
    assert_in_range(rows_read_by_cascade(*state, "b", 30), shallow, 2 * shallow + 10);
}

static void test_levels_count_from_the_argument(void **state)
{
    create_chain(*state, "a", 4);
    assert_rows(*state, "SELECT * FROM pg_partition_tree('a2')", "a2|a1|f|0\na3|a2|f|1\na4|a3|t|2");
}

static void test_checking_a_missing_table_is_no_internal_error(void **state)
{
    assert_sql_fails(*state, "SELECT execlab_check(999999)", SQLSTATE_UNDEFINED_TABLE);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up_database, tear_down_database)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_cascade_reads_keys_in_proportion_to_depth),
        TEST(test_levels_count_from_the_argument),
        TEST(test_checking_a_missing_table_is_no_internal_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
