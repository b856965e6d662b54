/* test_definitions.c: the locks that DDL takes, the work that it does, and DDL beside other DDL. */
#include "tests/support/database.h"

#include <string.h>

static const char SCHEMA[] = "CREATE TABLE p (k int PRIMARY KEY, v int) PARTITION BY LIST (k);"
                             "CREATE TABLE leaf PARTITION OF p FOR VALUES IN (1);"
                             "CREATE TABLE rest PARTITION OF p DEFAULT;"
                             "CREATE INDEX own ON leaf (v);"
                             "CREATE TABLE spare (v int, k int NOT NULL);"
                             "CREATE TABLE other (k int PRIMARY KEY);"
                             "CREATE SEQUENCE s; CREATE SCHEMA annex; CREATE ROLE clerk;"
                             "INSERT INTO p VALUES (1, 1), (5, 1); INSERT INTO other VALUES (1)";

static const char *strongest_lock(Client *client, const char *table)
{
    static const char *const MODES[][2] = {
        {"AccessExclusiveLock", "AE"},       {"ShareRowExclusiveLock", "SRE"}, {"ShareLock", "S"},
        {"ShareUpdateExclusiveLock", "SUE"}, {"AccessShareLock", "AS"},
    };
    for (int i = 0; i < ARRAY_LENGTH(MODES); i++) {
        if (query_integer(client,
                          "SELECT count(*) FROM pg_locks WHERE relation = '%s'::regclass "
                          "AND mode = '%s'",
                          table, MODES[i][0]) > 0) {
            return MODES[i][1];
        }
    }
    return "none";
}

/* As measured on PostgreSQL 18. */
static void test_lock_modes(void **state)
{
    static const char *const TABLES[] = {"p", "leaf", "rest", "spare"};
    static const char *const CASES[][5] = {
        {"ALTER TABLE p ATTACH PARTITION spare FOR VALUES IN (2)", "SUE", "none", "AE", "AE"},
        {"ALTER TABLE p DETACH PARTITION leaf", "AE", "AE", "AE", "none"},
        {"CREATE TABLE more PARTITION OF p FOR VALUES IN (2)", "AE", "none", "AE", "none"},
        {"DROP TABLE leaf", "AE", "AE", "AE", "none"},
        {"CREATE INDEX ON leaf (v)", "none", "S", "none", "none"},
        {"DROP INDEX own", "none", "AE", "none", "none"},
        {"CREATE INDEX ON p (v)", "S", "S", "S", "none"},
        {"TRUNCATE leaf", "none", "AE", "none", "none"},
        {"TRUNCATE p", "AE", "AE", "AE", "none"},
        {"GRANT SELECT ON p TO clerk", "AS", "none", "none", "none"},
        {"ALTER TABLE leaf ADD CHECK (v > 0)", "none", "AE", "none", "none"},
        {"ALTER TABLE leaf ADD UNIQUE (v)", "none", "AE", "none", "none"},
        {"ALTER TABLE p ADD CHECK (v > 0)", "AE", "AE", "AE", "none"},
        {"ALTER TABLE spare ADD FOREIGN KEY (k) REFERENCES p", "SRE", "SRE", "SRE", "SRE"},
        {"LOCK p IN SHARE MODE", "S", "S", "S", "none"},
    };
    Client *client = *state;
    Client *observer = connect_client(client, NULL);
    run_sql(client, "%s", SCHEMA);
    for (int i = 0; i < ARRAY_LENGTH(CASES); i++) {
        run_sql(client, "BEGIN; %s", CASES[i][0]);
        for (int j = 0; j < ARRAY_LENGTH(TABLES); j++) {
            const char *mode = strongest_lock(observer, TABLES[j]);
            if (strcmp(mode, CASES[i][j + 1]) != 0) {
                fail_msg("%s locks %s in mode %s", CASES[i][0], TABLES[j], mode);
            }
        }
        run_sql(client, "ROLLBACK");
    }
}

/* The second statement waits for the first to commit, and must then act as if it came later. */
static void test_waiting_commands_look_again(void **state)
{
    static const char *const CASES[][3] = {
        {"DROP TABLE leaf", "DROP TABLE leaf", "ERROR 42P01"},
        {"DROP TABLE leaf", "TRUNCATE p", "TRUNCATE TABLE"},
        {"DROP TABLE leaf", "DROP INDEX own", "ERROR 42704"},
        {"DROP TABLE p", "DROP TABLE IF EXISTS leaf", "DROP TABLE"},
        {"DROP TABLE other", "ALTER TABLE p ADD FOREIGN KEY (v) REFERENCES other", "ERROR 42P01"},
        {"ALTER TABLE p ADD FOREIGN KEY (v) REFERENCES other", "DROP TABLE other", "ERROR 2BP01"},
        {"ALTER TABLE p DETACH PARTITION leaf", "DROP TABLE leaf", "DROP TABLE"},
        {"ALTER TABLE p DETACH PARTITION leaf", "ALTER TABLE leaf ADD w int", "ALTER TABLE"},
        {"ALTER TABLE p ATTACH PARTITION spare FOR VALUES IN (2)",
         "CREATE TABLE more PARTITION OF p FOR VALUES IN (2)", "ERROR 42P17"},
        {"ALTER TABLE p ATTACH PARTITION spare FOR VALUES IN (2)", "DROP TABLE spare",
         "DROP TABLE"},
        {"CREATE INDEX ON p (v)", "DROP INDEX own", "ERROR 2BP01"},
        {"ALTER TABLE other RENAME TO another", "TRUNCATE other", "ERROR 42P01"},
        {"INSERT INTO other VALUES (-1)", "ALTER TABLE other ADD CHECK (k > 0)", "ERROR 23514"},
        {"DROP SEQUENCE s", "ALTER TABLE spare ALTER v SET DEFAULT nextval('s')", "ERROR 42P01"},
        {"ALTER TABLE spare ALTER v SET DEFAULT nextval('s')", "DROP SEQUENCE s", "ERROR 2BP01"},
        {"DROP SCHEMA annex", "CREATE TABLE annex.t ()", "ERROR 3F000"},
        {"CREATE TABLE annex.t ()", "DROP SCHEMA annex", "ERROR 2BP01"},
        {"DROP ROLE clerk", "GRANT SELECT ON p TO clerk", "ERROR 42704"},
        {"GRANT SELECT ON p TO clerk", "DROP ROLE clerk", "ERROR 2BP01"},
        {"GRANT SELECT ON p TO clerk", "GRANT UPDATE ON p TO clerk", "GRANT"},
    };
    Client *first = *state;
    Client *second = connect_client(first, NULL);
    for (int i = 0; i < ARRAY_LENGTH(CASES); i++) {
        run_sql(first, "%s", SCHEMA);
        run_sql(first, "BEGIN; %s", CASES[i][0]);
        start_sql(second, CASES[i][1]);
        run_sql(first, "COMMIT");
        const char *outcome = finish_sql(second);
        if (strcmp(outcome, CASES[i][2]) != 0) {
            fail_msg("after %s, %s gives %s", CASES[i][0], CASES[i][1], outcome);
        }
        run_sql(first, "DROP SCHEMA IF EXISTS public, annex CASCADE; DROP ROLE IF EXISTS clerk;"
                       "CREATE SCHEMA public");
    }
}

static void add_partitions(Client *client, int first, int last)
{
    for (int i = first; i <= last; i++) {
        run_sql(client, "CREATE TABLE p%d PARTITION OF p FOR VALUES IN (%d)", i, i);
    }
}

static void test_new_partition_ignores_its_siblings(void **state)
{
    static const Counter COUNTERS[] = {COUNTER_LOCKS_ACQUIRED, COUNTER_RELATIONS_OPENED,
                                       COUNTER_INVALIDATIONS_SENT};
    Client *client = *state;
    run_sql(client, "%s; ALTER TABLE spare ADD FOREIGN KEY (k) REFERENCES p", SCHEMA);
    add_partitions(client, 10, 20);
    uint64_t among_few[ARRAY_LENGTH(COUNTERS)];
    for (int i = 0; i < ARRAY_LENGTH(COUNTERS); i++) {
        among_few[i] = last_count(client, COUNTERS[i]);
    }
    add_partitions(client, 21, 200);
    for (int i = 0; i < ARRAY_LENGTH(COUNTERS); i++) {
        assert_int_equal(last_count(client, COUNTERS[i]), among_few[i]);
    }
    /* Numbering the key's copies leaves no gap, though it no longer tries each number. */
    assert_rows(client,
                "SELECT confrelid::regclass FROM pg_constraint "
                "WHERE conname = 'spare_k_fkey_193'",
                "p200");
}

static void test_drop_leaves_no_row_behind(void **state)
{
    static const char COUNT[] =
        "SELECT (SELECT count(*) FROM pg_class), (SELECT count(*) FROM pg_attribute),"
        "(SELECT count(*) FROM pg_index), (SELECT count(*) FROM pg_inherits),"
        "(SELECT count(*) FROM pg_partitioned_table), (SELECT count(*) FROM pg_constraint),"
        "(SELECT count(*) FROM pg_trigger), (SELECT count(*) FROM pg_sequence),"
        "(SELECT count(*) FROM pg_depend), (SELECT count(*) FROM pg_namespace),"
        "(SELECT count(*) FROM pg_grant), (SELECT count(*) FROM pg_description)";
    Client *client = *state;
    const char *before = query_text(client, "%s", COUNT);

    Client *visitor = connect_client(client, NULL);
    run_sql(visitor, "CREATE TEMP TABLE t (id serial PRIMARY KEY)");
    disconnect_client(visitor);

    run_sql(client, "%s", SCHEMA);
    run_sql(client, "ALTER TABLE p ADD n serial, ADD FOREIGN KEY (v) REFERENCES p;"
                    "CREATE TRIGGER quiet BEFORE UPDATE ON p FOR EACH ROW "
                    "EXECUTE FUNCTION suppress_redundant_updates_trigger();"
                    "COMMENT ON TRIGGER quiet ON leaf IS 'x'; COMMENT ON COLUMN p.v IS 'x';"
                    "COMMENT ON CONSTRAINT p_pkey ON p IS 'x'; COMMENT ON SCHEMA annex IS 'x';"
                    "GRANT SELECT (v), INSERT ON p TO clerk; GRANT ALL ON SCHEMA annex TO clerk;"
                    "DROP TABLE p, spare, other; DROP SEQUENCE s; DROP SCHEMA annex");
    assert_rows(client, COUNT, before);
}

static void test_temporary_tables_are_private(void **state)
{
    Client *client = *state;
    Client *other = connect_client(client, NULL);
    run_sql(client, "CREATE TEMP TABLE t (a int)");
    const char *name = query_text(other, "SELECT oid::regclass FROM pg_class WHERE relname = 't'");
    assert_string_equal(query_outcome(other, "TRUNCATE %s", name), "ERROR 0A000");
    assert_string_equal(query_outcome(other, "DROP TABLE %s", name), "ERROR 0A000");
    run_sql(other, "VACUUM");
}

/* PostgreSQL 18.6 loses the copy on `fk1` here, and accepts the row. */
static void test_detach_keeps_keys_declared_on_the_partition(void **state)
{
    Client *client = *state;
    run_sql(client, "%s", SCHEMA);
    run_sql(client, "CREATE TABLE fk (k int REFERENCES leaf) PARTITION BY LIST (k);"
                    "CREATE TABLE fk1 PARTITION OF fk DEFAULT;"
                    "ALTER TABLE p DETACH PARTITION leaf");
    assert_sql_fails(client, "INSERT INTO fk VALUES (7)", SQLSTATE_FOREIGN_KEY_VIOLATION);
}

#define WITH_DATABASE(test)                                                                        \
    cmocka_unit_test_setup_teardown(test, set_up_database, tear_down_database)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_DATABASE(test_lock_modes),
        WITH_DATABASE(test_waiting_commands_look_again),
        WITH_DATABASE(test_new_partition_ignores_its_siblings),
        WITH_DATABASE(test_drop_leaves_no_row_behind),
        WITH_DATABASE(test_detach_keeps_keys_declared_on_the_partition),
        WITH_DATABASE(test_temporary_tables_are_private),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
