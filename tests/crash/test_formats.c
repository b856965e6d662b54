/*
 * test_formats.c: databases that earlier versions wrote. make-fixture.sh wrote each archive once,
 * with its last commits only in the log. Every later version must read them all.
 *
 *     crash_formats [STEP]
 *
 * The migration is cut short at every STEPth call that changes a file. With 1, none is left out.
 */
#include "engine/expression/function.h"
#include "tests/crash/faulty_disk.h"
#include "tests/crash/scratch.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const SMALL_POOL[] = {"shared_buffers=1MB", NULL};

static int call_step = 11;

static int wait_for(pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

/* Replaces whatever the data directory held. */
static void unpack(const Scratch *scratch, const char *archive)
{
    pid_t child = scratch_fork();
    if (child == 0) {
        execlp("sh", "sh", "-c", "rm -rf \"$1\" && mkdir \"$1\" && tar -xzf \"$2\" -C \"$1\"", "sh",
               scratch->path, archive, NULL);
        _exit(EXIT_FAILURE);
    }
    assert_int_equal(wait_for(child), 0);
}

/* What every archive holds. */
static void check_shop(Client *client)
{
    assert_rows(client,
                "SELECT tableoid::regclass, count(*), sum(amount) FROM shop.orders"
                " GROUP BY 1 ORDER BY 2",
                "shop.orders_low|99|148.50\nshop.orders_high|901|1351.50");
    assert_rows(client, "SELECT * FROM shop.customers WHERE name = 'Ada'", "1|Ada|2024-02-29");
    assert_rows(client, "SELECT note FROM shop.orders WHERE id = 500", "only in the log");
    assert_rows(client, "INSERT INTO shop.customers (name) VALUES ('Eve') RETURNING id > 2, since",
                "t|2024-02-29");
    assert_sql_fails(client, "INSERT INTO shop.orders VALUES (7, 1, 1)", SQLSTATE_UNIQUE_VIOLATION);
    assert_sql_fails(client, "INSERT INTO shop.orders VALUES (0, 1, -1)", SQLSTATE_CHECK_VIOLATION);
    assert_sql_fails(client, "DELETE FROM shop.customers", SQLSTATE_FOREIGN_KEY_VIOLATION);

    Client *clerk = connect_client(client, "clerk");
    assert_rows(clerk, "SELECT count(*) FROM shop.orders", "1000");
    assert_sql_fails(clerk, "DELETE FROM shop.orders", SQLSTATE_INSUFFICIENT_PRIVILEGE);
}

static void check_trees(Client *client)
{
    const char *row = "t|20|5000000000|3.33|1.5|éx1|ab|p  |2024-02-29|2024-05-01 00:00:00|"
                      "2024-01-01 00:00:00+00|2 days|00000000-0000-0000-0000-00000000002a|7|"
                      "shop.orders|{1,2}|1.50";
    const char *columns = "flag, small, big, exact, ratio, word, short, padded, day, moment, zoned,"
                          " span, key, number, relation, list, late";
    assert_string_equal(query_text(client, "SELECT %s FROM every_type WHERE word = 'éx1'", columns),
                        row);
    assert_string_equal(
        query_text(client, "INSERT INTO every_type DEFAULT VALUES RETURNING %s", columns), row);
    assert_rows(client, "SELECT count(DISTINCT tableoid), count(DISTINCT id) FROM every_type",
                "1|2");
    assert_sql_fails(client, "UPDATE every_type SET small = 51", SQLSTATE_CHECK_VIOLATION);
    assert_sql_fails(client, "UPDATE every_type SET short = 'none'", SQLSTATE_CHECK_VIOLATION);
    assert_sql_fails(client, "UPDATE every_type SET word = 'zz'", SQLSTATE_CHECK_VIOLATION);
    assert_rows(client, "UPDATE queue SET note = 'first'", "UPDATE 0");
    assert_sql_fails(client, "DROP SEQUENCE tickets", SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST);
}

/* The system tables describe themselves as those of a new database do. */
static void check_system_tables(Client *client)
{
    const char *sql =
        "SELECT c.oid, relname, relfilenode, attnum, attname, atttypid FROM pg_class c"
        " LEFT JOIN pg_attribute ON attrelid = c.oid WHERE c.oid < 16384 ORDER BY 1, 4";
    Client *fresh = open_database(NULL, SMALL_POOL);
    assert_rows(client, sql, query_text(fresh, "%s", sql));
    close_database(fresh);
}

static void add_new_kinds(Client *client)
{
    run_sql(client,
            "CREATE TYPE size AS ENUM ('s', 'm'); ALTER TABLE queue ADD size size DEFAULT 'm';"
            "CREATE INDEX ON queue (lower(note)) WHERE size = 'm';"
            "CREATE VIEW notes AS SELECT note, size FROM queue");
}

static void check_new_kinds(Client *client)
{
    assert_rows(client, "SELECT * FROM notes WHERE lower(note) = 'first' AND size = 'm'",
                "first|m");
}

static void test_format_1_opens(void **state)
{
    const Scratch *scratch = *state;
    unpack(scratch, "format_1.tar.gz");
    Client *client = open_database(scratch->path, SMALL_POOL);
    check_shop(client);
    close_database(client);
}

static void test_format_1_is_migrated(void **state)
{
    const Scratch *scratch = *state;
    unpack(scratch, "format_1_trees.tar.gz");
    Client *client = open_database(scratch->path, SMALL_POOL);
    check_trees(client);
    check_system_tables(client);
    add_new_kinds(client);
    close_database(client);

    client = open_database(scratch->path, SMALL_POOL);
    check_new_kinds(client);
    close_database(client);

    char format[64] = "";
    FILE *file = fopen(scratch_path(scratch, "format"), "r");
    assert_non_null(fgets(format, sizeof format, file));
    fclose(file);
    assert_string_equal(format, "execlab data format 2\n");
}

/* Returns false if the database was opened and closed in fewer calls. */
static bool crash_while_opening(const Scratch *scratch, Fault fault, int call_count)
{
    pid_t child = scratch_fork();
    if (child == 0) {
        faulty_disk_watch(scratch->path, call_count);
        faulty_disk_schedule(fault, call_count);
        close_database(open_database(scratch->path, SMALL_POOL));
        _exit(EXIT_SUCCESS);
    }
    int status = wait_for(child);
    assert_true(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
    return status != 0;
}

/* Each call that changes a file is a place to die, and the next start dies at the same count. */
static void test_a_crash_in_the_migration_loses_nothing(void **state)
{
    static const Fault FAULTS[] = {FAULT_KILL, FAULT_POWER_LOSS, FAULT_TOTAL_LOSS};
    const Scratch *scratch = *state;
    int call_count = 0;
    for (bool has_crashed = true; has_crashed;) {
        call_count += call_step;
        Fault fault = FAULTS[call_count % ARRAY_LENGTH(FAULTS)];
        unpack(scratch, "format_1_trees.tar.gz");
        has_crashed = crash_while_opening(scratch, fault, call_count);
        crash_while_opening(scratch, fault, call_count);

        Client *client = open_database(scratch->path, SMALL_POOL);
        check_shop(client);
        check_trees(client);
        check_system_tables(client);
        add_new_kinds(client);
        check_new_kinds(client);
        close_database(client);
    }
    assert_true(call_count > 50);
}

static bool is_declared_as(const Function *function, const char *types)
{
    char *rest;
    bool matches = strtoul(types, &rest, 10) == function->result;
    for (int i = 0; i < function_declared_count(function); i++) {
        matches = matches && strtoul(rest, &rest, 10) == function->arguments[i];
    }
    return matches && *rest == '\n' && function->call != NULL;
}

/* A stored expression names a function and its argument types. Each line also has the result's
 * first. */
static void test_every_function_of_format_1_still_exists(void **state)
{
    const Client *client = *state;
    FILE *file = fopen("format_1_functions.txt", "r");
    assert_non_null(file);
    int missing = 0;
    for (char line[256]; fgets(line, sizeof line, file) != NULL;) {
        char *types = line;
        const char *name = strsep(&types, "\t");
        const List *overloads = function_overloads(client->backend->engine, name);
        bool exists = false;
        for (int i = 0; overloads != NULL && i < overloads->count; i++) {
            exists = exists || is_declared_as(overloads->items[i], types);
        }
        if (!exists) {
            print_error("missing: %s %s", name, types);
            missing++;
        }
    }
    fclose(file);
    assert_int_equal(missing, 0);
}

static void test_format_2_opens(void **state)
{
    const Scratch *scratch = *state;
    unpack(scratch, "format_2.tar.gz");
    Client *client = open_database(scratch->path, SMALL_POOL);
    check_shop(client);
    check_system_tables(client);
    assert_rows(client,
                "SELECT tableoid::regclass, sender, state, body -> 'n', raw, load FROM shop.events "
                "ORDER BY state",
                "shop.events_2|b@x|new|NULL|NULL|NULL\n"
                "shop.events_1|A@x|paid|[1, 2]|\\x00ff|0.5\n"
                "shop.events_1|a@x|done|NULL|NULL|NULL");
    assert_rows(client, "SELECT mail FROM shop.open_events ORDER BY 1", "A@x\nb@x");
    assert_sql_fails(client, "UPDATE shop.open_events SET state = 'done'", "44000");
    assert_sql_fails(client, "INSERT INTO shop.events VALUES ('2026-01-09', 'a@X')",
                     SQLSTATE_UNIQUE_VIOLATION);
    assert_sql_fails(client, "DROP TABLE shop.events", SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST);
    assert_rows(client, "INSERT INTO shop.orders VALUES (0, 99, 1)", "INSERT 0 1");
    assert_sql_fails(client, "INSERT INTO shop.orders VALUES (2000, 99, 1)",
                     SQLSTATE_FOREIGN_KEY_VIOLATION);
    close_database(client);
}

/* The second transaction is cut short by a timeout, and the process ends before FINALIZE. */
static void test_a_pending_detach_outlasts_a_restart(void **state)
{
    const Scratch *scratch = *state;
    Client *client = open_database(scratch->path, SMALL_POOL);
    run_sql(client, "CREATE TABLE t (k int) PARTITION BY LIST (k);"
                    "CREATE TABLE t_1 PARTITION OF t FOR VALUES IN (1); INSERT INTO t VALUES (1);"
                    "SET lock_timeout = 1");
    run_sql(connect_client(client, NULL), "BEGIN; SELECT * FROM t");
    assert_sql_fails(client, "ALTER TABLE t DETACH PARTITION t_1 CONCURRENTLY",
                     SQLSTATE_LOCK_NOT_AVAILABLE);
    close_database(client);

    client = open_database(scratch->path, SMALL_POOL);
    assert_rows(client, "SELECT count(*) FROM t", "0");
    run_sql(client, "ALTER TABLE t DETACH PARTITION t_1 FINALIZE");
    assert_rows(client, "SELECT k, relispartition FROM t_1, pg_class WHERE relname = 't_1'", "1|f");
    close_database(client);
}

int main(int count, char **arguments)
{
    call_step = count > 1 ? (int)strtol(arguments[1], NULL, 10) : call_step;
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(test_format_1_opens),
        SCRATCH_TEST(test_format_1_is_migrated),
        SCRATCH_TEST(test_a_crash_in_the_migration_loses_nothing),
        cmocka_unit_test_setup_teardown(test_every_function_of_format_1_still_exists,
                                        set_up_database, tear_down_database),
        SCRATCH_TEST(test_format_2_opens),
        SCRATCH_TEST(test_a_pending_detach_outlasts_a_restart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
