/* test_caches.c: what the catalog's caches show as DDL commits, rolls back and runs elsewhere. */
#include "engine/base/strategies.h"
#include "engine/catalog/catalog.h"
#include "engine/catalog/index_ancestors.h"
#include "engine/catalog/names.h"
#include "engine/catalog/partition_tree.h"
#include "tests/support/database.h"

#include <pthread.h>

/* These call below execlab.h, so the client must be inside BEGIN. */
static const Relation *open_table(Client *client, const char *name)
{
    Backend *backend = client->backend;
    RelationName relation = {.name = name, .location = -1};
    return names_open_relation(backend, backend->transaction_arena, &relation, LOCK_ACCESS_SHARE);
}

static void test_like_leaves_share_their_descriptions(void **state)
{
    Client *client = *state;
    run_sql(client, "CREATE TABLE t (k int PRIMARY KEY, v text) PARTITION BY LIST (k);"
                    "CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1);"
                    "CREATE TABLE t2 PARTITION OF t FOR VALUES IN (2);"
                    "CREATE TABLE t3 (v text, k int NOT NULL);"
                    "ALTER TABLE t ATTACH PARTITION t3 FOR VALUES IN (3)");
    run_sql(client, "BEGIN");
    const Relation *first = open_table(client, "t1");
    const Relation *second = open_table(client, "t2");
    const Relation *swapped = open_table(client, "t3");

    assert_ptr_equal(first->shape, second->shape);
    assert_ptr_equal(first->heap.layout, second->heap.layout);
    assert_ptr_equal(first->indexes[0].tree.key, second->indexes[0].tree.key);
    assert_int_equal((uintptr_t)first % 64, 0);
    assert_ptr_equal(first->indexes, (const char *)first - 64);

    assert_null(relation_column_map(client->backend->arena, first, second));
    const int *map = relation_column_map(client->backend->arena, first, swapped);
    assert_int_equal(map[0], 1);
    assert_int_equal(map[1], 0);
}

static void test_a_pinned_entry_outlives_its_invalidation(void **state)
{
    Client *client = *state;
    run_sql(client, "CREATE TABLE t (a int)");
    run_sql(client, "BEGIN");
    const Relation *before = open_table(client, "t");
    run_sql(client, "ALTER TABLE t ADD COLUMN b int");

    assert_true(before->is_stale);
    assert_int_equal(before->shape->column_count, 1);
    assert_int_equal(open_table(client, "t")->shape->column_count, 2);
    run_sql(client, "ROLLBACK");
    assert_sql_fails(client, "SELECT b FROM t", SQLSTATE_UNDEFINED_COLUMN);
}

static void assert_bounds_match_catalog(Client *client)
{
    Backend *backend = client->backend;
    run_sql(client, "BEGIN");
    const Relation *parent = open_table(client, "t");
    const PartitionBounds *bounds = relation_bounds(backend, backend->transaction_arena, parent);
    OidList children = partition_tree_children(backend, backend->arena, parent->oid, LOCK_NONE);
    assert_int_equal(partition_bounds_count(bounds), children.count);
    for (int i = 0; i < children.count; i++) {
        assert_true(oid_list_contains(&children, partition_bounds_oid(bounds, i)));
    }
    run_sql(client, "COMMIT");
}

/* Whether the statement succeeds does not matter: a failure is one more kind of rollback. */
static void change_random_partition(Client *client, uint64_t *seed)
{
    int table = (int)random_below(seed, 8);
    int key = (int)random_below(seed, 8);
    switch (random_below(seed, 4)) {
    case 0:
        query_outcome(client, "CREATE TABLE IF NOT EXISTS p%d PARTITION OF t FOR VALUES IN (%d)",
                      table, key);
        break;
    case 1:
        query_outcome(client, "DROP TABLE IF EXISTS p%d", table);
        break;
    case 2:
        query_outcome(client, "ALTER TABLE t DETACH PARTITION p%d", table);
        break;
    default:
        query_outcome(client, "ALTER TABLE t ATTACH PARTITION p%d FOR VALUES IN (%d)", table, key);
        break;
    }
}

static void test_cached_bounds_follow_random_ddl(void **state)
{
    Client *writer = *state;
    Client *reader = connect_client(writer, NULL);
    run_sql(writer, "CREATE TABLE t (k int) PARTITION BY LIST (k)");
    uint64_t seed = 7;
    for (int round = 0; round < 200; round++) {
        run_sql(writer, "BEGIN");
        for (int i = (int)random_below(&seed, 3); i >= 0; i--) {
            change_random_partition(writer, &seed);
        }
        run_sql(writer, random_below(&seed, 3) == 0 ? "ROLLBACK" : "COMMIT");
        assert_bounds_match_catalog(writer);
        if (random_below(&seed, 4) == 0) {
            assert_bounds_match_catalog(reader);
        }
    }
}

static void *churn_partitions(void *client)
{
    uint64_t seed = 11;
    for (int i = 0; i < 400; i++) {
        change_random_partition(client, &seed);
        query_outcome(client, "DELETE FROM t");
    }
    return NULL;
}

/* Writing to the default partition reads the bounds of a parent that the writer has not locked. */
static void test_cached_bounds_follow_concurrent_ddl(void **state)
{
    Client *client = *state;
    run_sql(client, "CREATE TABLE t (k int) PARTITION BY LIST (k);"
                    "CREATE TABLE rest PARTITION OF t DEFAULT");
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, churn_partitions, connect_client(client, NULL)),
                     0);
    int surprises = 0;
    for (int i = 0; i < 400; i++) {
        const char *outcome =
            query_outcome(client, "INSERT INTO %s VALUES (%d)", i % 3 == 0 ? "t" : "rest", i % 8);
        surprises += strcmp(outcome, "INSERT 0 1") != 0 && strcmp(outcome, "ERROR 23514") != 0;
        surprises += strcmp(query_outcome(client, "SELECT execlab_check('rest')"), "t") != 0;
    }
    pthread_join(thread, NULL);
    assert_int_equal(surprises, 0);
    assert_bounds_match_catalog(client);
}

static void test_a_new_partition_leaves_the_parent_cached(void **state)
{
    Client *client = *state;
    Backend *backend = client->backend;
    run_sql(client, "CREATE TABLE t (k int PRIMARY KEY) PARTITION BY LIST (k)");
    run_sql(client, "BEGIN");
    const Relation *parent = open_table(client, "t");
    const PartitionBounds *before = relation_bounds(backend, backend->transaction_arena, parent);
    run_sql(client, "CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1)");

    assert_false(parent->is_stale);
    assert_int_equal(partition_bounds_count(before), 0);
    const PartitionBounds *after = relation_bounds(backend, backend->transaction_arena, parent);
    assert_int_equal(partition_bounds_count(after), 1);
}

static void test_a_default_partition_follows_its_siblings(void **state)
{
    Client *client = *state;
    Client *other = connect_client(client, NULL);
    run_sql(client, "CREATE TABLE t (k int) PARTITION BY LIST (k);"
                    "CREATE TABLE rest PARTITION OF t DEFAULT PARTITION BY HASH (k);"
                    "CREATE TABLE leaf PARTITION OF rest FOR VALUES WITH (MODULUS 1, REMAINDER 0);"
                    "PREPARE put(int) AS INSERT INTO leaf VALUES ($1)");
    run_sql(client, "EXECUTE put(1)");
    run_sql(other, "CREATE TABLE two PARTITION OF t FOR VALUES IN (2)");
    assert_sql_fails(client, "EXECUTE put(2)", SQLSTATE_CHECK_VIOLATION);
    run_sql(other, "DROP TABLE two");
    run_sql(client, "EXECUTE put(2)");
}

static void test_a_prepared_name_follows_the_search_path(void **state)
{
    Client *client = *state;
    Client *other = connect_client(client, NULL);
    run_sql(client, "CREATE TABLE t (a int); INSERT INTO t VALUES (1);"
                    "SET search_path = front, public; PREPARE get AS SELECT a FROM t");
    assert_rows(client, "EXECUTE get", "1");

    run_sql(other, "CREATE SCHEMA front");
    assert_rows(client, "EXECUTE get", "1");
    run_sql(other, "CREATE TABLE front.t (a int); INSERT INTO front.t VALUES (2)");
    assert_rows(client, "SELECT a FROM t", "2");
    assert_rows(client, "EXECUTE get", "1"); /* As in PostgreSQL: the path is what it was. */
    run_sql(client, "DISCARD PLANS");
    assert_rows(client, "EXECUTE get", "2");

    run_sql(client, "BEGIN; CREATE TEMP TABLE t (a int); INSERT INTO t VALUES (3)");
    assert_rows(client, "EXECUTE get", "3");
    run_sql(client, "ROLLBACK");
    assert_rows(client, "EXECUTE get", "2");

    run_sql(other, "ALTER SCHEMA front RENAME TO back");
    assert_rows(client, "EXECUTE get", "1");
}

static void test_unrelated_ddl_keeps_plans(void **state)
{
    Client *client = *state;
    Client *other = connect_client(client, NULL);
    run_sql(client, "CREATE TABLE t (a int); PREPARE get AS SELECT a FROM t");
    run_sql(client, "EXECUTE get");
    run_sql(other, "CREATE TABLE u (a int); CREATE TEMP TABLE v (a int); CREATE ROLE r");
    run_sql(client, "EXECUTE get");
    assert_int_equal(last_count(client, COUNTER_PLANS_BUILT), 0);
}

static void test_a_name_is_looked_up_again_after_a_wait(void **state)
{
    Client *client = *state;
    Client *other = connect_client(client, NULL);
    run_sql(client, "CREATE TABLE t (a int); CREATE TABLE u (a int); INSERT INTO u VALUES (2)");
    run_sql(client, "BEGIN; DROP TABLE t; ALTER TABLE u RENAME TO t");
    start_sql(other, "SELECT a FROM t");
    run_sql(client, "COMMIT");
    assert_string_equal(finish_sql(other), "2");
}

static void test_rights_follow_grants_and_membership(void **state)
{
    Client *admin = *state;
    run_sql(admin, "CREATE ROLE staff; CREATE ROLE ann LOGIN; CREATE TABLE t (a int, b int);"
                   "GRANT SELECT (a) ON t TO staff");
    Client *ann = connect_client(admin, "ann");
    run_sql(ann, "PREPARE get AS SELECT count(a) FROM t");
    assert_sql_fails(ann, "EXECUTE get", SQLSTATE_INSUFFICIENT_PRIVILEGE);
    assert_sql_fails(ann, "SET ROLE staff", SQLSTATE_INSUFFICIENT_PRIVILEGE);
    assert_sql_fails(ann, "CREATE TABLE mine (a int)", SQLSTATE_INSUFFICIENT_PRIVILEGE);

    run_sql(admin, "GRANT staff TO ann");
    assert_rows(ann, "EXECUTE get", "0");
    assert_sql_fails(ann, "SELECT b FROM t", SQLSTATE_INSUFFICIENT_PRIVILEGE);
    run_sql(admin, "REVOKE SELECT ON t FROM staff");
    assert_sql_fails(ann, "EXECUTE get", SQLSTATE_INSUFFICIENT_PRIVILEGE);

    run_sql(admin, "GRANT INSERT ON t TO ann; ALTER TABLE t OWNER TO ann");
    assert_rows(ann, "EXECUTE get", "0");
    run_sql(ann, "REVOKE SELECT ON t FROM ann");
    assert_sql_fails(ann, "EXECUTE get", SQLSTATE_INSUFFICIENT_PRIVILEGE);
    run_sql(ann, "DELETE FROM t");
}

/* A root, `depth` - 1 levels below it and one leaf, each with these inherited indexes. */
static void create_chain(Client *client, int indexes, int depth)
{
    run_sql(client, "CREATE TABLE level0 (k int PRIMARY KEY, v int) PARTITION BY LIST (k)");
    for (int level = 1; level <= depth; level++) {
        run_sql(client, "CREATE TABLE level%d PARTITION OF level%d DEFAULT %s", level, level - 1,
                level < depth ? "PARTITION BY LIST (k)" : "");
    }
    for (int i = 1; i < indexes; i++) {
        run_sql(client, "CREATE INDEX ON level0 (v)");
    }
}

static void test_ancestor_probes(void **state)
{
    Client *client = *state;
    create_chain(client, 8, 2);
    run_sql(client, "CREATE INDEX ON level2 (k, v); CREATE INDEX ON level2 (v, k)");
    for (int i = 0; i < 2; i++) {
        run_sql(client, "INSERT INTO level0 VALUES (1, 1), (2, 2) ON CONFLICT (k) DO NOTHING");
    }
    bool keeps_nothing =
        strategy_index_ancestors(&client->backend->settings) == INDEX_ANCESTORS_CATALOG;
    int expected = keeps_nothing ? 8 * (2 + 1) + 2 : 0;
    assert_int_equal(last_count(client, COUNTER_ANCESTOR_PROBES), expected);
}

/* Asks the strategy about each index of the tree, which also fills its cache. */
static void assert_ancestor_count(Client *client, int expected)
{
    Backend *backend = client->backend;
    const Index *leaf = &open_table(client, "level2")->indexes[0];
    OidList stored = partition_tree_ancestors(backend, backend->arena, leaf->oid);
    assert_int_equal(stored.count, expected);

    List indexes = catalog_list(backend, backend->arena, (CatalogKey){.index = INDEX_BY_OID});
    list_for_each (IndexRow, row, &indexes) {
        OidList arbiters = {.items = &row->oid, .count = 1};
        assert_int_equal(index_ancestors_include(backend, leaf, &arbiters),
                         oid_list_contains(&stored, row->oid));
    }
}

static void assert_both_see(Client *writer, Client *reader, int expected)
{
    Client *clients[] = {writer, reader};
    for (int i = 0; i < ARRAY_LENGTH(clients); i++) {
        run_sql(clients[i], "BEGIN");
        assert_ancestor_count(clients[i], expected);
        run_sql(clients[i], "COMMIT");
    }
}

static void reparent(Client *writer, Client *reader, const char *sql, int before, int after)
{
    assert_both_see(writer, reader, before);
    run_sql(writer, "BEGIN; %s", sql);
    assert_ancestor_count(writer, after);
    run_sql(writer, "ROLLBACK");
    assert_both_see(writer, reader, before);
    run_sql(writer, "%s", sql);
    assert_both_see(writer, reader, after);
}

static void test_no_ancestor_goes_stale(void **state)
{
    Client *writer = *state;
    Client *reader = connect_client(writer, NULL);
    create_chain(writer, 1, 2);
    run_sql(writer, "CREATE TABLE top (k int PRIMARY KEY, v int) PARTITION BY LIST (k);"
                    "CREATE TABLE late (k int NOT NULL, v int) PARTITION BY LIST (k)");

    reparent(writer, reader, "ALTER TABLE top ATTACH PARTITION level0 DEFAULT", 2, 3);
    reparent(writer, reader, "ALTER TABLE level0 DETACH PARTITION level1", 3, 1);
    run_sql(writer, "ALTER TABLE late ATTACH PARTITION level1 DEFAULT;"
                    "ALTER TABLE ONLY late ADD PRIMARY KEY (k)");
    reparent(writer, reader, "ALTER INDEX late_pkey ATTACH PARTITION level1_pkey", 1, 2);

    run_sql(reader, "INSERT INTO late VALUES (1, 1)");
    assert_rows(reader, "INSERT INTO late VALUES (1, 2) ON CONFLICT (k) DO NOTHING", "INSERT 0 0");
}

static const char *const CATALOG[] = {"execlab.index_ancestors=catalog", NULL};
static const char *const CACHED_LIST[] = {"execlab.index_ancestors=cached_list", NULL};

#define DATABASE_TEST(test, settings)                                                              \
    cmocka_unit_test_prestate_setup_teardown(test, set_up_database, tear_down_database,            \
                                             (void *)(settings))

int main(void)
{
    const struct CMUnitTest tests[] = {
        DATABASE_TEST(test_like_leaves_share_their_descriptions, NULL),
        DATABASE_TEST(test_a_pinned_entry_outlives_its_invalidation, NULL),
        DATABASE_TEST(test_cached_bounds_follow_random_ddl, NULL),
        DATABASE_TEST(test_cached_bounds_follow_concurrent_ddl, NULL),
        DATABASE_TEST(test_a_new_partition_leaves_the_parent_cached, NULL),
        DATABASE_TEST(test_a_default_partition_follows_its_siblings, NULL),
        DATABASE_TEST(test_a_prepared_name_follows_the_search_path, NULL),
        DATABASE_TEST(test_unrelated_ddl_keeps_plans, NULL),
        DATABASE_TEST(test_a_name_is_looked_up_again_after_a_wait, NULL),
        DATABASE_TEST(test_rights_follow_grants_and_membership, NULL),
        DATABASE_TEST(test_ancestor_probes, CATALOG),
        DATABASE_TEST(test_ancestor_probes, CACHED_LIST),
        DATABASE_TEST(test_ancestor_probes, NULL),
        DATABASE_TEST(test_no_ancestor_goes_stale, CATALOG),
        DATABASE_TEST(test_no_ancestor_goes_stale, CACHED_LIST),
        DATABASE_TEST(test_no_ancestor_goes_stale, NULL),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
