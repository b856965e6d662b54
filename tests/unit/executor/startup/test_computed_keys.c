/* test_computed_keys.c: expressions in keys save the same work as columns do. */
#include "tests/support/database.h"

enum {
    ROWS_IN_LEAF = 10
};

/* A hundred leaves. The first has its columns in another order. */
static int set_up_readings(void **state)
{
    set_up_database(state);
    Client *client = *state;
    run_sql(client, "CREATE TABLE readings (id int, tag text, is_new boolean)"
                    " PARTITION BY LIST ((id / 10));"
                    "CREATE TABLE readings_0 (is_new boolean, tag text, id int);"
                    "ALTER TABLE readings ATTACH PARTITION readings_0 FOR VALUES IN (0)");
    for (int i = 1; i < 100; i++) {
        run_sql(client, "CREATE TABLE readings_%d PARTITION OF readings FOR VALUES IN (%d)", i, i);
    }
    run_sql(client, "INSERT INTO readings SELECT g, 'T' || g, g %% 100 = 0"
                    " FROM generate_series(0, 999) g;"
                    "CREATE TABLE wanted AS SELECT 7 AS tens;"
                    "SET plan_cache_mode = force_generic_plan");
    return 0;
}

static void assert_reads(Client *client, const char *sql, const char *answer, uint64_t most_rows)
{
    assert_rows(client, sql, answer);
    assert_in_range(last_count(client, COUNTER_ROWS_SCANNED), 1, most_rows);
}

static void test_an_expression_prunes_at_every_moment(void **state)
{
    Client *client = *state;
    run_sql(client, "PREPARE p(int) AS SELECT sum(id) FROM readings WHERE id / 10 = $1");
    static const char *const QUERIES[] = {
        "SELECT sum(id) FROM readings WHERE id / 10 = 7",
        "EXECUTE p(7)",
        "SELECT sum(id) FROM readings WHERE id / 10 = (SELECT tens FROM wanted)",
        "SELECT sum(id) FROM readings WHERE id / 10 IN (SELECT tens FROM wanted LIMIT 2)",
        "SELECT sum(id) FROM wanted JOIN readings ON id / 10 = tens",
    };
    for (int i = 0; i < ARRAY_LENGTH(QUERIES); i++) {
        assert_reads(client, QUERIES[i], "745", ROWS_IN_LEAF + 2);
    }
}

static void test_scans_use_expression_and_partial_indexes(void **state)
{
    Client *client = *state;
    run_sql(client,
            "CREATE INDEX ON readings (lower(tag)); CREATE INDEX ON readings (id) WHERE is_new");
    assert_reads(client, "SELECT id FROM readings WHERE lower(tag) = 't3'", "3", 1);
    assert_reads(client, "SELECT count(*) FROM readings WHERE is_new = true", "10", 10);
    assert_rows(client, "SELECT count(*) FROM readings WHERE id < 200", "200");
    run_sql(client, "UPDATE readings SET is_new = NOT is_new, tag = tag || 'x' WHERE id < 105");
    assert_rows(client, "SELECT count(*) FROM readings WHERE is_new", "111");
    assert_rows(client, "SELECT * FROM execlab_check('readings')", "t");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_expression_prunes_at_every_moment),
        cmocka_unit_test(test_scans_use_expression_and_partial_indexes),
    };
    return cmocka_run_group_tests(tests, set_up_readings, tear_down_database);
}
