/*
 * test_soak.c: prepared transfers between accounts, beside DDL, cancels, disconnects and kills,
 * under random safe strategies. No transfer changes the total, whatever becomes of its transaction.
 * Arguments: rounds, seed. The seed fixes the statements, though not how the threads interleave.
 */
#include "engine/base/settings_table.h"
#include "engine/base/strategies.h"
#include "tests/crash/scratch.h"

#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ACCOUNT_COUNT = 40,
    WORKER_COUNT = 3,
    STEPS_PER_ROUND = 40,
    LARGEST_DRAWN_NUMBER = 20,
    MAX_MICROSECONDS_TO_KILL = 8000,
    CONNECTION_BYTES = 8 * 1024 * 1024,
};

static const char SCHEMA[] =
    "CREATE TABLE a (k int PRIMARY KEY, v int) PARTITION BY RANGE (k);"
    "CREATE TABLE low PARTITION OF a FOR VALUES FROM (0) TO (20);"
    "CREATE TABLE high PARTITION OF a FOR VALUES FROM (20) TO (40) PARTITION BY HASH (k);"
    "CREATE TABLE h0 PARTITION OF high FOR VALUES WITH (MODULUS 2, REMAINDER 0);"
    "CREATE TABLE h1 PARTITION OF high FOR VALUES WITH (MODULUS 2, REMAINDER 1);"
    "INSERT INTO a SELECT g, 0 FROM generate_series(0, 39) g;"
    "CREATE TABLE keys AS SELECT k AS id FROM a; CREATE VIEW seen AS SELECT k, v FROM a;"
    "CREATE TABLE progress AS SELECT 0 AS steps";

/* Each adds $2 to account $1. */
static const char *const CHANGES[] = {
    "UPDATE a SET v = v + $2 WHERE k = $1",
    "UPDATE seen SET v = v + $2 WHERE k = $1",
    "UPDATE a SET v = v + $2 FROM keys WHERE k = id AND id + 0 = $1",
    "MERGE INTO a USING keys ON k = id AND id = $1 WHEN MATCHED THEN UPDATE SET v = v + $2",
    "WITH w AS (UPDATE a SET v = v + $2 WHERE k = $1 RETURNING k) SELECT count(*) FROM w",
    "INSERT INTO a (k, v) VALUES ($1, $2) ON CONFLICT (k) DO UPDATE SET v = a.v + $2",
};

static const char *const COMMANDS[] = {
    "CREATE INDEX extra ON h0 (v); DROP INDEX extra",
    "CREATE INDEX extra ON a (v); DROP INDEX extra",
    "ALTER TABLE a ADD spare int; ALTER TABLE a DROP spare",
    "ALTER TABLE h1 ADD CONSTRAINT sane CHECK (k >= 0); ALTER TABLE h1 DROP CONSTRAINT sane",
    ("ALTER TABLE a DETACH PARTITION high;"
     "ALTER TABLE a ATTACH PARTITION high FOR VALUES FROM (20) TO (40)"),
    "CREATE TABLE top PARTITION OF a FOR VALUES FROM (40) TO (50); DROP TABLE top",
    "VACUUM a",
    "ANALYZE a",
};

static int round_count = 3;
static uint64_t seed = 1;
static bool may_fail_to_serialize; /* Only first_visit may, under READ COMMITTED. */

#define PICK(array) ((array)[random_below(&seed, ARRAY_LENGTH(array))])

static bool is_strategy(const Setting *setting)
{
    return setting->study != NULL && setting->kind != SETTING_PRESET;
}

static const char *random_safe_value(Arena *arena, const Setting *strategy)
{
    if (strategy->kind == SETTING_INTEGER) {
        return arena_format(arena, "%d", (int)random_below(&seed, LARGEST_DRAWN_NUMBER + 1));
    }
    const SettingChoice *choice;
    do {
        choice = &strategy->choices[random_below(&seed, strategy->choice_count)];
    } while (choice->is_unsafe);
    return choice->name;
}

static Client *open_with_random_strategies(const char *path, Arena *arena)
{
    const char **settings = ARENA_NEW_ARRAY(arena, const char *, STRATEGY_COUNT + 2);
    int count = 0;
    settings[count++] = "shared_buffers=4MB";
    const Setting *setting;
    for (int i = 0; (setting = setting_at(i)) != NULL; i++) {
        if (is_strategy(setting) && setting->is_server) {
            const char *value = random_safe_value(arena, setting);
            settings[count++] = arena_format(arena, "%s=%s", setting->name, value);
        }
    }
    Client *first = open_database(path, settings);
    may_fail_to_serialize =
        strcmp(query_text(first, "SHOW execlab.late_locking"), "first_visit") == 0;
    return first;
}

static Client *connect_worker(Client *first, Arena *arena)
{
    static const char *const PLAN_MODES[] = {"auto", "force_generic_plan", "force_generic_plan"};
    Client *worker = connect_client(first, NULL);
    const Setting *setting;
    for (int i = 0; (setting = setting_at(i)) != NULL; i++) {
        if (is_strategy(setting) && !setting->is_server) {
            run_sql(worker, "SET %s = '%s'", setting->name, random_safe_value(arena, setting));
        }
    }
    run_sql(worker, "SET plan_cache_mode = %s; SET deadlock_timeout = 10", PICK(PLAN_MODES));
    for (int i = 0; i < ARRAY_LENGTH(CHANGES); i++) {
        run_sql(worker, "PREPARE c%d (int, int) AS %s", i, CHANGES[i]);
    }
    return worker;
}

static const char *random_change(Arena *arena, int amount)
{
    int change = (int)random_below(&seed, ARRAY_LENGTH(CHANGES));
    int account = (int)random_below(&seed, ACCOUNT_COUNT);
    return arena_format(arena, "EXECUTE c%d(%d, %d)", change, account, amount);
}

static const char *random_work(Arena *arena)
{
    if (random_below(&seed, 4) == 0) {
        return PICK(COMMANDS);
    }
    const char *credit = random_change(arena, 7);
    return arena_format(arena, "%s; SELECT pg_sleep(0.002); %s", credit, random_change(arena, -7));
}

static void assert_clean(const char *outcome, const char *sql)
{
    if (strncmp(outcome, "ERROR", strlen("ERROR")) == 0 &&
        strcmp(outcome, "ERROR " SQLSTATE_QUERY_CANCELED) != 0 &&
        !(may_fail_to_serialize && strcmp(outcome, "ERROR 40001") == 0) &&
        strcmp(outcome, "ERROR " SQLSTATE_DEADLOCK_DETECTED) != 0) {
        fail_msg("%s gave %s", sql, outcome);
    }
}

typedef struct Job {
    pthread_t thread;
    Client *worker;
    const char *sql;
    const char *outcome;
} Job;

static void *run_job(void *argument)
{
    Job *job = argument;
    job->outcome = query_outcome(job->worker, "%s", job->sql);
    return NULL;
}

static void run_step(Client *first, Client **workers, Arena *arena)
{
    Job jobs[WORKER_COUNT];
    for (int i = 0; i < WORKER_COUNT; i++) {
        jobs[i] = (Job){.worker = workers[i], .sql = random_work(arena)};
        assert_int_equal(pthread_create(&jobs[i].thread, NULL, run_job, &jobs[i]), 0);
    }
    int victim = (int)random_below(&seed, WORKER_COUNT);
    if (random_below(&seed, 4) == 0) {
        usleep(random_below(&seed, 3000));
        execlab_cancel(workers[victim]->connection);
    }
    for (int i = 0; i < WORKER_COUNT; i++) {
        pthread_join(jobs[i].thread, NULL);
    }
    for (int i = 0; i < WORKER_COUNT; i++) {
        assert_clean(jobs[i].outcome, jobs[i].sql);
        assert_in_range(workers[i]->backend->memory.used, 0, CONNECTION_BYTES);
    }
    if (random_below(&seed, 10) == 0) {
        const char *half = arena_format(arena, "BEGIN; %s", random_change(arena, 1));
        assert_clean(query_outcome(workers[victim], "%s", half), half);
        disconnect_client(workers[victim]);
        workers[victim] = connect_worker(first, arena);
    }
    assert_rows(first, "SELECT count(*), sum(v) FROM a", "40|0");
}

/* Writes a byte to `pipe_end`, unless that is -1, once each step is on record. */
static void run_steps(Client *first, Arena *arena, int step_count, int pipe_end)
{
    Client *workers[WORKER_COUNT];
    for (int i = 0; i < WORKER_COUNT; i++) {
        workers[i] = connect_worker(first, arena);
    }
    for (int step = 1; step <= step_count; step++) {
        run_step(first, workers, arena);
        run_sql(first, "UPDATE progress SET steps = %d", step);
        if (pipe_end != -1) {
            assert_int_equal(write(pipe_end, "", 1), 1);
        }
    }
}

/* Each command undoes itself within its transaction, so none may have left a trace. */
static void assert_whole(Client *first)
{
    assert_rows(first, "SELECT count(*), sum(v) FROM a", "40|0");
    assert_rows(first, "SELECT count(*) FROM pg_attribute WHERE attname = 'spare'", "0");
    assert_rows(first, "SELECT count(*) FROM pg_class WHERE relname IN ('extra', 'top')", "0");
    assert_rows(first, "SELECT execlab_check('a'), execlab_check('pg_class')", "t|t");
}

/* Returns how many steps the child reported. Call it with no engine open, and so no threads. */
static int work_until_killed(const Scratch *scratch)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t child = scratch_fork();
    if (child == 0) {
        Client *first = open_with_random_strategies(scratch->path, scratch->arena);
        run_steps(first, scratch->arena, INT_MAX, ends[1]);
        abort();
    }
    close(ends[1]);
    int last_step = 1 + (int)random_below(&seed, STEPS_PER_ROUND / 2);
    int delay = (int)random_below(&seed, MAX_MICROSECONDS_TO_KILL);
    int reported = 0;
    for (char byte; read(ends[0], &byte, 1) == 1;) {
        if (++reported == last_step) {
            usleep(delay);
            kill(child, SIGKILL);
        }
    }
    close(ends[0]);
    scratch_expect_death(child, SIGKILL);
    return reported;
}

/* Each round kills a child at work, and then works on in what the recovery made of it. */
static void test_the_total_survives(void **state)
{
    const Scratch *scratch = *state;
    Client *first = open_with_random_strategies(scratch->path, scratch->arena);
    run_sql(first, "%s", SCHEMA);
    close_database(first);
    for (int round = 0; round < round_count; round++) {
        int reported = work_until_killed(scratch);
        Arena *arena = arena_create(NULL);
        first = open_with_random_strategies(scratch->path, arena);
        int64_t recorded = query_integer(first, "SELECT steps FROM progress");
        assert_in_range(recorded, reported, reported + 1);
        assert_whole(first);
        run_steps(first, arena, STEPS_PER_ROUND, -1);
        assert_whole(first);
        close_database(first);
        arena_destroy(arena);
    }
}

int main(int count, char **arguments)
{
    if (count > 2) {
        round_count = (int)strtol(arguments[1], NULL, 10);
        seed = strtoull(arguments[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {SCRATCH_TEST(test_the_total_survives)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
