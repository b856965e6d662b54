/* test_truncate.c: the rows that TRUNCATE's foreign-key look-up reads, and the tables it finds. */
#include "tests/support/database.h"

static const char *const FK_LOOKUPS[] = {"seqscan", "range", "bloom_range", "bloom_all", "probe"};
static const char *const CASCADE_LOOKUPS[] = {"whole_list", "new_only"};

enum {
    COMBINATION_COUNT = ARRAY_LENGTH(FK_LOOKUPS) * ARRAY_LENGTH(CASCADE_LOOKUPS)
};

static void choose_combination(Client *client, int number)
{
    run_sql(client, "SET execlab.fk_lookup = %s; SET execlab.cascade_lookup = %s",
            FK_LOOKUPS[number % ARRAY_LENGTH(FK_LOOKUPS)],
            CASCADE_LOOKUPS[number / ARRAY_LENGTH(FK_LOOKUPS)]);
}

static uint64_t rows_read(Client *client, const char *fk_lookup, const char *sql)
{
    run_sql(client, "SET execlab.fk_lookup = %s", fk_lookup);
    run_sql(client, "%s", sql);
    return last_count(client, COUNTER_CONSTRAINT_ROWS_READ);
}

static void create_pair(Client *client, const char *name, int key_count)
{
    run_sql(client, "CREATE TABLE %s_pk (id int PRIMARY KEY); CREATE TABLE %s_fk (id int)", name,
            name);
    for (int i = 0; i < key_count; i++) {
        run_sql(client, "ALTER TABLE %s_fk ADD FOREIGN KEY (id) REFERENCES %s_pk", name, name);
    }
}

static void test_keys_in_between(void **state)
{
    Client *client = *state;
    const int before = 7;
    const int between = 100;
    create_pair(client, "before", before);
    create_pair(client, "old", 1);
    create_pair(client, "between", between);
    create_pair(client, "new", 1);

    const char *sql = "TRUNCATE old_pk, old_fk, new_pk, new_fk";
    int64_t whole_table = query_integer(client, "SELECT count(*) FROM pg_constraint");
    assert_int_equal(rows_read(client, "seqscan", sql), whole_table);
    assert_int_equal(rows_read(client, "range", sql), between + 2);
    assert_int_equal(rows_read(client, "bloom_range", sql), between + 2);
    assert_int_equal(rows_read(client, "bloom_all", sql), before + between + 2);
    assert_int_equal(rows_read(client, "probe", sql), 2);
}

static void test_only_tables_with_triggers_are_looked_up(void **state)
{
    Client *client = *state;
    run_sql(client, "CREATE TABLE t (id int PRIMARY KEY)");
    assert_int_equal(rows_read(client, "seqscan", "TRUNCATE t"), 0);
    assert_int_equal(rows_read(client, "seqscan", "TRUNCATE t CASCADE"), 2); /* Key, NOT NULL. */
    run_sql(client, "CREATE TRIGGER quiet BEFORE UPDATE ON t FOR EACH ROW "
                    "EXECUTE FUNCTION suppress_redundant_updates_trigger()");
    assert_int_equal(rows_read(client, "seqscan", "TRUNCATE t"), 2);
}

static void test_commit_looks_up_only_after_using_a_temporary_table(void **state)
{
    Client *client = *state;
    run_sql(client, "CREATE TEMP TABLE pk (id int PRIMARY KEY) ON COMMIT DELETE ROWS;"
                    "CREATE TEMP TABLE fk (id int REFERENCES pk) ON COMMIT DELETE ROWS");
    assert_int_equal(rows_read(client, "seqscan", "SELECT 1"), 0);
    assert_int_equal(rows_read(client, "seqscan", "INSERT INTO pk VALUES (1)"), 3);
    assert_int_equal(rows_read(client, "probe", "INSERT INTO pk VALUES (1)"), 1);
}

/* Half a million rows take the thread sanitizer too long, and involve only one thread. */
#ifdef __SANITIZE_THREAD__
#define LONGEST_CHAIN 100
#else
#define LONGEST_CHAIN 1000
#endif

static void test_chain(void **state)
{
    static const struct {
        int length;
        uint64_t whole_list;
    } CHAINS[] = {{10, 54}, {100, 5049}, {1000, 500499}};

    Client *client = *state;
    run_sql(client, "SET client_min_messages = warning; CREATE TABLE c1 (id int PRIMARY KEY)");
    int length = 1;
    for (int i = 0; i < ARRAY_LENGTH(CHAINS) && CHAINS[i].length <= LONGEST_CHAIN; i++) {
        for (; length < CHAINS[i].length; length++) {
            run_sql(client, "CREATE TABLE c%d (id int PRIMARY KEY REFERENCES c%d)", length + 1,
                    length);
        }
        run_sql(client, "SET execlab.cascade_lookup = whole_list");
        assert_int_equal(rows_read(client, "range", "TRUNCATE c1 CASCADE"), CHAINS[i].whole_list);
        if (length < 1000) {
            assert_int_equal(rows_read(client, "probe", "TRUNCATE c1 CASCADE"),
                             CHAINS[i].whole_list);
        }
        run_sql(client, "SET execlab.cascade_lookup = new_only");
        assert_int_equal(rows_read(client, "probe", "TRUNCATE c1 CASCADE"), length - 1);
    }
}

enum {
    GRAPH_COUNT = 6,
    TABLE_COUNT = 10,
    KEY_COUNT = 5,
    TRIALS_PER_GRAPH = 4,
};

/* Tables are bits. 0 is partitioned into 1 and 2, 2 into 3 and 4, and 5 into 6. */
static const unsigned SUBTREES[TABLE_COUNT] = {0x1F, 0x2,  0x1C, 0x8,   0x10,
                                               0x60, 0x40, 0x80, 0x100, 0x200};
static const unsigned LEAVES = 0x3DA;

typedef struct Key {
    int from;
    int to;
} Key;

static void create_graph(Client *client, Key *keys, uint64_t *seed)
{
    run_sql(client,
            "CREATE TABLE t0 (id int PRIMARY KEY, up int) PARTITION BY LIST (id);"
            "CREATE TABLE t1 PARTITION OF t0 FOR VALUES IN (1);"
            "CREATE TABLE t2 PARTITION OF t0 FOR VALUES IN (3, 4) PARTITION BY LIST (id);"
            "CREATE TABLE t3 PARTITION OF t2 FOR VALUES IN (3);"
            "CREATE TABLE t4 PARTITION OF t2 FOR VALUES IN (4);"
            "CREATE TABLE t5 (id int PRIMARY KEY, up int) PARTITION BY LIST (id);"
            "CREATE TABLE t6 PARTITION OF t5 DEFAULT;"
            "CREATE TABLE t7 (id int PRIMARY KEY, up int);"
            "CREATE TABLE t8 (id int PRIMARY KEY, up int);"
            "CREATE TABLE t9 (id int PRIMARY KEY, up int);"
            "INSERT INTO t0 VALUES (1), (3), (4); INSERT INTO t5 VALUES (6);"
            "INSERT INTO t7 VALUES (7); INSERT INTO t8 VALUES (8); INSERT INTO t9 VALUES (9)");
    for (int i = 0; i < KEY_COUNT; i++) {
        keys[i].from = (int)random_below(seed, TABLE_COUNT);
        keys[i].to = (int)random_below(seed, TABLE_COUNT);
        run_sql(client, "ALTER TABLE t%d ADD FOREIGN KEY (up) REFERENCES t%d", keys[i].from,
                keys[i].to);
    }
}

static unsigned tables_reached(const Key *keys, unsigned tables)
{
    for (int round = 0; round < KEY_COUNT; round++) {
        for (int i = 0; i < KEY_COUNT; i++) {
            if ((tables & SUBTREES[keys[i].to]) != 0) {
                tables |= SUBTREES[keys[i].from];
            }
        }
    }
    return tables;
}

/* Each leaf holds one row, with the leaf's number. */
static unsigned leaves_with_rows(Client *client)
{
    return (unsigned)query_integer(
        client, "SELECT coalesce(sum(power(2, id)), 0)::int FROM (SELECT id FROM t0 UNION ALL "
                "SELECT id FROM t5 UNION ALL SELECT id FROM t7 UNION ALL SELECT id FROM t8 "
                "UNION ALL SELECT id FROM t9) AS leaves");
}

static void check_truncation(Client *client, const Key *keys, int first, int second)
{
    unsigned named = SUBTREES[first] | SUBTREES[second];
    unsigned reached = tables_reached(keys, named);

    run_sql(client, "BEGIN; TRUNCATE t%d, t%d CASCADE", first, second);
    assert_int_equal(leaves_with_rows(client), LEAVES & ~reached);
    run_sql(client, "ROLLBACK; BEGIN");
    assert_string_equal(query_outcome(client, "TRUNCATE t%d, t%d", first, second),
                        reached == named ? "TRUNCATE TABLE" : "ERROR 0A000");
    run_sql(client, "ROLLBACK");
}

static void test_random_graphs_under_every_strategy(void **state)
{
    Client *client = *state;
    uint64_t seed = 1;
    run_sql(client, "SET client_min_messages = warning");
    for (int graph = 0; graph < GRAPH_COUNT; graph++) {
        Key keys[KEY_COUNT];
        create_graph(client, keys, &seed);
        for (int trial = 0; trial < TRIALS_PER_GRAPH; trial++) {
            int first = (int)random_below(&seed, TABLE_COUNT);
            int second = (int)random_below(&seed, TABLE_COUNT);
            for (int i = 0; i < COMBINATION_COUNT; i++) {
                choose_combination(client, i);
                check_truncation(client, keys, first, second);
            }
        }
        run_sql(client, "DROP TABLE t0, t5, t7, t8, t9");
        assert_rows(client, "SELECT count(*) FROM pg_constraint", "0");
    }
}

static void test_cascade_finds_a_key_added_while_it_waits(void **state)
{
    Client *client = *state;
    Client *alterer = connect_client(client, NULL);
    for (int i = 0; i < COMBINATION_COUNT; i++) {
        choose_combination(client, i);
        run_sql(client, "CREATE TABLE top (id int PRIMARY KEY);"
                        "CREATE TABLE mid (id int PRIMARY KEY REFERENCES top);"
                        "CREATE TABLE late (id int); INSERT INTO late VALUES (NULL)");
        run_sql(alterer, "BEGIN; ALTER TABLE late ADD FOREIGN KEY (id) REFERENCES mid");
        start_sql(client, "TRUNCATE top CASCADE");
        run_sql(alterer, "COMMIT");
        assert_string_equal(finish_sql(client), "TRUNCATE TABLE");
        assert_rows(client, "SELECT count(*) FROM late", "0");
        run_sql(client, "DROP TABLE top, mid, late");
    }
}

#define WITH_DATABASE(test)                                                                        \
    cmocka_unit_test_setup_teardown(test, set_up_database, tear_down_database)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_DATABASE(test_keys_in_between),
        WITH_DATABASE(test_only_tables_with_triggers_are_looked_up),
        WITH_DATABASE(test_commit_looks_up_only_after_using_a_temporary_table),
        WITH_DATABASE(test_chain),
        WITH_DATABASE(test_cascade_finds_a_key_added_while_it_waits),
        WITH_DATABASE(test_random_graphs_under_every_strategy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
