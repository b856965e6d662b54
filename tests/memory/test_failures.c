/*
 * test_failures.c: makes a statement's first allocation fail, then its second, and so on until it
 * succeeds. Each attempt must give 53200 and leave the data and the connection as they were.
 */
#include "tests/support/database.h"

#include <string.h>

static struct {
    Backend *backend;
    int countdown;
} victim;

void *__real_memory_allocate(Backend *backend, size_t size);
void *__wrap_memory_allocate(Backend *backend, size_t size);

/* A request far past the limit is refused by the product's own code. */
void *__wrap_memory_allocate(Backend *backend, size_t size)
{
    if (backend != NULL && backend == victim.backend && memory_can_refuse(backend) &&
        --victim.countdown == 0) {
        size = (size_t)1 << 60;
    }
    return __real_memory_allocate(backend, size);
}

static const char SCHEMA[] =
    "CREATE TABLE t (k int PRIMARY KEY, v text CHECK (v <> '')) PARTITION BY RANGE (k);"
    "CREATE TABLE t_low PARTITION OF t FOR VALUES FROM (0) TO (10);"
    "CREATE TABLE t_high PARTITION OF t FOR VALUES FROM (10) TO (20);"
    "CREATE TABLE child (k int REFERENCES t ON DELETE CASCADE ON UPDATE CASCADE);"
    "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (11, 'c'); INSERT INTO child VALUES (1), (2);"
    "PREPARE rows AS SELECT tableoid, k, v FROM t UNION ALL SELECT tableoid, k, '' FROM child;"
    "PREPARE tables AS SELECT relname, relfilenode FROM pg_class WHERE oid >= 16384";

static const char *const STATEMENTS[] = {
    "INSERT INTO t VALUES (3, 'd'), (12, 'e')",
    "INSERT INTO t VALUES (3, 'f') ON CONFLICT (k) DO UPDATE SET v = t.v || excluded.v",
    "UPDATE t SET k = 13 WHERE k = 1 RETURNING *",
    "DELETE FROM t WHERE k = 2",
    "SELECT v, count(*) FROM child JOIN t USING (k) GROUP BY v ORDER BY v",
    "SELECT k FROM t ORDER BY k LIMIT 1 FOR UPDATE",
    "SET execlab.preset = pg13",
    "UPDATE t SET v = 'g' WHERE k > 11",
    "RESET execlab.preset",
    "SET search_path = public",
    "PREPARE p(int) AS SELECT v FROM t WHERE k = $1",
    "EXECUTE p(3)",
    "CREATE INDEX ON t_low (v)",
    "CREATE TABLE t_top PARTITION OF t FOR VALUES FROM (20) TO (30)",
    "ALTER TABLE t DETACH PARTITION t_top",
    "DROP TABLE t_top",
    "TRUNCATE child",
    "CREATE VIEW seen AS SELECT * FROM t WHERE k > 0",
    "WITH gone AS (DELETE FROM seen WHERE k = 11 RETURNING *) INSERT INTO t SELECT * FROM gone",
    "MERGE INTO t USING (VALUES (11)) s (k) ON t.k = s.k WHEN MATCHED THEN UPDATE SET v = t.v",
    "DO $$ BEGIN UPDATE t SET v = v WHERE k = 3; END $$",
    "SELECT '{\"a\": [1]}'::jsonb -> 'a', 'abc' ~ 'b+'",
};

static const char *describe_data(Client *client)
{
    return query_text(client, "EXECUTE rows");
}

static void test_each_allocation_can_fail(void **state)
{
    Client *client = *state;
    run_sql(client, "%s", SCHEMA);
    victim.backend = client->backend;
    for (int i = 0; i < ARRAY_LENGTH(STATEMENTS); i++) {
        const char *rows = describe_data(client);
        const char *tables = query_text(client, "EXECUTE tables");
        for (int failing = 1;; failing++) {
            victim.countdown = failing;
            const char *outcome = query_outcome(client, "%s", STATEMENTS[i]);
            bool has_failed = victim.countdown <= 0;
            victim.countdown = 0;
            if (!has_failed) {
                assert_true(failing > 1);
                assert_string_equal(strncmp(outcome, "ERROR", 5) == 0 ? outcome : "", "");
                break;
            }
            if (strcmp(outcome, "ERROR 53200") != 0 || strcmp(describe_data(client), rows) != 0 ||
                strcmp(query_text(client, "EXECUTE tables"), tables) != 0) {
                fail_msg("%s gave %s when allocation %d failed", STATEMENTS[i], outcome, failing);
            }
        }
        assert_rows(client,
                    "SELECT execlab_check('t'), count(*) FROM pg_locks WHERE mode <> "
                    "'AccessShareLock'",
                    "t|0");
    }
    assert_rows(client, "SELECT * FROM t ORDER BY k", "3|df\n11|c\n12|g\n13|g");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_each_allocation_can_fail)};
    return cmocka_run_group_tests(tests, set_up_database, tear_down_database);
}
