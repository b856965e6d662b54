/*
 * test_long_loops.c: statements that spend their time in one long loop stop at their timeout.
 * With --delays it also prints the CPU time that each used, which includes the timeout itself.
 */
#include "tests/support/database.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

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
};

static bool prints_delays;

static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void test_each_loop_stops(void **state)
{
    Client *client = *state;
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

int main(int count, char **arguments)
{
    prints_delays = count > 1 && strcmp(arguments[1], "--delays") == 0;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_each_loop_stops, set_up_database, tear_down_database),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
