/*
 * test_long_loops.c: statements that spend their time in one long loop can be stopped in it.
 *
 * Those that are cheap to make endless must stop at their timeout. The others would need a huge
 * input for that, so their checks for a cancel are counted, and a cancel comes at a chosen check.
 * With --delays it prints CPU times: for the first kind the whole, which includes the timeout, and
 * for the second the longest stretch without a check.
 */
#include "tests/support/database.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    TEXT_COUNT = 4096,
    ITEM_COUNT = 20000,
    CANCELS_PER_STATEMENT = 2,
};

static const char *const STATEMENTS[] = {
    "SELECT repeat('x', 500000000) IS NULL",
    "SELECT lpad('x', 500000000) IS NULL",
    "SELECT rpad('x', 500000000, 'ab') IS NULL",
    "SELECT format('%500000000s', 'x') IS NULL",
    "SELECT format('%-500000000s', 'x') IS NULL",
    "SELECT upper(repeat(repeat('x', 10000), 3000)) IS NULL",
    "SELECT reverse(repeat(repeat('x', 10000), 3000)) IS NULL",
    "SELECT format(repeat(repeat('x', 10000), 3000)) IS NULL",
    "SELECT replace(repeat(repeat('x', 10000), 3000), 'x', 'y') IS NULL",
    "SELECT string_to_array(repeat(repeat('x', 10000), 3000), NULL) IS NULL",
    "SELECT btrim(repeat(repeat('x', 1000), 1000), repeat(repeat('y', 1000), 1000))",
    "SELECT translate(repeat(repeat('x', 1000), 1000), repeat(repeat('y', 1000), 1000), '')",
    "SELECT repeat('x', 200000) LIKE '%' || repeat('x', 100000) || 'y'",
    "SELECT ('[' || repeat(repeat('1,', 10000), 1000) || '1]')::jsonb IS NULL",
    "SELECT count(*) FROM generate_series(1, 2000000000)",
    "SELECT count(*) FROM generate_series(1, 100000) a, generate_series(1, 100000) b",
    "SELECT g FROM generate_series(1, 100000000) g ORDER BY -g",
    "SELECT count(*) FROM generate_series(1, 100000000) g GROUP BY g",
    "WITH w AS MATERIALIZED (SELECT generate_series(1, 100000000)) SELECT count(*) FROM w",
    "INSERT INTO t SELECT generate_series(1, 100000000)",
    ("MERGE INTO t USING generate_series(1, 100000000) g ON k = g "
     "WHEN NOT MATCHED THEN INSERT VALUES (g)"),
    "DO 'BEGIN FOR i IN 1..2000000000 LOOP NULL; END LOOP; END'",
    "COPY t FROM STDIN",
    "COPY (SELECT generate_series(1, 2000000000)) TO STDOUT",
};

static bool prints_delays;

static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void begin_copy(void *context UNUSED, bool is_input UNUSED, int column_count UNUSED)
{
}

static ptrdiff_t read_endless_rows(void *context UNUSED, const char **data)
{
    *data = "1\n2\n3\n";
    return (ptrdiff_t)strlen(*data);
}

static bool discard_row(void *context UNUSED, const char *data UNUSED, size_t length UNUSED)
{
    return true;
}

static void test_each_loop_stops(void **state)
{
    static const ExeclabCopyCallbacks COPY = {begin_copy, read_endless_rows, discard_row};
    Client *client = *state;
    execlab_on_copy(client->connection, &COPY, NULL);
    run_sql(client, "CREATE TABLE t (k int)");
    run_sql(client, "SET statement_timeout = %d", prints_delays ? 100 : 20);
    for (int i = 0; i < ARRAY_LENGTH(STATEMENTS); i++) {
        double start = thread_seconds();
        const char *outcome = query_outcome(client, "%s", STATEMENTS[i]);
        if (prints_delays) {
            printf("%.3f s  %s  %s\n", thread_seconds() - start, outcome, STATEMENTS[i]);
        } else if (strcmp(outcome, "ERROR " SQLSTATE_QUERY_CANCELED) != 0) {
            fail_msg("%s gave %s", STATEMENTS[i], outcome);
        }
    }
}

typedef struct Watch {
    int check_count;
    int cancel_at; /* The check, counted from 1, that finds a cancel; 0 for none. */
    double last_check;
    double longest_gap;
} Watch;

static _Thread_local Watch watch;

static void end_gap(void)
{
    if (prints_delays) {
        double now = thread_seconds();
        if (now - watch.last_check > watch.longest_gap) {
            watch.longest_gap = now - watch.last_check;
        }
        watch.last_check = now;
    }
}

/* The engine's own function, which CMakeLists.txt renames. */
void real_process_interrupts(Backend *backend);

/* While a timeout is set, every check comes here. */
void backend_process_interrupts(Backend *backend)
{
    end_gap();
    if (++watch.check_count == watch.cancel_at) {
        atomic_store(&backend->interrupt, INTERRUPT_CANCEL);
    }
    real_process_interrupts(backend);
}

/* Undoes the statement, and returns what was seen of it. It fails only if it is cancelled. */
static Watch run_watched(Client *client, const char *sql, int cancel_at)
{
    run_sql(client, "BEGIN; SET LOCAL statement_timeout = '1d'");
    watch = (Watch){.cancel_at = cancel_at, .last_check = thread_seconds()};
    if (cancel_at == 0) {
        run_sql(client, "%s", sql);
    } else {
        assert_sql_fails(client, sql, SQLSTATE_QUERY_CANCELED);
    }
    end_gap();
    Watch seen = watch;
    watch = (Watch){0};
    run_sql(client, "ROLLBACK");
    return seen;
}

static void assert_stoppable(Client *client, const char *sql, int least_checks)
{
    Watch whole = run_watched(client, sql, 0);
    if (prints_delays) {
        printf("%.3f s  %d checks  %.70s\n", whole.longest_gap, whole.check_count, sql);
    }
    assert_in_range(whole.check_count, least_checks, INT_MAX);
    for (int i = 1; i <= CANCELS_PER_STATEMENT; i++) {
        run_watched(client, sql, whole.check_count * i / (CANCELS_PER_STATEMENT + 1));
    }
}

/* The long common prefix makes each comparison dear. Merging checks about five times a text. */
static void test_sorts_stop(void **state)
{
    Client *client = *state;
    run_sql(client,
            "CREATE TABLE texts AS SELECT repeat('x', 1900) || (g * 7919 %% 10007) AS body "
            "FROM generate_series(1, %d) g",
            TEXT_COUNT);
    assert_stoppable(client, "CREATE INDEX ON texts (body)", 5 * TEXT_COUNT);
    assert_stoppable(client, "SELECT 1 FROM texts ORDER BY body OFFSET 10007", 5 * TEXT_COUNT);
}

/* `head` ends in an open parenthesis, and each item is the prefix and a number. */
static const char *with_long_list(Client *client, const char *head, const char *prefix)
{
    return query_text(client,
                      "SELECT '%s' || string_agg('%s' || (g * 7919 %% 100003), ',') || ')' "
                      "FROM generate_series(1, %d) g",
                      head, prefix, ITEM_COUNT);
}

/* The table is empty, and EXECUTE parses no list, so its checks come from planning and pruning. */
static void test_long_lists_stop(void **state)
{
    static const char SELECT[] = "SELECT count(*) FROM parts WHERE k IN (";
    Client *client = *state;
    run_sql(client, "CREATE TABLE parts (k int PRIMARY KEY) PARTITION BY RANGE (k);"
                    "CREATE TABLE low PARTITION OF parts FOR VALUES FROM (0) TO (50000);"
                    "CREATE TABLE high PARTITION OF parts DEFAULT");
    assert_stoppable(client, with_long_list(client, SELECT, ""), ITEM_COUNT);

    run_sql(client, "PREPARE pruned (int) AS %s", with_long_list(client, SELECT, "$1 + "));
    run_sql(client, "PREPARE folded (int) AS %s", with_long_list(client, "SELECT 0 IN (", "$1 + "));
    run_sql(client, "SET plan_cache_mode = force_custom_plan");
    assert_stoppable(client, "EXECUTE pruned(1)", ITEM_COUNT);
    assert_stoppable(client, "EXECUTE folded(1)", ITEM_COUNT);

    /* A generic plan prunes at each start. It is made first, so that every run does the same. */
    run_sql(client, "SET plan_cache_mode = force_generic_plan; EXECUTE pruned(2)");
    assert_stoppable(client, "EXECUTE pruned(2)", ITEM_COUNT);
}

/* Twenty letters split into ones and twos in 10,946 ways, and each is tried. */
static void test_backtracking_stops(void **state)
{
    assert_stoppable(*state, "SELECT repeat('x', 20) ~ '^(x|xx)+[yz]'", 10946);
}

int main(int count, char **arguments)
{
    prints_delays = count > 1 && strcmp(arguments[1], "--delays") == 0;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_each_loop_stops, set_up_database, tear_down_database),
        cmocka_unit_test_setup_teardown(test_sorts_stop, set_up_database, tear_down_database),
        cmocka_unit_test_setup_teardown(test_long_lists_stop, set_up_database, tear_down_database),
        cmocka_unit_test_setup_teardown(test_backtracking_stops, set_up_database,
                                        tear_down_database),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
