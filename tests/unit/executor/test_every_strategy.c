/*
 * test_every_strategy.c: one script gives the same answers under every value of every strategy in
 * the settings table, server settings too. A strategy whose values all leave the same counts was
 * not reached, and fails the test: give it statements in SCRIPT, and a counter if it has none.
 */
#include "engine/base/list.h"
#include "engine/base/settings_table.h"
#include "tests/support/database.h"

#include <string.h>

enum {
    WIDE_LEAVES = 66, /* Some strategies begin at 64. */
    EXECUTIONS = 7,   /* The sixth is the first that may choose a generic plan. */
};

static const char SCHEMA[] =
    "CREATE TABLE t (k int PRIMARY KEY, v int CHECK (v < 900), note text) PARTITION BY RANGE (k);"
    "CREATE TABLE t_low PARTITION OF t FOR VALUES FROM (0) TO (10);"
    "CREATE TABLE t_odd (note text, v int CONSTRAINT t_v_check CHECK (v < 900), k int NOT NULL);"
    "ALTER TABLE t ATTACH PARTITION t_odd FOR VALUES FROM (10) TO (20);"
    "CREATE TABLE t_sub PARTITION OF t FOR VALUES FROM (20) TO (40) PARTITION BY HASH (k);"
    "CREATE TABLE t_sub_0 PARTITION OF t_sub FOR VALUES WITH (MODULUS 2, REMAINDER 0);"
    "CREATE TABLE t_sub_1 PARTITION OF t_sub FOR VALUES WITH (MODULUS 2, REMAINDER 1);"
    "INSERT INTO t SELECT g, g, 'n' || g FROM generate_series(0, 39, 2) g;"
    "CREATE TABLE head (k int PRIMARY KEY); INSERT INTO head VALUES (2), (12), (22);"
    "CREATE TABLE middle (k int PRIMARY KEY REFERENCES head); INSERT INTO middle VALUES (2);"
    "CREATE TABLE tail (k int REFERENCES middle); INSERT INTO tail VALUES (2);"
    "CREATE TABLE wide (k int, v int) PARTITION BY LIST (k);"
    "CREATE VIEW shown AS SELECT k, v FROM t WHERE v < 800;"
    "CREATE ROLE stranger; CREATE VIEW hollow AS TABLE t; ALTER VIEW hollow OWNER TO stranger";

/* A statement with $1 is prepared, and executed for several keys. Only such a one may fail. */
static const char *const SCRIPT[] = {
    "INSERT INTO wide SELECT g, 0 FROM generate_series(0, 65) g",
    "UPDATE wide SET v = v + 1 WHERE k = $1 RETURNING k, v",
    "SET plan_cache_mode = force_generic_plan",
    "UPDATE wide SET v = v + 1 WHERE k >= $1",
    "SELECT sum(k * v) FROM wide",
    "SELECT * FROM t WHERE k = $1",
    "SELECT * FROM t WHERE k = $1 FOR UPDATE",
    "SELECT * FROM t WHERE k = (SELECT $1)",
    "SELECT * FROM t WHERE k IN ($1, 1, 30, 31, 32) ORDER BY k",
    "SELECT head.k, v FROM head JOIN t USING (k) WHERE head.k > $1 ORDER BY 1",
    "SELECT count(*), min(k), max(k) FROM t WHERE k >= $1",
    "SELECT k FROM t WHERE k > $1 ORDER BY k LIMIT 2",
    "UPDATE t SET v = v + 1 WHERE k = $1 RETURNING note, v",
    "UPDATE t SET v = v * 40 WHERE k IN ($1, 2)",
    "UPDATE t SET k = k + 9 WHERE k = $1 RETURNING tableoid::regclass",
    "DELETE FROM t WHERE k = $1 + 2 RETURNING *",
    "INSERT INTO t VALUES ($1, 1) ON CONFLICT (k) DO UPDATE SET v = t.v + 1 RETURNING *",
    "UPDATE shown SET v = v + 1 WHERE k = $1 RETURNING old.v, new.v",
    "SELECT * FROM hollow WHERE k = $1 + 10",
    ("MERGE INTO t USING (SELECT 1) s ON k = $1 + 10 WHEN MATCHED THEN UPDATE SET k = k - 1 WHEN "
     "NOT MATCHED THEN INSERT VALUES ($1 + 1, 0)"),
    ("WITH next AS (SELECT k FROM t WHERE k > $1 ORDER BY k LIMIT 1 FOR UPDATE SKIP LOCKED), taken "
     "AS (UPDATE t SET v = 0 WHERE k IN (SELECT k FROM next) RETURNING k) TABLE taken"),
    "ALTER TABLE t DETACH PARTITION t_sub",
    "INSERT INTO t_sub VALUES (20 + $1 / 2, 1) ON CONFLICT (k) DO NOTHING",
    "ALTER TABLE t ATTACH PARTITION t_sub FOR VALUES FROM (20) TO (40)",
    "INSERT INTO t VALUES ($1, 2) ON CONFLICT (k) DO UPDATE SET v = 0",
    "SELECT tableoid::regclass, * FROM t ORDER BY k",
    "SET ROLE stranger",
    "DELETE FROM t WHERE k = $1 + 40",
    "RESET ROLE",
    "TRUNCATE head CASCADE",
    "SELECT count(*) FROM tail",
    "INSERT INTO head VALUES (1)",
    "TRUNCATE head CASCADE",
    "TRUNCATE head, middle, tail",
    "DROP TABLE tail",
    "DROP TABLE wide",
    "CHECKPOINT",
    "SELECT sum(v) FROM t",
};

/* It chooses between two searches of the same buffers, and no counter tells them apart. */
static const char UNCOUNTED[] = "execlab.drop_threshold";

/* Some values override others, so each is tried among the old designs and among the new. */
static const char *const SURROUNDINGS[] = {"pg14", "best"};

typedef struct Outcome {
    const char *answers[ARRAY_LENGTH(SCRIPT)];
    CounterValues counts;
} Outcome;

static const char *answer(Arena *arena, Client *client, const char *sql)
{
    if (strstr(sql, "$1") == NULL) {
        return arena_copy_string(arena, query_text(client, "%s", sql));
    }
    const char *answers = "";
    run_sql(client, "PREPARE p(int) AS %s", sql);
    for (int i = 0; i < EXECUTIONS; i++) {
        answers =
            arena_format(arena, "%s%s\n", answers, query_outcome(client, "EXECUTE p(%d)", i * 6));
    }
    run_sql(client, "DEALLOCATE p");
    return answers;
}

static Outcome run_script(Arena *arena, const char *preset, const char *assignment)
{
    const char *settings[] = {"shared_buffers=4MB", "max_connections=4",
                              arena_format(arena, "execlab.preset=%s", preset), assignment, NULL};
    Client *client = open_database(NULL, settings);
    run_sql(client, "%s", SCHEMA);
    for (int i = 0; i < WIDE_LEAVES; i++) {
        run_sql(client, "CREATE TABLE wide_%d PARTITION OF wide FOR VALUES IN (%d)", i, i);
    }
    Outcome outcome;
    for (int i = 0; i < ARRAY_LENGTH(SCRIPT); i++) {
        outcome.answers[i] = answer(arena, client, SCRIPT[i]);
    }
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++) {
        outcome.counts.values[counter] = counters_total(client->backend, counter);
    }
    outcome.counts.values[COUNTER_CHECKPOINTER_NANOSECONDS] = 0;
    close_database(client);
    return outcome;
}

static void assert_same_answers(const Outcome *expected, const Outcome *actual, const char *under)
{
    for (int i = 0; i < ARRAY_LENGTH(SCRIPT); i++) {
        if (strcmp(expected->answers[i], actual->answers[i]) != 0) {
            fail_msg("%s\nwith pruning off:\n%s\nwith %s:\n%s", SCRIPT[i], expected->answers[i],
                     under, actual->answers[i]);
        }
    }
}

/* A number is tried at both ends of its range. */
static List list_values(Arena *arena, const Setting *setting)
{
    List values = {0};
    if (setting->kind == SETTING_INTEGER) {
        list_append(arena, &values, arena_format(arena, "%d", setting->minimum));
        list_append(arena, &values, arena_format(arena, "%d", setting->maximum));
    }
    for (int i = 0; i < setting->choice_count; i++) {
        list_append(arena, &values, setting->choices[i].name);
    }
    return values;
}

static bool is_taken_by(const char *preset, const Setting *setting, const char *value)
{
    const Setting *presets = setting_find("execlab.preset");
    int position = 0;
    while (strcmp(presets->choices[position].name, preset) != 0) {
        position++;
    }
    return strcmp(value, setting_value_in_preset(setting, position)) == 0;
}

/* Returns whether some value changed the counts from those of the preset alone. */
static bool try_values(Arena *arena, const Setting *setting, const char *preset,
                       const Outcome *usual)
{
    bool is_reached = false;
    List values = list_values(arena, setting);
    list_for_each (const char, value, &values) {
        if (!is_taken_by(preset, setting, value)) {
            const char *assignment = arena_format(arena, "%s=%s", setting->name, value);
            Outcome outcome = run_script(arena, preset, assignment);
            assert_same_answers(usual, &outcome, arena_format(arena, "%s, %s", preset, assignment));
            is_reached |= memcmp(&outcome.counts, &usual->counts, sizeof(CounterValues)) != 0;
        }
    }
    return is_reached;
}

static void test_every_value_is_reached_and_gives_the_same_answers(void **state)
{
    Arena *arena = ((Backend *)*state)->arena;
    Outcome reference = run_script(arena, SURROUNDINGS[0], "enable_partition_pruning=off");
    Outcome usual[ARRAY_LENGTH(SURROUNDINGS)];
    for (int i = 0; i < ARRAY_LENGTH(SURROUNDINGS); i++) {
        usual[i] = run_script(arena, SURROUNDINGS[i], NULL);
        assert_same_answers(&reference, &usual[i], SURROUNDINGS[i]);

        /* Counts that varied by themselves would make every strategy look reached. */
        Outcome again = run_script(arena, SURROUNDINGS[i], NULL);
        assert_memory_equal(&again.counts, &usual[i].counts, sizeof(CounterValues));
    }

    for (int position = 0; setting_at(position) != NULL; position++) {
        const Setting *setting = setting_at(position);
        if (setting->study == NULL || setting->kind == SETTING_PRESET) {
            continue;
        }
        bool is_reached = strcmp(setting->name, UNCOUNTED) == 0;
        for (int i = 0; i < ARRAY_LENGTH(SURROUNDINGS); i++) {
            is_reached |= try_values(arena, setting, SURROUNDINGS[i], &usual[i]);
        }
        if (!is_reached) {
            fail_msg("no value of %s changes a counter of the script", setting->name);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_value_is_reached_and_gives_the_same_answers),
    };
    return cmocka_run_group_tests(tests, set_up_bare_backend, tear_down_bare_backend);
}
