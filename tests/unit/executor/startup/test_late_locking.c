/* test_late_locking.c: leaves that are planned, locked and started only when a scan reaches them.
 */
#include "tests/support/database.h"

enum {
    LEAVES = 40
};

/* Bookmark n points at event 10 n, the first row of leaf n. */
static int set_up_events(void **state)
{
    set_up_database(state);
    Client *client = *state;
    run_sql(client, "CREATE TABLE events (id int PRIMARY KEY, hits int) PARTITION BY RANGE (id)");
    for (int i = 0; i < LEAVES; i++) {
        run_sql(client, "CREATE TABLE events_%d PARTITION OF events FOR VALUES FROM (%d) TO (%d)",
                i, i * 10, i * 10 + 10);
    }
    run_sql(client, "INSERT INTO events SELECT g, 0 FROM generate_series(0, %d) g",
            LEAVES * 10 - 1);
    run_sql(client, "CREATE TABLE bookmarks (id int PRIMARY KEY, event int);"
                    "INSERT INTO bookmarks SELECT g, 10 * g FROM generate_series(0, 30) g");
    return 0;
}

static Client *prepare(Client *first, const char *statement)
{
    Client *client = connect_client(first, NULL);
    run_sql(client, "SET plan_cache_mode = force_generic_plan; PREPARE p(int) AS %s", statement);
    return client;
}

static void pause_at(Client *client, const char *point, int occurrence, const char *sql)
{
    assert_true(execlab_injection_arm(client->connection, point, occurrence));
    start_sql(client, sql);
    assert_non_null(execlab_injection_paused_at(client->connection));
}

static const char *resume(Client *client)
{
    execlab_injection_resume(client->connection);
    return finish_sql(client);
}

static const char UPDATE[] = "UPDATE events SET hits = hits + 1 "
                             "WHERE id = (SELECT event FROM bookmarks WHERE id = $1)";

static void test_ddl_on_another_leaf_costs_no_lock_for_each_leaf(void **state)
{
    static const char *const COMMANDS[] = {
        "SELECT 'the first execution'",
        "CREATE INDEX ON events_7 (hits)",
        "TRUNCATE events_7",
        "ALTER TABLE events DETACH PARTITION events_7",
        "ALTER TABLE events ATTACH PARTITION events_7 FOR VALUES FROM (70) TO (80)",
        "DROP TABLE events_8",
    };
    Client *client = prepare(*state, UPDATE);
    for (int i = 0; i < ARRAY_LENGTH(COMMANDS); i++) {
        run_sql(*state, "%s", COMMANDS[i]);
        assert_rows(client, "EXECUTE p(3)", "UPDATE 1");

        /* The two tables, the cover, the leaf and two indexes. */
        assert_int_equal(last_count(client, COUNTER_LOCKS_ACQUIRED), 6);
        assert_int_equal(last_count(client, COUNTER_SUBPLANS_STARTED), 2);
    }
}

static void test_ddl_on_a_leaf_spoils_only_its_part_of_the_plan(void **state)
{
    Client *client = prepare(*state, "SELECT sum(id) FROM events WHERE hits = $1");
    assert_rows(client, "EXECUTE p(0)", "79800");
    assert_int_equal(last_count(client, COUNTER_PARTITIONS_PLANNED), LEAVES);
    run_sql(*state, "CREATE INDEX ON events_7 (hits)");
    assert_rows(client, "EXECUTE p(0)", "79800");
    assert_int_equal(last_count(client, COUNTER_PLANS_BUILT), 0);
    assert_int_equal(last_count(client, COUNTER_PARTITIONS_PLANNED), 1);
    assert_int_equal(last_count(client, COUNTER_INDEX_DESCENTS), 1);
}

static void test_ddl_waits_for_a_covered_statement_but_not_for_its_transaction(void **state)
{
    Client *client = prepare(*state, UPDATE);
    run_sql(client, "BEGIN");
    pause_at(client, "after-snapshot", 1, "EXECUTE p(3)");
    Client *maintainer = connect_client(*state, NULL);
    start_sql(maintainer, "TRUNCATE events_7");
    assert_true(execlab_is_blocked(maintainer->connection));
    assert_string_equal(resume(client), "UPDATE 1");
    assert_string_equal(finish_sql(maintainer), "TRUNCATE TABLE");

    start_sql(maintainer, "TRUNCATE events_3");
    assert_true(execlab_is_blocked(maintainer->connection));
    run_sql(client, "COMMIT");
    assert_string_equal(finish_sql(maintainer), "TRUNCATE TABLE");
}

static void test_a_declaration_stops_only_the_modes_that_it_conflicts_with(void **state)
{
    Client *client = prepare(*state, "SELECT hits FROM events WHERE id = (SELECT $1)");
    run_sql(*state, "BEGIN; CREATE INDEX ON events_7 (hits)");
    assert_rows(client, "EXECUTE p(70)", "0");
    assert_int_equal(last_count(client, COUNTER_LOCKS_ACQUIRED), 4);

    Client *other = connect_client(*state, NULL);
    assert_rows(other, "TRUNCATE events_8", "TRUNCATE TABLE");
    run_sql(*state, "COMMIT");
}

/* To wait for the cover here would be a deadlock that PostgreSQL does not have. */
static void test_beside_waiting_ddl_a_statement_locks_every_leaf(void **state)
{
    Client *client = prepare(*state, UPDATE);
    run_sql(client, "BEGIN; EXECUTE p(3)");
    Client *maintainer = connect_client(*state, NULL);
    start_sql(maintainer, "TRUNCATE events_3");
    assert_rows(client, "EXECUTE p(4)", "UPDATE 1");
    assert_int_equal(last_count(client, COUNTER_LOCKS_ACQUIRED),
                     LEAVES - 1 + 1); /* And an index. */
    run_sql(client, "COMMIT");
    assert_string_equal(finish_sql(maintainer), "TRUNCATE TABLE");
}

static void test_a_lock_is_declared_on_a_parent_that_came_while_it_was_awaited(void **state)
{
    run_sql(*state, "CREATE TABLE fresh (id int PRIMARY KEY, hits int)");
    run_sql(*state, "BEGIN; ALTER TABLE events ATTACH PARTITION fresh FOR VALUES FROM (-9) TO (0)");
    Client *maintainer = connect_client(*state, NULL);
    start_sql(maintainer, "BEGIN; LOCK TABLE fresh");
    run_sql(*state, "COMMIT");
    assert_string_equal(finish_sql(maintainer), "LOCK TABLE");
    assert_rows(*state,
                "SELECT DISTINCT objid::regclass, mode FROM pg_locks WHERE locktype = 'partitions'",
                "events|ShareLock");
    run_sql(maintainer, "COMMIT");
}

static void test_first_visit_starts_again_while_nothing_is_done(void **state)
{
    Client *client = prepare(*state, UPDATE);
    pause_at(client, "after-snapshot", 1, "EXECUTE p(3)");
    run_sql(*state, "BEGIN; LOCK TABLE events_3; DELETE FROM events_3;"
                    "INSERT INTO events_3 VALUES (30, 50); COMMIT");
    assert_string_equal(resume(client), "UPDATE 1");
    assert_int_equal(last_count(client, COUNTER_STATEMENTS_RESTARTED), 1);
    assert_rows(client, "SELECT hits FROM events WHERE id = 30", "51");
}

static void test_first_visit_ignores_ddl_on_a_leaf_that_it_never_reaches(void **state)
{
    Client *client = prepare(*state, UPDATE);
    pause_at(client, "after-snapshot", 1, "EXECUTE p(3)");
    run_sql(*state, "TRUNCATE events_7");
    assert_string_equal(resume(client), "UPDATE 1");
    assert_int_equal(last_count(client, COUNTER_STATEMENTS_RESTARTED), 0);
}

static void test_first_visit_fails_once_a_row_is_changed(void **state)
{
    Client *client = prepare(*state, "UPDATE events SET hits = 1 WHERE id IN "
                                     "(SELECT event FROM bookmarks WHERE id IN ($1, $1 + 1))");
    pause_at(client, "before-row-change", 1, "EXECUTE p(3)");
    run_sql(*state, "TRUNCATE events_4");
    assert_string_equal(resume(client), "ERROR 40001");
    assert_rows(client, "SELECT sum(hits) FROM events", "0");
}

/* The statement has its snapshot, and has not yet read the bounds of `old`. */
static Client *pause_above_two_levels(Client *first)
{
    run_sql(
        first,
        "CREATE TABLE old PARTITION OF events FOR VALUES FROM (-20) TO (0) PARTITION BY LIST (id);"
        "CREATE TABLE old_1 PARTITION OF old FOR VALUES IN (-1);"
        "CREATE TABLE old_2 (id int PRIMARY KEY, hits int);"
        "INSERT INTO old_1 VALUES (-1, 0); INSERT INTO old_2 VALUES (-2, 0)");
    Client *client = prepare(first, "SELECT id FROM events ORDER BY id LIMIT $1");
    pause_at(client, "after-snapshot", 1, "EXECUTE p(1)");
    return client;
}

static void test_a_covered_statement_keeps_a_partition_of_a_lower_level(void **state)
{
    Client *client = pause_above_two_levels(*state);
    start_sql(*state, "ALTER TABLE old DETACH PARTITION old_1 CONCURRENTLY");
    assert_string_equal(resume(client), "-1");
    assert_string_equal(finish_sql(*state), "ALTER TABLE");
}

static void test_a_covered_statement_gains_no_partition_at_a_lower_level(void **state)
{
    Client *client = pause_above_two_levels(*state);
    start_sql(*state, "ALTER TABLE old ATTACH PARTITION old_2 FOR VALUES IN (-2)");
    assert_string_equal(resume(client), "-1");
    assert_string_equal(finish_sql(*state), "ALTER TABLE");
}

static void test_first_visit_notices_a_pending_detach_at_a_lower_level(void **state)
{
    Client *client = pause_above_two_levels(*state);
    Client *holder = connect_client(*state, NULL);
    run_sql(holder, "BEGIN; SELECT FROM old");
    start_sql(*state, "ALTER TABLE old DETACH PARTITION old_1 CONCURRENTLY");
    assert_string_equal(resume(client), "0");
    assert_int_equal(last_count(client, COUNTER_STATEMENTS_RESTARTED), 1);
    run_sql(holder, "COMMIT");
    assert_string_equal(finish_sql(*state), "ALTER TABLE");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up_events, tear_down_database)
#define FIRST_VISIT_TEST(name)                                                                     \
    cmocka_unit_test_prestate_setup_teardown(name, set_up_events, tear_down_database, first_visit)

int main(void)
{
    const char *first_visit[] = {"execlab.late_locking=first_visit", NULL};
    const struct CMUnitTest tests[] = {
        TEST(test_ddl_on_another_leaf_costs_no_lock_for_each_leaf),
        TEST(test_ddl_on_a_leaf_spoils_only_its_part_of_the_plan),
        TEST(test_ddl_waits_for_a_covered_statement_but_not_for_its_transaction),
        TEST(test_a_declaration_stops_only_the_modes_that_it_conflicts_with),
        TEST(test_beside_waiting_ddl_a_statement_locks_every_leaf),
        TEST(test_a_lock_is_declared_on_a_parent_that_came_while_it_was_awaited),
        TEST(test_a_covered_statement_keeps_a_partition_of_a_lower_level),
        TEST(test_a_covered_statement_gains_no_partition_at_a_lower_level),
        FIRST_VISIT_TEST(test_first_visit_notices_a_pending_detach_at_a_lower_level),
        FIRST_VISIT_TEST(test_first_visit_starts_again_while_nothing_is_done),
        FIRST_VISIT_TEST(test_first_visit_ignores_ddl_on_a_leaf_that_it_never_reaches),
        FIRST_VISIT_TEST(test_first_visit_fails_once_a_row_is_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
