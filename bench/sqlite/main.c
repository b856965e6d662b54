/*
 * main.c: the headline UPDATE at 1000 partitions, beside in-memory SQLite on one plain table. Both
 * have the same columns and rows, prepare once, commit each update, and are timed in turn.
 * SQLite runs twice: `INTEGER PRIMARY KEY` makes the key its row id, which is its faster form, and
 * `int PRIMARY KEY` gives it a separate index, as execlab has.
 */
#include "bench/base/random.h"
#include "bench/base/tool.h"
#include "bench/study/built_in.h"
#include "bench/sweep/workload.h"

#include <sqlite3.h>
#include <stdio.h>

enum {
    ROWS = 1000000,
    WARM_UP_ROUNDS = 20,
    ROUNDS = 31,
    UPDATES_PER_ROUND = 30000
};

static const char SETUP_SQL[] =
    "CREATE TABLE pgbench_accounts (aid %s PRIMARY KEY, bid int, abalance int, filler char(84));"
    "WITH RECURSIVE series(a) AS (SELECT 1 UNION ALL SELECT a + 1 FROM series WHERE a < %d)"
    "INSERT INTO pgbench_accounts SELECT a, (a - 1) / 100000 + 1, 0, '' FROM series";

static const char UPDATE_SQL[] =
    "UPDATE pgbench_accounts SET abalance = abalance + 1 WHERE aid = ?1";

static const char *const KEY_TYPES[] = {"INTEGER", "int"};

typedef struct Rival {
    sqlite3_stmt *update;
    double times[ROUNDS];
    double ratios[ROUNDS]; /* Our time over its time. */
} Rival;

static sqlite3_stmt *prepare_sqlite(Arena *arena, const char *key_type)
{
    sqlite3 *database;
    sqlite3_stmt *update;
    if (sqlite3_open(":memory:", &database) != SQLITE_OK ||
        sqlite3_exec(database, arena_format(arena, SETUP_SQL, key_type, ROWS), NULL, NULL, NULL) !=
            SQLITE_OK ||
        sqlite3_prepare_v2(database, UPDATE_SQL, -1, &update, NULL) != SQLITE_OK) {
        tool_fail("SQLite: %s", sqlite3_errmsg(database));
    }
    return update;
}

static double time_sqlite(sqlite3_stmt *update, uint64_t seed)
{
    int64_t start = clock_now();
    for (int i = 0; i < UPDATES_PER_ROUND; i++) {
        sqlite3_bind_int(update, 1, 1 + (int)(random_fraction(&seed) * ROWS));
        if (sqlite3_step(update) != SQLITE_DONE ||
            sqlite3_changes(sqlite3_db_handle(update)) != 1) {
            tool_fail("SQLite did not update one row");
        }
        sqlite3_reset(update);
    }
    return (double)(clock_now() - start) / UPDATES_PER_ROUND;
}

static Point *describe_headline(Arena *arena)
{
    SweepOptions *options = ARENA_NEW(arena, SweepOptions);
    definition_add(arena, &options->sizes, "1000", NULL);
    definition_add(arena, &options->variants, "best", NULL);
    definition_add(arena, &options->variables, "rows", arena_format(arena, "%d", ROWS));
    const Experiment *experiment;
    const Study *study = built_in_resolve(arena, "partitions/update-range", &experiment);
    return layout_sweep(arena, study, experiment, options)->points.items[0];
}

static void print_estimate(const char *name, double *samples)
{
    Estimate estimate = statistics_estimate(samples, ROUNDS);
    printf("%-46s %6.3f  [%.3f, %.3f]\n", name, estimate.value, estimate.low, estimate.high);
}

int main(void)
{
    Arena *arena = tool_start();
    Point *point = describe_headline(arena);
    Stage *stage = stage_set_up(arena, point);
    if (stage == NULL) {
        return EXIT_INTERRUPTED;
    }
    Workload *workload = workload_create(stage, point, &point->connection_settings,
                                         point->sweep->experiment->run, 1);
    Rival rivals[ARRAY_LENGTH(KEY_TYPES)];
    for (int i = 0; i < ARRAY_LENGTH(rivals); i++) {
        rivals[i].update = prepare_sqlite(arena, KEY_TYPES[i]);
    }

    double ours[ROUNDS];
    for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
        Ration ration = {.passes = UPDATES_PER_ROUND, .seed = (uint64_t)round};
        int kept = round < 0 ? 0 : round;
        ours[kept] = workload_run(workload, ration).metrics[METRIC_TIME] / 1000;
        for (int i = 0; i < ARRAY_LENGTH(rivals); i++) {
            Rival *rival = &rivals[i];
            rival->times[kept] = time_sqlite(rival->update, random_derive(ration.seed, 0)) / 1000;
            rival->ratios[kept] = ours[kept] / rival->times[kept];
        }
        if (tool_is_interrupted()) {
            return EXIT_INTERRUPTED;
        }
    }
    stage_check(stage);

    printf("The median of %d rounds, with its 95%% interval. SQLite is %s.\n", ROUNDS,
           sqlite3_libversion());
    print_estimate("execlab, 1000 partitions, microseconds", ours);
    for (int i = 0; i < ARRAY_LENGTH(rivals); i++) {
        print_estimate(arena_format(arena, "SQLite, %s PRIMARY KEY, microseconds", KEY_TYPES[i]),
                       rivals[i].times);
        print_estimate("  execlab / SQLite", rivals[i].ratios);
    }
    return 0;
}
