/*
 * test_equivalence.c: a strategy changes cost, never answers. Random statements run on two engines:
 * one under a random mix of all strategies, and one with pruning off. test_every_strategy.c tries
 * the values one at a time, and checks that each setting is reached.
 */
#include "engine/base/settings_table.h"
#include "tests/support/database.h"

#include <string.h>

enum {
    SEED_COUNT = 4,
    ROUNDS_PER_SEED = 60,
    EXECUTIONS_PER_ROUND = 8
};

/* Three levels, each method, defaults, a gap without one, and a leaf in another column order. */
static const char SCHEMA[] =
    "CREATE TABLE t (a int, b int, v int DEFAULT 0 CHECK (v < 40), UNIQUE (a, b))"
    "  PARTITION BY RANGE (a);"
    "CREATE TABLE t_low PARTITION OF t FOR VALUES FROM (0) TO (5);"
    "CREATE TABLE t_odd (v int, gone text, b int, a int, CONSTRAINT t_v_check CHECK (v < 40));"
    "ALTER TABLE t_odd DROP COLUMN gone;"
    "ALTER TABLE t ATTACH PARTITION t_odd FOR VALUES FROM (5) TO (8);"
    "CREATE TABLE t_list PARTITION OF t FOR VALUES FROM (10) TO (15) PARTITION BY LIST (b);"
    "CREATE TABLE t_list_1 PARTITION OF t_list FOR VALUES IN (0, 1, 2, 3, NULL);"
    "CREATE TABLE t_list_2 PARTITION OF t_list FOR VALUES IN (4, 5, 6, 7, 8, 9, 10, 11);"
    "CREATE TABLE t_rest PARTITION OF t DEFAULT PARTITION BY HASH (b);"
    "CREATE TABLE t_rest_0 PARTITION OF t_rest FOR VALUES WITH (MODULUS 2, REMAINDER 0);"
    "CREATE TABLE t_rest_1 PARTITION OF t_rest FOR VALUES WITH (MODULUS 2, REMAINDER 1);"
    "INSERT INTO t (a, b) SELECT g % 20, g / 20 * 3 FROM generate_series(0, 79) g;"
    "CREATE TABLE other (k int); INSERT INTO other VALUES (1), (6), (12), (19), (NULL);"
    "CREATE VIEW low AS SELECT v, b, a FROM t WHERE v < 30;"
    "CREATE ROLE stranger;"
    /* The stranger may use this view, but its owner may not use the table. */
    "CREATE VIEW hollow AS SELECT * FROM t; ALTER VIEW hollow OWNER TO stranger";

static const char *const CONDITIONS[] = {
    "a = $1",
    "a = $1 AND b = $2",
    "a BETWEEN $1 AND $2",
    "a > $1 AND b <= $2",
    "(a = $1 OR b = $2)",
    "a IN ($1, $2, 12)",
    "NOT (a <> $1 AND a < $2)",
    "(a IS NULL OR a = $1 + $2)",
    "a = 11 AND b <> $1",
    "a = (SELECT max(k) FROM other WHERE k <= $1)",
    "a IN (SELECT k FROM other) AND b < $1",
    "a < $1 AND a > $1",
    "a + b = $1 AND v > 5",
};

/* The two halves go around a condition. Index entries, and so unordered rows, may differ. */
static const char *const STATEMENTS[][2] = {
    {"SELECT tableoid::regclass, * FROM t WHERE ", " ORDER BY a, b, v"},
    {"SELECT k, count(a) FROM other LEFT JOIN t ON a = k AND ", " GROUP BY k ORDER BY k"},
    {"SELECT a, b FROM t WHERE ", " ORDER BY a, b FOR UPDATE"},
    {"SELECT a, count(*) FROM (SELECT a FROM t WHERE ",
     " UNION ALL SELECT k FROM other) u GROUP BY a ORDER BY a DESC LIMIT 3"},
    {"UPDATE t SET v = v + 7 WHERE ", ""},
    {"UPDATE t SET a = a + $2 - 8 WHERE ", ""},
    {"UPDATE t SET b = $1 WHERE ", ""},
    {"UPDATE t SET v = k FROM other WHERE a = k AND ", ""},
    {"DELETE FROM t WHERE v > 10 AND ", ""},
    {"INSERT INTO t SELECT b, a, 1 FROM t WHERE ", " ON CONFLICT DO NOTHING"},
    {"INSERT INTO t SELECT b, a, 2 FROM t WHERE ", " ON CONFLICT (a, b) DO NOTHING"},
    {"SELECT * FROM hollow WHERE ", " ORDER BY a, b, v"},
    {"UPDATE hollow SET v = v + 1 WHERE ", ""},
    {"UPDATE low SET b = $1 WHERE ", ""},
    {"WITH w AS (SELECT * FROM low) SELECT * FROM w WHERE ", " ORDER BY a, b, v"},
    {"WITH w AS (SELECT ctid AS place, a AS key FROM t WHERE ",
     " ORDER BY a, b, v LIMIT 2 FOR UPDATE), u AS (UPDATE t SET v = v + 3 FROM w WHERE a = key AND "
     "ctid = place RETURNING v - old.v AS rise) SELECT max(rise) FROM u"},
    {"WITH w AS (DELETE FROM t WHERE ", " RETURNING *) INSERT INTO t SELECT a, b, 0 FROM w"},
    {"MERGE INTO t USING (SELECT) s ON ",
     " WHEN MATCHED AND v > 20 THEN DELETE WHEN MATCHED THEN UPDATE SET v = v + 9 WHEN NOT MATCHED "
     "THEN INSERT VALUES ($1, $2)"},
    {"MERGE INTO t USING other o ON a = o.k AND ",
     " WHEN MATCHED THEN UPDATE SET a = a + 20 WHEN NOT MATCHED THEN INSERT VALUES (o.k, $2)"},
};

static const char *const DDL[] = {
    "CREATE INDEX t_low_b ON t_low (b)",
    "DROP INDEX t_low_b",
    "CREATE INDEX t_sum ON t ((a + b)) INCLUDE (v) WHERE v > 0",
    "DROP INDEX t_sum",
    "ALTER TABLE t_list DETACH PARTITION t_list_1 CONCURRENTLY",
    "ALTER TABLE t_list ATTACH PARTITION t_list_1 FOR VALUES IN (0, 1, 2, 3, NULL)",
    "ALTER TABLE t DETACH PARTITION t_odd",
    "ALTER TABLE t ATTACH PARTITION t_odd FOR VALUES FROM (5) TO (8)",
};

#define PICK(seed, array) (array)[random_below(seed, ARRAY_LENGTH(array))]

static bool is_strategy(const Setting *setting)
{
    return setting->study != NULL && setting->kind != SETTING_PRESET;
}

/* Nothing runs beside the statements, so an unsafe value must agree too. */
static const char *random_value(Arena *arena, const Setting *setting, uint64_t *seed)
{
    if (setting->kind == SETTING_INTEGER) {
        return arena_format(arena, "%d", (int)random_below(seed, 20));
    }
    return setting->choices[random_below(seed, setting->choice_count)].name;
}

/* Consecutive seeds take a server setting's values in turn. */
static Client *open_subject(Arena *arena, uint64_t seed)
{
    const char *assignments[MAX_STRATEGIES + 1] = {0};
    int count = 0;
    for (int i = 0; setting_at(i) != NULL; i++) {
        const Setting *setting = setting_at(i);
        if (is_strategy(setting) && setting->is_server) {
            assert_in_range(setting->choice_count, 1, SEED_COUNT);
            assignments[count++] = arena_format(
                arena, "%s=%s", setting->name, setting->choices[seed % setting->choice_count].name);
        }
    }
    return open_database(NULL, assignments);
}

static void choose_strategies(Client *client, Arena *arena, uint64_t *seed)
{
    for (int i = 0; setting_at(i) != NULL; i++) {
        const Setting *setting = setting_at(i);
        if (is_strategy(setting) && !setting->is_server) {
            run_sql(client, "SET %s = '%s'", setting->name, random_value(arena, setting, seed));
        }
    }
    static const char *const MODES[] = {"force_generic_plan", "force_generic_plan", "auto"};
    run_sql(client, "SET plan_cache_mode = %s", PICK(seed, MODES));
}

/* Returns what both said. */
static const char *compare(Client *subject, Client *reference, const char *sql)
{
    const char *expected = query_outcome(reference, "%s", sql);
    const char *actual = query_outcome(subject, "%s", sql);
    if (strcmp(expected, actual) != 0) {
        fail_msg("%s\nwith pruning off:\n%s\nwith it on:\n%s", sql, expected, actual);
    }
    return actual;
}

static const char *random_argument(Arena *arena, uint64_t *seed)
{
    int number = (int)random_below(seed, 23) - 1;
    return number == 21 ? "NULL" : arena_format(arena, "%d", number);
}

static void run_round(Client *subject, Client *reference, Arena *arena, uint64_t *seed)
{
    const char *const *halves = PICK(seed, STATEMENTS);
    const char *prepare = arena_format(arena, "PREPARE p(int, int) AS %s%s%s", halves[0],
                                       PICK(seed, CONDITIONS), halves[1]);
    assert_string_equal(compare(subject, reference, prepare), "PREPARE");
    for (int i = 0; i < EXECUTIONS_PER_ROUND; i++) {
        if (i % 4 == 0) {
            choose_strategies(subject, arena, seed);
        }
        if (random_below(seed, 10) == 0) {
            compare(subject, reference, PICK(seed, DDL));
        }
        const char *first = random_argument(arena, seed);
        compare(subject, reference,
                arena_format(arena, "EXECUTE p(%s, %s)", first, random_argument(arena, seed)));
    }

    /* NULL matches nothing, so most conditions now prune every partition. */
    compare(subject, reference, "SET ROLE stranger");
    assert_string_equal(compare(subject, reference, "EXECUTE p(NULL, NULL)"), "ERROR 42501");
    assert_string_equal(compare(subject, reference, "EXECUTE p(9, 9)"), "ERROR 42501");
    compare(subject, reference, "RESET ROLE; DEALLOCATE p");
    compare(subject, reference, "SELECT tableoid::regclass, * FROM t ORDER BY a, b, v");
}

static void test_mixed_strategies_agree_with_pruning_off(void **state)
{
    Backend *backend = *state;
    for (uint64_t first_seed = 1; first_seed <= SEED_COUNT; first_seed++) {
        Client *subject = open_subject(backend->arena, first_seed);
        Client *reference = open_database(NULL, NULL);
        run_sql(reference, "SET enable_partition_pruning = off; SET execlab.preset = pg14");
        run_sql(subject, "%s", SCHEMA);
        run_sql(reference, "%s", SCHEMA);

        uint64_t seed = first_seed;
        for (int round = 0; round < ROUNDS_PER_SEED; round++) {
            run_round(subject, reference, backend->arena, &seed);
        }
        close_database(subject);
        close_database(reference);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_mixed_strategies_agree_with_pruning_off),
    };
    return cmocka_run_group_tests(tests, set_up_bare_backend, tear_down_bare_backend);
}
