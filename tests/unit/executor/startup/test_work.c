/* test_work.c: the work that each preset and strategy does for one row among many partitions. */
#include "tests/support/database.h"

#include <string.h>

enum {
    LEAVES = 100
};

static void create_accounts(Client *client, const char *name, int partitions)
{
    run_sql(client, "CREATE TABLE %s (id int PRIMARY KEY, balance int) PARTITION BY RANGE (id)",
            name);
    for (int i = 0; i < partitions; i++) {
        run_sql(client, "CREATE TABLE %s_%d PARTITION OF %s FOR VALUES FROM (%d) TO (%d)", name, i,
                name, i * 10, i * 10 + 10);
    }
    run_sql(client, "INSERT INTO %s SELECT g, 0 FROM generate_series(0, 99) g", name);
}

static int set_up_accounts(void **state)
{
    set_up_database(state);
    create_accounts(*state, "accounts", LEAVES);
    return 0;
}

/* A connection of its own, whose last statement ran the prepared one on a warm generic plan. */
static Client *run_warm(Client *first, const char *settings, const char *statement)
{
    Client *client = connect_client(first, NULL);
    run_sql(client, "SET plan_cache_mode = force_generic_plan; %s", settings);
    run_sql(client, "PREPARE p(int) AS %s", statement);
    run_sql(client, "EXECUTE p(17)");
    run_sql(client, "EXECUTE p(17)");
    run_sql(client, "EXECUTE p(27)");
    assert_int_equal(last_count(client, COUNTER_PLANS_BUILT), 0);
    return client;
}

static const char UPDATE[] = "UPDATE accounts SET balance = balance + 1 WHERE id = $1";

/* The figures of PostgreSQL 13, 14, 16 and 18 themselves, for N leaves with one index each. */
static void test_presets_do_the_work_of_their_releases(void **state)
{
    static const struct {
        const char *settings;
        int locks;
        int permission_entries;
        int result_relations;
        int subplans;
    } PRESETS[] = {
        {"SET execlab.preset = pg13", 2 * LEAVES + 1, LEAVES + 1, LEAVES, LEAVES},
        {"SET execlab.preset = pg14", LEAVES + 2, LEAVES + 1, LEAVES, 1},
        {"SET execlab.preset = pg16", LEAVES + 2, 1, LEAVES, 1},
        {"SET execlab.preset = pg18", LEAVES + 2, 1, 1, 1},
        {"SET execlab.preset = best", 3, 1, 1, 1},
    };
    int64_t before = query_integer(*state, "SELECT balance FROM accounts WHERE id = 27");
    for (int i = 0; i < ARRAY_LENGTH(PRESETS); i++) {
        Client *client = run_warm(*state, PRESETS[i].settings, UPDATE);
        assert_int_equal(last_count(client, COUNTER_LOCKS_ACQUIRED), PRESETS[i].locks);
        assert_int_equal(last_count(client, COUNTER_PERMISSION_ENTRIES_CHECKED),
                         PRESETS[i].permission_entries);
        assert_int_equal(last_count(client, COUNTER_RESULT_RELATIONS_BUILT),
                         PRESETS[i].result_relations);
        assert_int_equal(last_count(client, COUNTER_SUBPLANS_STARTED), PRESETS[i].subplans);
    }
    assert_int_equal(query_integer(*state, "SELECT balance FROM accounts WHERE id = 27"),
                     before + ARRAY_LENGTH(PRESETS));
}

static void test_presets_set_up_each_leaf_as_their_releases_do(void **state)
{
    static const struct {
        const char *settings;
        int pinned;
        int constraints;
        int indexes;
        int scan_states;
        int row_marks;
    } PRESETS[] = {
        {"SET execlab.preset = pg13", LEAVES + 1, LEAVES, 2 * LEAVES, LEAVES, LEAVES},
        {"SET execlab.preset = pg13; SET execlab.modify_plan = single_subplan", LEAVES + 1, LEAVES,
         LEAVES + 1, 1, LEAVES},
        {"SET execlab.preset = pg14", LEAVES + 1, 0, 2, 1, LEAVES},
        {"SET execlab.preset = pg18", 2, 0, 2, 1, 1},
        {"SET execlab.preset = best", 0, 0, 2, 0, 0},
    };
    for (int i = 0; i < ARRAY_LENGTH(PRESETS); i++) {
        Client *client = run_warm(*state, PRESETS[i].settings, UPDATE);
        assert_int_equal(last_count(client, COUNTER_RELATIONS_PINNED), PRESETS[i].pinned);
        assert_int_equal(last_count(client, COUNTER_RESULT_CONSTRAINTS_COPIED),
                         PRESETS[i].constraints);
        assert_int_equal(last_count(client, COUNTER_INDEXES_OPENED), PRESETS[i].indexes);
        assert_int_equal(last_count(client, COUNTER_SCAN_STATES_BUILT), PRESETS[i].scan_states);

        client =
            run_warm(*state, PRESETS[i].settings, "SELECT FROM accounts WHERE id = $1 FOR UPDATE");
        assert_int_equal(last_count(client, COUNTER_ROW_MARKS_BUILT), PRESETS[i].row_marks);
    }
}

/* With no second validity check, only the entry that is pinned at opening knows of the new rule. */
static void test_the_entry_that_is_pinned_is_the_one_that_is_read(void **state)
{
    static const char *const OUTCOMES[][2] = {
        {"SET execlab.plan_locking = on_open; SET execlab.leaf_open = relation_cache",
         "ERROR 23514"},
        {"SET execlab.plan_locking = on_open; SET execlab.leaf_open = from_plan", "UPDATE 1"},
    };
    for (int i = 0; i < ARRAY_LENGTH(OUTCOMES); i++) {
        Client *client =
            run_warm(*state, OUTCOMES[i][0], "UPDATE accounts SET balance = 7 WHERE id = $1 + 40");
        assert_true(execlab_injection_arm(client->connection, "after-snapshot", 1));
        start_sql(client, "EXECUTE p(27)");
        run_sql(*state, "ALTER TABLE accounts_6 ADD CONSTRAINT low CHECK (balance < 7) NOT VALID");
        execlab_injection_resume(client->connection);
        assert_string_equal(finish_sql(client), OUTCOMES[i][1]);
        run_sql(*state, "ALTER TABLE accounts_6 DROP CONSTRAINT low");
    }
}

static void test_sixteen_locks_fit_the_old_fast_path(void **state)
{
    Client *client = run_warm(*state, "SET execlab.preset = pg14", UPDATE);
    assert_int_equal(last_count(client, COUNTER_LOCKS_IN_SHARED_TABLE), LEAVES + 2 - 16);
}

static void test_select_prunes_under_pg13_and_delete_does_not(void **state)
{
    Client *client =
        run_warm(*state, "SET execlab.preset = pg13", "SELECT * FROM accounts WHERE id = $1");
    assert_int_equal(last_count(client, COUNTER_SUBPLANS_STARTED), 1);
    assert_int_equal(last_count(client, COUNTER_LOCKS_ACQUIRED), LEAVES + 2);

    client = run_warm(*state, "SET execlab.preset = pg13",
                      "DELETE FROM accounts WHERE id = $1 AND balance < 0");
    assert_int_equal(last_count(client, COUNTER_SUBPLANS_STARTED), LEAVES);
    assert_int_equal(last_count(client, COUNTER_INDEXES_OPENED), LEAVES); /* None to maintain. */
}

static void test_the_oid_map_covers_every_leaf_that_may_send_a_row(void **state)
{
    Client *client = run_warm(*state, "SET execlab.result_lookup = oid_hash", UPDATE);
    assert_int_equal(last_count(client, COUNTER_RESULT_MAP_ENTRIES), LEAVES);
    client = run_warm(*state, "SET execlab.preset = pg18", UPDATE);
    assert_int_equal(last_count(client, COUNTER_RESULT_MAP_ENTRIES), 0); /* Fewer than 64. */
    client = run_warm(*state, "", UPDATE);
    assert_int_equal(last_count(client, COUNTER_RESULT_MAP_ENTRIES), 0);
}

static void test_eager_result_relations_lock_every_leaf(void **state)
{
    Client *client = run_warm(*state, "SET execlab.result_relations = eager", UPDATE);
    assert_int_equal(last_count(client, COUNTER_LOCKS_ACQUIRED), LEAVES + 2);
}

static void test_lazy_builds_nothing_for_a_row_that_is_not_there(void **state)
{
    Client *client = run_warm(*state, "", UPDATE);
    assert_rows(client, "EXECUTE p(500)", "UPDATE 0");
    assert_int_equal(last_count(client, COUNTER_RESULT_RELATIONS_BUILT), 0);
    assert_int_equal(last_count(client, COUNTER_SUBPLANS_STARTED), 1);
}

static void test_best_does_the_same_work_at_any_size(void **state)
{
    create_accounts(*state, "few", 10);
    Client *few = run_warm(*state, "", "UPDATE few SET balance = balance + 1 WHERE id = $1");
    Client *many = run_warm(*state, "", UPDATE);
    for (Counter counter = 0; counter <= COUNTER_RUN_STATE_BYTES; counter++) {
        assert_int_equal(last_count(few, counter), last_count(many, counter));
    }
}

static void test_merge_claims_and_views_reach_one_leaf(void **state)
{
    static const struct {
        const char *sql;
        int locks;
        int scans;
    } STATEMENTS[] = {
        {"MERGE INTO accounts USING (VALUES ($1)) s (key) ON id = key WHEN MATCHED THEN UPDATE SET "
         "balance = 1 WHEN NOT MATCHED THEN INSERT VALUES (key, 0)",
         3, 1},
        {"UPDATE solvent SET balance = balance + 1 WHERE id = $1", 4, 1},
        {"WITH next AS (SELECT id FROM accounts WHERE id >= $1 ORDER BY id LIMIT 1 FOR UPDATE), "
         "taken AS (UPDATE accounts SET balance = 2 WHERE id IN (TABLE next) RETURNING id) TABLE "
         "taken",
         8, 2},
    };
    run_sql(*state, "CREATE VIEW solvent AS SELECT * FROM accounts WHERE balance >= 0");
    for (int i = 0; i < ARRAY_LENGTH(STATEMENTS); i++) {
        Client *client = run_warm(*state, "", STATEMENTS[i].sql);
        assert_in_range(last_count(client, COUNTER_LOCKS_ACQUIRED), 3, STATEMENTS[i].locks);
        assert_int_equal(last_count(client, COUNTER_SCANS_RUN), STATEMENTS[i].scans);
        assert_int_equal(last_count(client, COUNTER_RESULT_RELATIONS_BUILT), 1);
    }
    run_sql(*state, "DROP VIEW solvent");
}

static void test_a_batch_by_ctid_reads_only_its_rows(void **state)
{
    static const char *const CONDITIONS[] = {
        "ctid = ANY (ARRAY(SELECT ctid FROM pile LIMIT 10))",
        "ctid IN (SELECT ctid FROM pile LIMIT 10)",
        "(tableoid, ctid) IN (SELECT tableoid, ctid FROM pile LIMIT 10)",
    };
    run_sql(*state, "CREATE TABLE pile (n int); INSERT INTO pile SELECT generate_series(1, 1000)");
    for (int i = 0; i < ARRAY_LENGTH(CONDITIONS); i++) {
        run_sql(*state, "DELETE FROM pile WHERE %s", CONDITIONS[i]);
        assert_int_equal(last_count(*state, COUNTER_ROWS_SCANNED), 2 * 10);
    }
    assert_int_equal(query_integer(*state, "SELECT count(*) FROM pile"), 1000 - 3 * 10);
}

static void test_a_custom_plan_locks_only_the_survivor(void **state)
{
    Client *client = connect_client(*state, NULL);
    run_sql(client, "SET execlab.preset = pg13; SET plan_cache_mode = force_custom_plan");
    run_sql(client, "PREPARE p(int) AS %s", UPDATE);
    run_sql(client, "EXECUTE p(37)");
    assert_int_equal(last_count(client, COUNTER_PLANS_BUILT), 1);
    assert_int_equal(last_count(client, COUNTER_LOCKS_ACQUIRED), 3);
}

static uint64_t plans_built_on_execution(Client *first, const char *generic_cost, int execution)
{
    Client *client = connect_client(first, NULL);
    run_sql(client, "SET execlab.generic_cost = %s; PREPARE p(int) AS %s", generic_cost, UPDATE);
    for (int i = 0; i < execution; i++) {
        run_sql(client, "EXECUTE p(47)");
    }
    return last_count(client, COUNTER_PLANS_BUILT);
}

static void test_auto_keeps_replanning_unless_pruning_is_priced(void **state)
{
    assert_int_equal(plans_built_on_execution(*state, "all_leaves", 5), 1);
    assert_int_equal(plans_built_on_execution(*state, "all_leaves", 6),
                     2); /* Built and rejected. */
    assert_int_equal(plans_built_on_execution(*state, "all_leaves", 7), 1);
    assert_int_equal(plans_built_on_execution(*state, "pruned", 6), 1);
    assert_int_equal(plans_built_on_execution(*state, "pruned", 7), 0);
}

static void test_a_stale_survivor_is_planned_again(void **state)
{
    Client *client = run_warm(*state, "", "UPDATE accounts SET balance = -1 WHERE id = $1 + 50");
    run_sql(*state, "UPDATE accounts SET balance = 0 WHERE id >= 50");
    assert_true(execlab_injection_arm(client->connection, "after-pruning-before-locks", 1));
    start_sql(client, "EXECUTE p(27)");
    run_sql(*state, "ALTER TABLE accounts_7 ADD CHECK (balance >= 0)");
    execlab_injection_resume(client->connection);
    assert_string_equal(finish_sql(client), "ERROR 23514");
    assert_int_equal(last_count(client, COUNTER_PLANS_BUILT), 0);
    assert_int_equal(last_count(client, COUNTER_PARTITIONS_PLANNED), 1);
}

static void test_explain_shows_what_was_pruned(void **state)
{
    Client *client = run_warm(*state, "", UPDATE);
    assert_rows(client, "EXPLAIN (ANALYZE, WORK, TIMING off, SUMMARY off) EXECUTE p(27)",
                "Update on accounts (actual rows=0.00 loops=1)\n"
                "  Update on accounts_2 accounts_1\n"
                "  ->  Append (actual rows=1.00 loops=1)\n"
                "        Subplans Removed: 99\n"
                "        ->  Index Scan using accounts_2_pkey on accounts_2 accounts_1"
                " (actual rows=1.00 loops=1)\n"
                "              Index Cond: (id = $1)\n"
                "Work:\n"
                "  locks_acquired: 3\n"
                "  permission_entries_checked: 1\n"
                "  relations_opened: 2\n"
                "  indexes_opened: 2\n"
                "  subplans_started: 1\n"
                "  result_relations_built: 1\n"
                "  run_state_bytes: 48\n" /* Two open relations and one result. */
                "  scans_run: 1\n"
                "  index_descents: 1\n"
                "  rows_scanned: 1");
}

static void test_explain_refuses_an_option_before_it_reads_the_statement(void **state)
{
    assert_sql_fails(*state, "EXPLAIN (GENERIC_PLAN) SELECT * FROM accounts WHERE id = $1",
                     SQLSTATE_FEATURE_NOT_SUPPORTED);
}

static void test_a_join_prunes_on_each_rescan(void **state)
{
    assert_rows(*state,
                "EXPLAIN (ANALYZE, SUMMARY off) SELECT FROM generate_series(11, 12) g "
                "JOIN accounts a ON a.id = g AND a.id < 20 AND a.balance > -9",
                "Nested Loop (actual rows=2.00 loops=1)\n"
                "  ->  Function Scan on generate_series g (actual rows=2.00 loops=1)\n"
                "  ->  Append (actual rows=1.00 loops=2)\n"
                "        ->  Index Scan using accounts_0_pkey on accounts_0 a_1 (never executed)\n"
                "              Index Cond: (id = g.g)\n"
                "              Filter: ((id < 20) AND (balance > '-9'::integer))\n"
                "        ->  Index Scan using accounts_1_pkey on accounts_1 a_2"
                " (actual rows=1.00 loops=2)\n"
                "              Index Cond: (id = g.g)\n"
                "              Filter: ((id < 20) AND (balance > '-9'::integer))");
}

static void test_in_a_subquery_prunes(void **state)
{
    const char *query =
        "SELECT id FROM accounts WHERE id < 30 AND id IN (VALUES (11), (NULL), (12))";
    assert_rows(*state, query, "11\n12");
    const char *plan = query_text(*state, "EXPLAIN (ANALYZE) %s", query);
    assert_non_null(strstr(plan, "accounts_0 accounts_1 (never executed)"));
    assert_non_null(strstr(plan, "accounts_1 accounts_2 (actual rows=1.00 loops=2)"));
    assert_non_null(strstr(plan, "accounts_2 accounts_3 (never executed)"));
}

static void test_in_a_subquery_prunes_a_table_without_an_index(void **state)
{
    run_sql(*state, "CREATE TABLE bare (k int) PARTITION BY LIST (k);"
                    "CREATE TABLE bare_1 PARTITION OF bare FOR VALUES IN (1);"
                    "CREATE TABLE bare_2 PARTITION OF bare FOR VALUES IN (2);"
                    "INSERT INTO bare VALUES (1), (2); CREATE TABLE wanted AS SELECT 2 AS k");
    assert_rows(*state, "SELECT * FROM bare WHERE k IN (SELECT k FROM wanted)", "2");
    assert_int_equal(last_count(*state, COUNTER_SCANS_RUN), 2); /* Of wanted, and one leaf. */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_presets_do_the_work_of_their_releases),
        cmocka_unit_test(test_presets_set_up_each_leaf_as_their_releases_do),
        cmocka_unit_test(test_the_entry_that_is_pinned_is_the_one_that_is_read),
        cmocka_unit_test(test_sixteen_locks_fit_the_old_fast_path),
        cmocka_unit_test(test_select_prunes_under_pg13_and_delete_does_not),
        cmocka_unit_test(test_the_oid_map_covers_every_leaf_that_may_send_a_row),
        cmocka_unit_test(test_eager_result_relations_lock_every_leaf),
        cmocka_unit_test(test_lazy_builds_nothing_for_a_row_that_is_not_there),
        cmocka_unit_test(test_best_does_the_same_work_at_any_size),
        cmocka_unit_test(test_merge_claims_and_views_reach_one_leaf),
        cmocka_unit_test(test_a_batch_by_ctid_reads_only_its_rows),
        cmocka_unit_test(test_a_custom_plan_locks_only_the_survivor),
        cmocka_unit_test(test_auto_keeps_replanning_unless_pruning_is_priced),
        cmocka_unit_test(test_a_stale_survivor_is_planned_again),
        cmocka_unit_test(test_explain_shows_what_was_pruned),
        cmocka_unit_test(test_explain_refuses_an_option_before_it_reads_the_statement),
        cmocka_unit_test(test_a_join_prunes_on_each_rescan),
        cmocka_unit_test(test_in_a_subquery_prunes),
        cmocka_unit_test(test_in_a_subquery_prunes_a_table_without_an_index),
    };
    return cmocka_run_group_tests(tests, set_up_accounts, tear_down_database);
}
