/*
 * test_flat.c: under the best strategies, a statement that touches few partitions does the same
 * work however many there are. Each is run in two schemas that differ only in that number.
 */
#include "tests/support/database.h"

enum {
    FEW = 10,
    MANY = 1000,
    MANY_OF_OTHER_KINDS = 80, /* Growth shows just as well here, and the set-up stays quick. */
    WIDTH = 20,               /* Keys in each range partition. */
};

/* Only the first FEW partitions and the last one hold rows. */
static void fill(Client *client, const char *table, const char *columns, int partitions)
{
    run_sql(client,
            "INSERT INTO %s SELECT %s FROM generate_series(0, %d) g WHERE g < %d OR g >= %d", table,
            columns, partitions * WIDTH - 1, FEW * WIDTH, (partitions - 1) * WIDTH);
}

static void create_events(Client *client, int partitions)
{
    run_sql(client, "CREATE TABLE events (id bigint PRIMARY KEY, device int, hits int) "
                    "PARTITION BY RANGE (id)");
    for (int i = 0; i < partitions; i++) {
        run_sql(client, "CREATE TABLE events_%d PARTITION OF events FOR VALUES FROM (%d) TO (%d)",
                i, i * WIDTH, (i + 1) * WIDTH);
    }
    fill(client, "events", "g, g % 5, 0", partitions);
    run_sql(client, "CREATE TABLE bookmarks (id int PRIMARY KEY, event bigint, owner int);"
                    "CREATE INDEX ON bookmarks (owner);"
                    "CREATE VIEW known_events AS SELECT id, hits FROM events WHERE device >= 0;"
                    "CREATE TABLE devices (id int PRIMARY KEY, name text);"
                    "INSERT INTO bookmarks SELECT g, 3 * g, g / 2 FROM generate_series(0, 60) g;"
                    "INSERT INTO devices SELECT g, 'd' || g FROM generate_series(0, 60) g");
}

/* A nullable key with a default and sub-partitions, a list, a hash, and a key of two columns. */
static void create_other_kinds(Client *client, int partitions)
{
    run_sql(client, "CREATE TABLE logs (note text, host int, at int) PARTITION BY RANGE (at);"
                    "CREATE TABLE logs_rest PARTITION OF logs DEFAULT;"
                    "CREATE TABLE lists (region int, id int) PARTITION BY LIST (region);"
                    "CREATE TABLE lists_null PARTITION OF lists FOR VALUES IN (NULL);"
                    "CREATE TABLE hashed (id int PRIMARY KEY, hits int) PARTITION BY HASH (id);"
                    "CREATE TABLE pairs (id int, tenant int, hits int, PRIMARY KEY (tenant, id)) "
                    "PARTITION BY RANGE (tenant, id);"
                    "CREATE INDEX ON logs (at)");
    for (int i = 0; i < partitions; i++) {
        run_sql(client,
                "CREATE TABLE logs_%d PARTITION OF logs FOR VALUES FROM (%d) TO (%d) "
                "PARTITION BY HASH (host)",
                i, i * WIDTH, (i + 1) * WIDTH);
        for (int half = 0; half < 2; half++) {
            run_sql(client,
                    "CREATE TABLE logs_%d_%d PARTITION OF logs_%d "
                    "FOR VALUES WITH (MODULUS 2, REMAINDER %d)",
                    i, half, i, half);
        }
        run_sql(client, "CREATE TABLE lists_%d PARTITION OF lists FOR VALUES IN (%d, %d)", i, 2 * i,
                2 * i + 1);
        run_sql(
            client,
            "CREATE TABLE hashed_%d PARTITION OF hashed FOR VALUES WITH (MODULUS %d, REMAINDER %d)",
            i, partitions, i);
        run_sql(client,
                "CREATE TABLE pairs_%d PARTITION OF pairs FOR VALUES FROM (%d, 0) TO (%d, 0)", i, i,
                i + 1);
    }
    fill(client, "logs", "'n', g % 7, g", partitions);
    run_sql(client, "INSERT INTO logs VALUES ('no time', 1, NULL)");
    fill(client, "lists", "g / 10, g", partitions);
    fill(client, "hashed", "g, 0", partitions);
    fill(client, "pairs", "g % 20, g / 20, 0", partitions);
}

static int set_up_schemas(void **state)
{
    set_up_database(state);
    run_sql(*state, "CREATE SCHEMA few; SET search_path = few");
    create_events(*state, FEW);
    create_other_kinds(*state, FEW);
    run_sql(*state, "CREATE SCHEMA many; SET search_path = many");
    create_events(*state, MANY);
    create_other_kinds(*state, MANY_OF_OTHER_KINDS);
    return 0;
}

/* A new connection, whose last statement ran this one on a warm generic plan. */
static Client *run_warm(Client *first, const char *schema, const char *statement)
{
    Client *client = connect_client(first, NULL);
    run_sql(client, "SET plan_cache_mode = force_generic_plan; SET search_path = %s", schema);
    run_sql(client, "PREPARE p(int) AS %s", statement);
    for (int i = 0; i < 2; i++) {
        const char *outcome = query_text(client, "EXECUTE p(7)");
        assert_string_not_equal(outcome, "");
        assert_string_not_equal(outcome, "UPDATE 0");
    }
    return client;
}

static void assert_flat(Client *first, const char *const *statements, int count)
{
    for (int i = 0; i < count; i++) {
        Client *few = run_warm(first, "few", statements[i]);
        Client *many = run_warm(first, "many", statements[i]);
        for (Counter counter = 0; counter < COUNTER_COUNT; counter++) {
            if (last_count(many, counter) > last_count(few, counter)) {
                fail_msg("%s grows from %d to %d in: %s", counter_name(counter),
                         (int)last_count(few, counter), (int)last_count(many, counter),
                         statements[i]);
            }
        }
        disconnect_client(few);
        disconnect_client(many);
    }
}

static void test_keys_from_joins(void **state)
{
    static const char *const STATEMENTS[] = {
        "SELECT e.hits FROM bookmarks b JOIN events e ON e.id = b.event WHERE b.id = $1",
        "SELECT e.hits FROM events e JOIN bookmarks b ON e.id = b.event WHERE b.id = $1",
        "SELECT e.hits FROM events e JOIN bookmarks b ON e.id = b.event WHERE b.owner = $1",
        "SELECT e.hits FROM events e RIGHT JOIN bookmarks b ON e.id = b.event WHERE b.id = $1",
        "SELECT e.hits FROM events e LEFT JOIN bookmarks b ON e.id = b.event WHERE b.id = $1",
        "SELECT d.name FROM devices d, events e, bookmarks b "
        "WHERE d.id = e.device AND e.id = b.event AND b.id = $1",
        "SELECT d.name FROM events e LEFT JOIN devices d ON d.id = e.device "
        "JOIN bookmarks b ON e.id = b.event WHERE b.id = $1",
        "SELECT d.name FROM bookmarks b LEFT JOIN (devices d JOIN events e ON d.id = e.device) "
        "ON e.id = b.event WHERE b.owner = $1",
        "SELECT e.hits FROM (SELECT * FROM events WHERE hits >= 0) e, bookmarks b "
        "WHERE e.id = b.event AND b.id = $1",
        "SELECT h.hits FROM hashed h JOIN events e ON h.id = e.device WHERE e.id = $1",
        "SELECT l.id FROM lists l JOIN bookmarks b ON l.region = b.owner WHERE b.id = $1",
        "SELECT p.hits FROM pairs p, bookmarks b WHERE p.id = $1 AND p.tenant = b.owner AND b.id = "
        "4",
        "SELECT l.at FROM logs l, bookmarks b WHERE l.at BETWEEN b.event AND b.event + 2 "
        "AND b.id = $1",
        "SELECT s.id FROM bookmarks b LEFT JOIN LATERAL (SELECT id FROM events WHERE id < b.event "
        "ORDER BY id DESC LIMIT 3) s ON true WHERE b.id = $1",
        "SELECT e.twice FROM bookmarks b LEFT JOIN (SELECT id, 2 * hits AS twice FROM events) e "
        "ON e.id = b.event WHERE b.owner = $1",
        "SELECT u.hits FROM (SELECT id, hits FROM events UNION ALL SELECT id::bigint, owner "
        "FROM bookmarks) u JOIN bookmarks b ON u.id = b.event WHERE b.id = $1",
        "UPDATE events e SET hits = hits + 1 FROM bookmarks b WHERE e.id = b.event AND b.id = $1",
        "UPDATE events e SET hits = hits + 1 FROM unnest(ARRAY[$1, 99]) w (id) WHERE e.id = w.id",
        "UPDATE hashed h SET hits = v.n FROM (VALUES ($1, 5)) v (id, n) WHERE h.id = v.id",
        "DELETE FROM events e USING bookmarks b WHERE e.id = b.event AND b.id = $1 AND hits < 0",
    };
    assert_flat(*state, STATEMENTS, ARRAY_LENGTH(STATEMENTS));
}

static void test_keys_from_subqueries_and_ors(void **state)
{
    static const char *const STATEMENTS[] = {
        "UPDATE events SET hits = hits + 1 WHERE id = (SELECT event FROM bookmarks WHERE id = $1)",
        "SELECT hits FROM events WHERE id IN (SELECT event FROM bookmarks WHERE owner = $1)",
        "SELECT hits FROM events e WHERE EXISTS "
        "(SELECT FROM bookmarks b WHERE b.event = e.id AND b.id = $1)",
        "SELECT hits FROM events e WHERE EXISTS "
        "(SELECT 1 FROM bookmarks b WHERE b.event = e.id AND b.owner = $1 LIMIT 1)",
        "SELECT hits FROM events e WHERE EXISTS "
        "(SELECT FROM bookmarks b WHERE e.id BETWEEN b.event AND b.event + 2 AND b.id = $1)",
        "SELECT id FROM bookmarks WHERE id = $1 AND event IN (SELECT id FROM events)",
        "SELECT id FROM bookmarks b WHERE id = $1 AND NOT EXISTS "
        "(SELECT FROM events e WHERE e.id = b.event AND hits < 0)",
        "SELECT hits FROM events WHERE id = $1 OR id = $1 + 100",
        "SELECT hits FROM events WHERE id BETWEEN $1 AND $1 + 2 OR id BETWEEN 90 AND $1 + 90",
        "SELECT hits FROM pairs WHERE (tenant, id) IN ((1, $1), ($1, 1))",
        "UPDATE events SET hits = hits + 1 WHERE id IN "
        "(SELECT id FROM events WHERE id >= $1 ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)",
        "UPDATE pairs SET hits = hits + 1 WHERE (tenant, id) IN (SELECT tenant, id FROM pairs "
        "ORDER BY tenant, id LIMIT $1 FOR UPDATE SKIP LOCKED)",
    };
    assert_flat(*state, STATEMENTS, ARRAY_LENGTH(STATEMENTS));
}

static void test_ordered_scans(void **state)
{
    static const char *const STATEMENTS[] = {
        "SELECT * FROM events ORDER BY id DESC LIMIT 1",
        "SELECT * FROM events WHERE id > $1 ORDER BY id LIMIT 30",
        "SELECT * FROM events WHERE device = 3 ORDER BY id DESC NULLS LAST LIMIT 2",
        "SELECT * FROM (SELECT id, hits + 1 FROM events) e ORDER BY id DESC LIMIT $1",
        "SELECT d.name FROM devices d JOIN events e ON d.id = e.device ORDER BY e.id DESC LIMIT 3",
        "SELECT max(id) FROM events",
        "SELECT min(id), max(id) FROM events WHERE id > $1",
        "SELECT * FROM events WHERE id = (SELECT max(id) FROM events)",
        "SELECT * FROM logs ORDER BY at DESC LIMIT 3",
        "SELECT * FROM logs ORDER BY at DESC NULLS LAST LIMIT 3",
        "SELECT * FROM logs WHERE at > $1 ORDER BY at, host DESC LIMIT 3",
        "SELECT max(at) FROM logs",
        "SELECT * FROM lists ORDER BY region DESC, id LIMIT 3",
        "SELECT min(region) FROM lists",
        "SELECT * FROM pairs ORDER BY tenant DESC, id DESC LIMIT 3",
        "SELECT * FROM pairs WHERE tenant = $1 ORDER BY id DESC LIMIT 3",
        "SELECT * FROM pairs WHERE (tenant, id) > (2, $1) ORDER BY tenant, id LIMIT 20",
    };
    assert_flat(*state, STATEMENTS, ARRAY_LENGTH(STATEMENTS));
}

static void test_order_through_joins_unions_and_groups(void **state)
{
    static const char *const STATEMENTS[] = {
        "SELECT e.id FROM bookmarks b JOIN events e ON e.id > b.event WHERE b.id = $1 "
        "ORDER BY e.id LIMIT 3",
        "SELECT l.at FROM logs l, (SELECT event FROM bookmarks ORDER BY id LIMIT 1 OFFSET $1) b "
        "WHERE l.at <= b.event ORDER BY l.at DESC LIMIT 1",
        "SELECT min(e.id) FROM events e JOIN bookmarks b ON e.id > b.event WHERE b.id = $1",
        "SELECT max(id) FROM events e WHERE EXISTS (SELECT FROM devices d WHERE d.id = e.device)",
        "SELECT id FROM events UNION ALL SELECT event FROM bookmarks ORDER BY id DESC LIMIT $1",
        "SELECT max(id) FROM (SELECT id FROM events UNION ALL SELECT event FROM bookmarks) u",
        "SELECT tenant, count(*) FROM pairs GROUP BY tenant ORDER BY tenant LIMIT 2",
        "SELECT e.id, count(b.id) FROM events e LEFT JOIN bookmarks b ON b.id = e.device "
        "GROUP BY e.id ORDER BY e.id DESC LIMIT 3",
        "SELECT * FROM (SELECT tenant, id % 2, sum(hits) FROM pairs GROUP BY 1, 2) g "
        "ORDER BY 1, 2 LIMIT 3",
    };
    assert_flat(*state, STATEMENTS, ARRAY_LENGTH(STATEMENTS));
}

static void test_merge_with_and_views(void **state)
{
    static const char *const STATEMENTS[] = {
        "MERGE INTO events e USING (VALUES ($1)) w (id) ON e.id = w.id "
        "WHEN MATCHED THEN UPDATE SET hits = hits + 1 WHEN NOT MATCHED THEN INSERT VALUES (w.id)",
        "MERGE INTO events e USING bookmarks b ON e.id = b.event AND b.id = $1 "
        "WHEN MATCHED THEN UPDATE SET hits = hits + 1",
        "WITH next AS (SELECT id FROM events WHERE id >= $1 ORDER BY id LIMIT 3 "
        "FOR UPDATE SKIP LOCKED), claimed AS (UPDATE events e SET hits = hits + 1 FROM next "
        "WHERE e.id = next.id RETURNING e.id) SELECT id FROM claimed",
        "WITH next AS MATERIALIZED (SELECT id FROM events ORDER BY id LIMIT $1 FOR UPDATE) "
        "UPDATE events SET hits = hits + 1 WHERE id IN (SELECT id FROM next)",
        "UPDATE known_events SET hits = hits + 1 WHERE id = $1",
        "UPDATE known_events e SET hits = hits + 1 FROM bookmarks b WHERE e.id = b.event AND b.id "
        "= $1",
        "SELECT * FROM known_events ORDER BY id DESC LIMIT $1",
        "SELECT max(id) FROM known_events",
    };
    assert_flat(*state, STATEMENTS, ARRAY_LENGTH(STATEMENTS));
}

/* A leaf is searched for the first value, for its own, and for the next one, which ends it. */
static void test_a_long_list_is_not_searched_whole_in_each_leaf(void **state)
{
    Client *client = connect_client(*state, NULL);
    for (int is_backward = 0; is_backward < 2; is_backward++) {
        assert_int_equal(
            query_integer(client,
                          "SELECT count(*) FROM (SELECT FROM many.events WHERE id = ANY "
                          "(ARRAY(SELECT generate_series(5, 199, 20))) ORDER BY id %s) s",
                          is_backward ? "DESC" : "ASC"),
            FEW);
        assert_in_range(last_count(client, COUNTER_INDEX_DESCENTS), FEW, 3 * FEW);
    }
}

/* Walking the events backward would pass the 20 in the last partition before it met a bookmark. */
static void test_an_aggregate_does_not_give_up_a_key_for_its_order(void **state)
{
    Client *client = connect_client(*state, NULL);
    run_sql(client, "SET search_path = many");
    assert_rows(client,
                "SELECT max(e.id) FROM bookmarks b JOIN events e ON e.id = b.event WHERE b.id < 2",
                "3");
    assert_int_equal(last_count(client, COUNTER_ROWS_SCANNED), 2 + 2);
    assert_rows(client,
                "SELECT owner, count(*) FROM bookmarks WHERE id > 58 GROUP BY 1 ORDER BY 1 LIMIT 1",
                "29|1");
    assert_int_equal(last_count(client, COUNTER_ROWS_SCANNED), 2);
}

static void test_a_unique_key_that_is_seen_twice_gives_no_wrong_order(void **state)
{
    Client *client = connect_client(*state, NULL);
    run_sql(client, "CREATE TABLE marks (id int PRIMARY KEY, low int);"
                    "CREATE TABLE other_marks (id int PRIMARY KEY, low int);"
                    "INSERT INTO marks VALUES (1, 7); INSERT INTO other_marks VALUES (1, 2)");
    run_sql(client, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM marks");
    run_sql(connect_client(*state, NULL), "DELETE FROM marks; DELETE FROM other_marks");
    run_sql(client, "INSERT INTO marks VALUES (1, 2); INSERT INTO other_marks VALUES (1, 7)");
    assert_rows(client, "SELECT low FROM marks WHERE id = 1 ORDER BY low", "2\n7");
    assert_rows(client, "SELECT low FROM other_marks WHERE id = 1 ORDER BY low", "2\n7");
    assert_sql_fails(client,
                     "SELECT e.id FROM marks m JOIN few.events e ON e.id > m.low WHERE m.id = 1 "
                     "ORDER BY e.id LIMIT 2",
                     SQLSTATE_SERIALIZATION_FAILURE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_keys_from_joins),
        cmocka_unit_test(test_keys_from_subqueries_and_ors),
        cmocka_unit_test(test_ordered_scans),
        cmocka_unit_test(test_order_through_joins_unions_and_groups),
        cmocka_unit_test(test_merge_with_and_views),
        cmocka_unit_test(test_a_long_list_is_not_searched_whole_in_each_leaf),
        cmocka_unit_test(test_an_aggregate_does_not_give_up_a_key_for_its_order),
        cmocka_unit_test(test_a_unique_key_that_is_seen_twice_gives_no_wrong_order),
    };
    return cmocka_run_group_tests(tests, set_up_schemas, tear_down_database);
}
