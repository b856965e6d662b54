/* test_directory.c: reopening a data directory, refusing a wrong one, and the log's upkeep. */
#include "engine/storage/page.h"
#include "tests/crash/faulty_disk.h"
#include "tests/crash/scratch.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* nftw passes its callback nothing of the caller's. */
static uint64_t fingerprint_so_far;

static int add_to_fingerprint(const char *path, const struct stat *status, UNUSED int type,
                              UNUSED struct FTW *walk)
{
    fingerprint_so_far += strlen(path) + status->st_size + status->st_mtim.tv_nsec;
    return 0;
}

/* Changes if anything in the directory is added, removed or written. */
static uint64_t fingerprint(const Scratch *scratch)
{
    fingerprint_so_far = 0;
    nftw(scratch->path, add_to_fingerprint, 2, FTW_PHYS);
    return fingerprint_so_far;
}

static void overwrite(const Scratch *scratch, const char *name, off_t offset, const void *bytes,
                      size_t length)
{
    int descriptor = open(scratch_path(scratch, name), O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
    assert_int_equal(pwrite(descriptor, bytes, length, offset), length);
    close(descriptor);
}

static void expect_refusal(const Scratch *scratch, const char *sqlstate, const char *words)
{
    uint64_t before = fingerprint(scratch);
    ExeclabReport *error;
    assert_null(execlab_open(scratch->path, NULL, &error));
    assert_string_equal(error->sqlstate, sqlstate);
    assert_non_null(strstr(error->message, words));
    assert_int_equal(fingerprint(scratch), before);
    execlab_free_report(error);
}

/* Returns the name of the table's file. */
static const char *create_database(const Scratch *scratch)
{
    Client *client = open_database(scratch->path, NULL);
    run_sql(client, "CREATE TABLE t (a int); INSERT INTO t VALUES (1), (2)");
    const char *name =
        arena_format(scratch->arena, "base/%s",
                     query_text(client, "SELECT relfilenode FROM pg_class WHERE relname = 't'"));
    close_database(client);
    return name;
}

static void test_a_directory_in_use_is_refused(void **state)
{
    const Scratch *scratch = *state;
    Client *client = open_database(scratch->path, NULL);
    expect_refusal(scratch, SQLSTATE_OBJECT_IN_USE, "in use");
    close_database(client);
    close_database(open_database(scratch->path, NULL));
}

static void test_an_unlogged_table_says_that_it_is_logged(void **state)
{
    const Scratch *scratch = *state;
    Client *client = open_database(scratch->path, NULL);
    run_sql(client, "CREATE UNLOGGED TABLE draft (id int)");
    assert_string_equal(take_notices(client), "UNLOGGED has no effect: \"draft\" is logged");
    close_database(client);
}

static void test_a_foreign_directory_is_refused(void **state)
{
    const Scratch *scratch = *state;
    mkdir(scratch->path, S_IRWXU);
    overwrite(scratch, "checkpoint", 0, "mine", 4);
    expect_refusal(scratch, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE, "not an execlab");
    overwrite(scratch, "format", 0, "A4", 2);
    expect_refusal(scratch, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE, "not an execlab");
}

static void test_a_newer_format_is_refused(void **state)
{
    create_database(*state);
    overwrite(*state, "format", strlen("execlab data format "), "99\n", 3);
    expect_refusal(*state, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE, "newer format version 99");
}

static void test_a_damaged_checkpoint_is_refused(void **state)
{
    create_database(*state);
    overwrite(*state, "checkpoint", 45, "?", 1);
    expect_refusal(*state, SQLSTATE_DATA_CORRUPTED, "damaged");
}

static void test_a_lost_log_is_refused(void **state)
{
    create_database(*state);
    const char *log = scratch_path(*state, "log/0000000000000000");
    assert_int_equal(truncate(log, 100), 0);
    expect_refusal(*state, SQLSTATE_DATA_CORRUPTED, "cut short");
    assert_int_equal(unlink(log), 0);
    expect_refusal(*state, SQLSTATE_DATA_CORRUPTED, "missing");
}

static void expect_damaged_table(const Scratch *scratch)
{
    uint64_t before = fingerprint(scratch);
    Client *client = open_database(scratch->path, NULL);
    assert_sql_fails(client, "SELECT * FROM t", SQLSTATE_DATA_CORRUPTED);
    assert_sql_fails(client, "DELETE FROM t", SQLSTATE_DATA_CORRUPTED);
    close_database(client);
    assert_int_equal(fingerprint(scratch), before);
}

static void test_a_damaged_page_is_refused(void **state)
{
    const Scratch *scratch = *state;
    const char *name = create_database(scratch);
    overwrite(scratch, name, PAGE_BYTES / 2, "?", 1);
    expect_damaged_table(scratch);

    static const char zeros[PAGE_BYTES];
    overwrite(scratch, name, 0, zeros, PAGE_BYTES);
    expect_damaged_table(scratch);

    assert_int_equal(truncate(scratch_path(scratch, name), 0), 0);
    expect_damaged_table(scratch);

    Client *client = open_database(scratch->path, NULL);
    run_sql(client, "DROP TABLE t");
    close_database(client);
}

static void test_the_log_is_recycled(void **state)
{
    /* Each round logs over 9 MB, so the last ones overwrite reused files, and need recovering. */
    const Scratch *scratch = *state;
    pid_t child = scratch_fork();
    if (child == 0) {
        Client *client = open_database(scratch->path, NULL);
        run_sql(client, "CREATE TABLE t (round int, padding text)");
        for (int round = 1; round <= 6; round++) {
            run_sql(client, "CHECKPOINT");
            run_sql(client, "TRUNCATE t");
            run_sql(client,
                    "INSERT INTO t SELECT %d, repeat('x', 1800) FROM generate_series(1, 5000)",
                    round);
        }
        faulty_disk_strike(FAULT_KILL);
    }
    scratch_expect_death(child, SIGKILL);
    assert_in_range(scratch_count_files(scratch, "log"), 1, 2);

    Client *client = open_database(scratch->path, NULL);
    assert_rows(client, "SELECT round, count(*) FROM t GROUP BY round", "6|5000");
    close_database(client);
}

static off_t size_of(const Scratch *scratch, const char *name)
{
    struct stat status;
    assert_int_equal(stat(scratch_path(scratch, name), &status), 0);
    return status.st_size;
}

static void test_records_behind_a_torn_one_are_removed(void **state)
{
    const Scratch *scratch = *state;
    const char *log = "log/0000000000000000";
    create_database(scratch);
    off_t end = size_of(scratch, log);
    pid_t child = scratch_fork();
    if (child == 0) {
        run_sql(open_database(scratch->path, NULL), "INSERT INTO t VALUES (3)");
        faulty_disk_strike(FAULT_KILL);
    }
    scratch_expect_death(child, SIGKILL);
    overwrite(scratch, log, end, "torn", 4);

    Client *client = open_database(scratch->path, NULL);
    assert_int_equal(size_of(scratch, log), end);
    assert_rows(client, "SELECT a FROM t ORDER BY a", "1\n2");
    close_database(client);
}

static void test_asynchronous_commits_are_lost_only_from_the_end(void **state)
{
    const Scratch *scratch = *state;
    create_database(scratch);
    pid_t child = scratch_fork();
    if (child == 0) {
        faulty_disk_watch(scratch->path, 1);
        Client *client = open_database(scratch->path, NULL);
        run_sql(client, "SET synchronous_commit = off; INSERT INTO t VALUES (3)");
        run_sql(client, "SET synchronous_commit = on; INSERT INTO t VALUES (4)");
        run_sql(client, "SET synchronous_commit = off; INSERT INTO t VALUES (5)");
        faulty_disk_strike(FAULT_TOTAL_LOSS);
    }
    scratch_expect_death(child, SIGKILL);
    Client *client = open_database(scratch->path, NULL);
    assert_rows(client, "SELECT a FROM t WHERE a < 5 ORDER BY a", "1\n2\n3\n4");
    close_database(client);
}

static void test_a_crash_reuses_no_number_and_drops_temporary_tables(void **state)
{
    const Scratch *scratch = *state;
    pid_t child = scratch_fork();
    if (child == 0) {
        Client *client = open_database(scratch->path, NULL);
        run_sql(client, "CREATE TABLE t (id serial, a int); INSERT INTO t (a) VALUES (1)");
        run_sql(client, "CREATE TEMPORARY TABLE passing (a int) ON COMMIT DELETE ROWS");
        run_sql(client, "INSERT INTO passing SELECT * FROM generate_series(1, 1000); CHECKPOINT");
        run_sql(client, "BEGIN; INSERT INTO t (a) VALUES (2); CREATE TABLE lost (a int)");
        run_sql(connect_client(client, NULL), "SELECT nextval('t_id_seq')");
        faulty_disk_strike(FAULT_KILL);
    }
    scratch_expect_death(child, SIGKILL);

    Client *client = open_database(scratch->path, NULL);
    for (int i = 0; i < 10; i++) {
        run_sql(client, "CREATE TABLE u%d (a int)", i);
    }
    run_sql(client, "INSERT INTO t (a) VALUES (3)");
    assert_rows(client, "SELECT a, id > 3 FROM t ORDER BY a", "1|f\n3|t");
    assert_rows(client, "SELECT count(*) FROM pg_class WHERE relname IN ('lost', 'passing')", "0");
    close_database(client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(test_a_directory_in_use_is_refused),
        SCRATCH_TEST(test_an_unlogged_table_says_that_it_is_logged),
        SCRATCH_TEST(test_a_foreign_directory_is_refused),
        SCRATCH_TEST(test_a_newer_format_is_refused),
        SCRATCH_TEST(test_a_damaged_checkpoint_is_refused),
        SCRATCH_TEST(test_a_lost_log_is_refused),
        SCRATCH_TEST(test_a_damaged_page_is_refused),
        SCRATCH_TEST(test_the_log_is_recycled),
        SCRATCH_TEST(test_records_behind_a_torn_one_are_removed),
        SCRATCH_TEST(test_asynchronous_commits_are_lost_only_from_the_end),
        SCRATCH_TEST(test_a_crash_reuses_no_number_and_drops_temporary_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
