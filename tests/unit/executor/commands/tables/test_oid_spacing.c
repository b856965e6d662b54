/* test_oid_spacing.c: leaves' OIDs, and so their fast-path locks. The figures are PostgreSQL 18's.
 */
#include "tests/support/database.h"

static void create_leaves(Client *client, const char *columns, int count)
{
    run_sql(client, "DROP TABLE IF EXISTS t; CREATE TABLE t (%s) PARTITION BY LIST (k)", columns);
    for (int i = 0; i < count; i++) {
        run_sql(client, "CREATE TABLE t%d PARTITION OF t FOR VALUES IN (%d)", i, i);
    }
}

static int64_t spacing(Client *client, const char *columns)
{
    create_leaves(client, columns, 2);
    return query_integer(client, "SELECT 't1'::regclass::oid::int - 't0'::regclass::oid::int");
}

static void test_leaves_are_as_far_apart_as_in_postgres(void **state)
{
    assert_int_equal(spacing(*state, "k int PRIMARY KEY, filler char(84)"), 6);
    assert_int_equal(spacing(*state, "k int NOT NULL, b int DEFAULT 3 CHECK (b > 0), c text"), 8);
    assert_int_equal(spacing(*state, "k int, n numeric"), 5);
    assert_int_equal(spacing(*state, "k int, n numeric(10, 2), v varchar(400)"), 3);
}

static void test_pg18_has_the_share_of_fast_path_locks_of_postgres(void **state)
{
    Client *client = *state;
    create_leaves(client, "k int PRIMARY KEY, v int", 100);
    run_sql(client, "SET execlab.preset = pg18; SET plan_cache_mode = force_generic_plan");
    run_sql(client, "PREPARE p(int) AS UPDATE t SET v = 1 WHERE k = $1; EXECUTE p(1)");
    run_sql(client, "BEGIN; EXECUTE p(1)");

    /* The leaves reach two groups of 16. The parent takes one of those slots, or another. */
    assert_in_range(query_integer(client, "SELECT count(*) FROM pg_locks, pg_class c "
                                          "WHERE relation = c.oid AND relkind = 'r' "
                                          "AND relname LIKE 't%%' AND fastpath"),
                    31, 32);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_leaves_are_as_far_apart_as_in_postgres,
                                        set_up_database, tear_down_database),
        cmocka_unit_test_setup_teardown(test_pg18_has_the_share_of_fast_path_locks_of_postgres,
                                        set_up_database, tear_down_database),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
