/*
 * test_crashes.c: killing the engine, cutting its power and filling its disk while it works.
 *
 *     crash_crashes [ROUNDS [SEED]]
 *
 * The seed fixes which fault strikes at which call. The threads' order still varies from run to
 * run.
 */
#include "tests/crash/faulty_disk.h"
#include "tests/crash/scratch.h"
#include "tests/crash/workload.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_CALLS_IN_RECOVERY = 40,
    MAX_CALLS_AT_WORK = 800,
    MAX_MICROSECONDS_TO_KILL = 60000,
};

static int round_count = 4;
static uint64_t seed = 1;

typedef struct Trial {
    const Scratch *scratch;
    const char *settings[4];
    Progress *progress;
} Trial;

static void unmap_progress(void *progress)
{
    munmap(progress, sizeof(Progress));
}

static Trial begin_trial(const Scratch *scratch, const char *setting)
{
    Trial trial = {.scratch = scratch, .settings = {"shared_buffers=1MB", setting}};
    trial.progress =
        mmap(NULL, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    arena_on_reset(scratch->arena, unmap_progress, trial.progress);
    Client *client = open_database(scratch->path, trial.settings);
    workload_create_tables(client);
    close_database(client);
    return trial;
}

/* Every file must belong to a relation. One without pages has none. */
static void verify_no_orphans(const Trial *trial, Client *client)
{
    int owned = 0;
    const char *numbers = query_text(client, "SELECT relfilenode FROM pg_class");
    for (char *rest = (char *)numbers; *rest != '\0';) {
        const char *name = arena_format(trial->scratch->arena, "base/%ld", strtol(rest, &rest, 10));
        owned += access(scratch_path(trial->scratch, name), F_OK) == 0 ? 1 : 0;
    }
    assert_int_equal(scratch_count_files(trial->scratch, "base"), owned);
}

static void verify(const Trial *trial)
{
    Client *client = open_database(trial->scratch->path, trial->settings);
    workload_verify(client, trial->progress);
    verify_no_orphans(trial, client);
    close_database(client);
}

/* In a child process. */
static Client *open_on_faulty_disk(const Trial *trial)
{
    faulty_disk_watch(trial->scratch->path, seed);
    return open_database(trial->scratch->path, trial->settings);
}

static void work_until_killed(const Trial *trial)
{
    workload_start(open_on_faulty_disk(trial), trial->progress);
    for (;;) {
        pause();
    }
}

static void crash_at_call(const Trial *trial, Fault fault, int max_calls)
{
    int call_count = 1 + random_below(&seed, max_calls);
    pid_t child = scratch_fork();
    if (child == 0) {
        faulty_disk_schedule(fault, call_count);
        work_until_killed(trial);
    }
    scratch_expect_death(child, SIGKILL);
}

static void kill_from_outside(const Trial *trial)
{
    pid_t child = scratch_fork();
    if (child == 0) {
        work_until_killed(trial);
    }
    usleep(random_below(&seed, MAX_MICROSECONDS_TO_KILL));
    kill(child, SIGKILL);
    scratch_expect_death(child, SIGKILL);
}

/* Half the crashes are followed by another, early enough to fall into the recovery. */
static void crash_repeatedly(const Trial *trial, Fault fault, int rounds)
{
    for (int round = 0; round < rounds; round++) {
        if (fault == FAULT_KILL && round % 2 == 1) {
            kill_from_outside(trial);
        } else {
            crash_at_call(trial, fault, MAX_CALLS_AT_WORK);
        }
        if (random_below(&seed, 2) == 0) {
            crash_at_call(trial, fault, MAX_CALLS_IN_RECOVERY);
        }
        if (random_below(&seed, 3) != 0 || round == rounds - 1) {
            verify(trial);
        }
    }
}

static void test_kills(void **state)
{
    Trial trial = begin_trial(*state, "fsync=on");
    crash_repeatedly(&trial, FAULT_KILL, round_count);
    trial.settings[1] = "fsync=off";
    crash_repeatedly(&trial, FAULT_KILL, round_count);
    print_message("%d commits by one writer\n", trial.progress->acknowledged[0]);
}

static void test_power_loss_under_each_sync_forget(void **state)
{
    static const char *const strategies[] = {"scan_flag", "scan_delete", "by_segment",
                                             "by_relation"};
    Trial trial = begin_trial(*state, "fsync=on");
    for (int i = 0; i < ARRAY_LENGTH(strategies); i++) {
        trial.settings[2] =
            arena_format(trial.scratch->arena, "execlab.sync_forget=%s", strategies[i]);
        crash_repeatedly(&trial, FAULT_POWER_LOSS, (round_count + 1) / 2);
    }
}

/* Returns what a table shows after a change, a checkpoint and the loss of all that is unsynced. */
static int64_t value_after_power_loss(const Scratch *scratch, int value, bool loses_request)
{
    Trial trial = {.scratch = scratch};
    pid_t child = scratch_fork();
    if (child == 0) {
        Client *client = open_on_faulty_disk(&trial);
        run_sql(client, "UPDATE t SET value = %d", value);
        if (loses_request) {
            faulty_disk_lose_sync_request(
                query_integer(client, "SELECT relfilenode FROM pg_class WHERE relname = 't'"));
        }
        run_sql(client, "CHECKPOINT");
        faulty_disk_strike(FAULT_TOTAL_LOSS);
    }
    scratch_expect_death(child, SIGKILL);

    Client *client = open_database(scratch->path, NULL);
    int64_t found = query_integer(client, "SELECT value FROM t");
    close_database(client);
    return found;
}

static void test_power_loss_reveals_one_lost_sync_request(void **state)
{
    const Scratch *scratch = *state;
    Client *client = open_database(scratch->path, NULL);
    run_sql(client, "CREATE TABLE t (value int); INSERT INTO t VALUES (1)");
    close_database(client);
    assert_int_equal(value_after_power_loss(scratch, 2, false), 2);
    assert_int_equal(value_after_power_loss(scratch, 3, true), 2);
}

static void test_power_loss_while_creating_the_database(void **state)
{
    const Scratch *scratch = *state;
    for (int call_count = 1; call_count < 100; call_count += 1 + call_count / 4) {
        Scratch fresh = *scratch;
        fresh.path = arena_format(scratch->arena, "%s%d", scratch->path, call_count);
        pid_t child = scratch_fork();
        if (child == 0) {
            faulty_disk_schedule(FAULT_POWER_LOSS, call_count);
            open_on_faulty_disk(&(Trial){.scratch = &fresh});
            faulty_disk_strike(FAULT_POWER_LOSS);
        }
        scratch_expect_death(child, SIGKILL);
        Client *client = open_database(fresh.path, NULL);
        run_sql(client, "CREATE TABLE t (value int PRIMARY KEY)");
        close_database(client);
    }
}

static void await_increase(const atomic_int *number, int increase)
{
    for (int goal = *number + increase; *number < goal;) {
        usleep(500);
    }
}

/* The disk fails for a while. The power goes either then, or after work has resumed. */
static void fail_writes(const Trial *trial, Fault fault, bool recovers)
{
    int call_count = 1 + random_below(&seed, MAX_CALLS_AT_WORK / 2);
    pid_t child = scratch_fork();
    if (child == 0) {
        workload_start(open_on_faulty_disk(trial), trial->progress);
        faulty_disk_schedule(fault, call_count);
        await_increase(&trial->progress->disk_errors, 30);
        if (recovers) {
            faulty_disk_strike(FAULT_NONE);
            await_increase(&trial->progress->acknowledged[0], 5);
        }
        faulty_disk_strike(FAULT_POWER_LOSS);
    }
    scratch_expect_death(child, SIGKILL);
    verify(trial);
}

static void test_failed_writes_give_errors_and_lose_nothing(void **state)
{
    Trial trial = begin_trial(*state, "fsync=on");
    for (int round = 0; round < round_count; round++) {
        fail_writes(&trial, round / 2 % 2 == 0 ? FAULT_FULL_DISK : FAULT_WRITE_ERROR, round % 2);
    }
}

static void test_a_failed_fsync_stops_the_engine(void **state)
{
    Trial trial = begin_trial(*state, "fsync=on");
    pid_t child = scratch_fork();
    if (child == 0) {
        faulty_disk_schedule(FAULT_SYNC_ERROR, 100);
        work_until_killed(&trial);
    }
    scratch_expect_death(child, SIGABRT);
    verify(&trial);
}

int main(int argument_count, char **arguments)
{
    if (argument_count > 1) {
        round_count = atoi(arguments[1]);
    }
    if (argument_count > 2) {
        seed = strtoull(arguments[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(test_kills),
        SCRATCH_TEST(test_power_loss_under_each_sync_forget),
        SCRATCH_TEST(test_power_loss_reveals_one_lost_sync_request),
        SCRATCH_TEST(test_power_loss_while_creating_the_database),
        SCRATCH_TEST(test_failed_writes_give_errors_and_lose_nothing),
        SCRATCH_TEST(test_a_failed_fsync_stops_the_engine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
