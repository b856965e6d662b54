/* test_partition_bounds.c: routing, overlaps and changes, against brute force and PostgreSQL. */
#include "tests/support/random_partitions.h"
#include "tests/support/testing.h"

static const int COLUMNS[] = {0, 1};

static PartitionKey key_of(Backend *backend, PartitionMethod method, TypeId first, TypeId second)
{
    Type types[] = {type_plain(first), type_plain(second)};
    return (PartitionKey){
        .method = method,
        .column_count = second == TYPE_INVALID ? 1 : 2,
        .columns = COLUMNS,
        .types = arena_copy(backend->arena, types, sizeof types),
    };
}

static PartitionBounds *add_range(Backend *backend, PartitionBounds *bounds, Oid oid, int64_t from,
                                  int64_t to)
{
    RangeEdge lower = {.value = value_from_integer(from)};
    RangeEdge upper = {.value = value_from_integer(to)};
    BoundClause bound = {.lower = &lower, .upper = &upper};
    return partition_bounds_add(backend, bounds, oid, &bound);
}

static Oid route_to_oid(const PartitionBounds *bounds, const Value *key_values)
{
    int position = partition_bounds_route(bounds, key_values);
    return position == NO_PARTITION ? INVALID_OID : partition_bounds_oid(bounds, position);
}

static Oid route_integer(const PartitionBounds *bounds, int64_t integer)
{
    Value key = value_from_integer(integer);
    return route_to_oid(bounds, &key);
}

static void assert_matches(Backend *backend, const PartitionBounds *bounds,
                           const SampleTable *table)
{
    for (int index = 0; index < sample_key_count(&table->key); index++) {
        Value values[2];
        sample_key(&table->key, index, values);
        assert_int_equal(route_to_oid(bounds, values), sample_table_route(table, values));
    }
    PartitionBounds *fresh =
        partition_bounds_build(backend, &table->key, table->oids, table->bounds, table->count);
    assert_int_equal(partition_bounds_count(bounds), table->count);
    assert_int_equal(partition_bounds_default(bounds), partition_bounds_default(fresh));
    for (int position = 0; position < table->count; position++) {
        assert_int_equal(partition_bounds_oid(bounds, position),
                         partition_bounds_oid(fresh, position));
    }
    partition_bounds_unpin(fresh);
}

static PartitionBounds *change_randomly(Backend *backend, PartitionBounds *bounds,
                                        SampleTable *table, Oid new_oid, uint64_t *seed)
{
    if (random_below(seed, MOST_SAMPLE_PARTITIONS) < (uint64_t)table->count) {
        int victim = (int)random_below(seed, table->count);
        Oid oid = table->oids[victim];
        table->count--;
        table->oids[victim] = table->oids[table->count];
        table->bounds[victim] = table->bounds[table->count];
        bounds = partition_bounds_remove(backend, bounds, oid);
        assert_ptr_equal(partition_bounds_remove(backend, bounds, oid), bounds);
        return bounds;
    }
    BoundClause bound = sample_bound(backend->arena, &table->key, seed);
    partition_bounds_check_new(backend, bounds, "new", &bound);
    bool overlaps = sample_table_overlaps(table, &bound);
    assert_int_equal(partition_bounds_find_overlap(bounds, &bound) != NO_PARTITION, overlaps);
    if (overlaps) {
        return bounds;
    }
    table->oids[table->count] = new_oid;
    table->bounds[table->count++] = bound;
    Value stored = bound_clause_serialize(backend->arena, &table->key, &bound);
    BoundClause loaded = bound_clause_deserialize(backend->arena, &table->key, stored);
    return partition_bounds_add(backend, bounds, new_oid, &loaded);
}

static void test_random_changes_agree_with_brute_force(void **state)
{
    Backend *backend = *state;
    uint64_t seed = 1;
    for (int round = 0; round < 150; round++) {
        SampleTable table = sample_table(backend->arena, &seed);
        PartitionBounds *bounds =
            partition_bounds_build(backend, &table.key, table.oids, table.bounds, table.count);
        for (Oid oid = 100; oid < 125; oid++) {
            SampleTable before = table;
            PartitionBounds *pinned = random_below(&seed, 5) == 0 ? bounds : NULL;
            if (pinned != NULL) {
                partition_bounds_pin(pinned);
            }
            bounds = change_randomly(backend, bounds, &table, oid, &seed);
            assert_matches(backend, bounds, &table);
            if (pinned != NULL) {
                assert_matches(backend, pinned, &before);
                partition_bounds_unpin(pinned);
            }
        }
        partition_bounds_unpin(bounds);
        arena_reset(backend->arena);
    }
}

static void test_many_ranges_of_even_and_uneven_width(void **state)
{
    Backend *backend = *state;
    const int64_t count = 3001;
    PartitionKey key = key_of(backend, PARTITION_BY_RANGE, TYPE_INT8, TYPE_INVALID);
    PartitionBounds *even = partition_bounds_build(backend, &key, NULL, NULL, 0);
    PartitionBounds *uneven = partition_bounds_build(backend, &key, NULL, NULL, 0);
    for (int64_t step = 0; step < count; step++) {
        int64_t i = step * 1234 % count;
        even = add_range(backend, even, i + 1, i * 49, (i + 1) * 49);
        uneven = add_range(backend, uneven, i + 1, i * i, (i + 1) * (i + 1));
    }
    for (int64_t i = 0; i < count; i++) {
        assert_int_equal(partition_bounds_oid(even, i), i + 1);
        assert_int_equal(route_integer(even, i * 49), i + 1);
        assert_int_equal(route_integer(even, i * 49 - 1), i);
        assert_int_equal(route_integer(uneven, i * i), i + 1);
        assert_int_equal(route_integer(uneven, i * i - 1), i);
    }
    partition_bounds_unpin(even);
    partition_bounds_unpin(uneven);
}

static void test_extreme_integers_differ_from_infinities(void **state)
{
    Backend *backend = *state;
    PartitionKey key = key_of(backend, PARTITION_BY_RANGE, TYPE_INT8, TYPE_INVALID);
    RangeEdge edges[] = {
        {.kind = RANGE_EDGE_MINVALUE},
        {.value = value_from_integer(INT64_MIN)},
        {.value = value_from_integer(INT64_MAX)},
        {.kind = RANGE_EDGE_MAXVALUE},
    };
    BoundClause ranges[] = {
        {.lower = &edges[0], .upper = &edges[1]},
        {.lower = &edges[1], .upper = &edges[2]},
        {.lower = &edges[2], .upper = &edges[3]},
    };
    PartitionBounds *bounds = partition_bounds_build(backend, &key, (Oid[]){1, 2, 3}, ranges, 3);
    assert_int_equal(route_integer(bounds, INT64_MIN), 2);
    assert_int_equal(route_integer(bounds, INT64_MAX - 1), 2);
    assert_int_equal(route_integer(bounds, INT64_MAX), 3);
    partition_bounds_unpin(bounds);
}

static int remainder_of(Backend *backend, PartitionKey key, const Value *key_values)
{
    PartitionBounds *bounds = partition_bounds_build(backend, &key, NULL, NULL, 0);
    for (int remainder = 7; remainder >= 0; remainder--) {
        BoundClause bound = {.modulus = 8, .remainder = remainder};
        bounds = partition_bounds_add(backend, bounds, remainder + 1, &bound);
    }
    int position = partition_bounds_route(bounds, key_values);
    partition_bounds_unpin(bounds);
    return position;
}

static void test_hash_placement_is_postgresqls(void **state)
{
    static const struct {
        const char *text;
        TypeId type;
        int remainder;
    } vectors[] = {
        {"0", TYPE_INT4, 0},
        {"-1", TYPE_INT2, 5},
        {"42", TYPE_INT4, 2},
        {"2147483647", TYPE_INT4, 7},
        {"5000000000", TYPE_INT8, 0},
        {"-5000000000", TYPE_INT8, 3},
        {"", TYPE_TEXT, 6},
        {"hello world", TYPE_TEXT, 0},
        {"hello world!", TYPE_TEXT, 4},
        {"héllo, partitioned world", TYPE_TEXT, 2},
        {"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", TYPE_UUID, 0},
        {"2024-02-29", TYPE_DATE, 7},
        {"2024-02-29 12:34:56.789", TYPE_TIMESTAMP, 2},
        {"1970-01-01 00:00:00", TYPE_TIMESTAMP, 1},
    };
    Backend *backend = *state;
    for (int i = 0; i < ARRAY_LENGTH(vectors); i++) {
        PartitionKey key = key_of(backend, PARTITION_BY_HASH, vectors[i].type, TYPE_INVALID);
        const char *text = vectors[i].text;
        Value value = type_read_text(backend, backend->arena, key.types[0], text, strlen(text));
        assert_int_equal(remainder_of(backend, key, &value), vectors[i].remainder);
    }
    PartitionKey pair = key_of(backend, PARTITION_BY_HASH, TYPE_INT4, TYPE_TEXT);
    Value one = value_from_integer(1);
    Value letter = value_from_string("a");
    assert_int_equal(remainder_of(backend, pair, (Value[]){one, letter}), 5);
    assert_int_equal(remainder_of(backend, pair, (Value[]){value_null(), letter}), 6);
    assert_int_equal(remainder_of(backend, pair, (Value[]){one, value_null()}), 0);
    assert_int_equal(remainder_of(backend, pair, (Value[]){value_null(), value_null()}), 0);
}

static void test_bad_bounds_are_refused(void **state)
{
    Backend *backend = *state;
    PartitionKey key = key_of(backend, PARTITION_BY_HASH, TYPE_INT4, TYPE_INVALID);
    BoundClause bound = {.modulus = 4};
    PartitionBounds *hashed = partition_bounds_build(backend, &key, (Oid[]){1}, &bound, 1);
    bound.modulus = 6;
    assert_raises(backend, "42P17", partition_bounds_check_new(backend, hashed, "p", &bound));
    bound.modulus = 3;
    assert_raises(backend, "42P17", partition_bounds_check_new(backend, hashed, "p", &bound));
    partition_bounds_unpin(hashed);

    key.method = PARTITION_BY_RANGE;
    RangeEdge edge = {.value = value_from_integer(5)};
    bound = (BoundClause){.lower = &edge, .upper = &edge};
    PartitionBounds *ranged = partition_bounds_build(backend, &key, NULL, NULL, 0);
    assert_raises(backend, "42P17", partition_bounds_check_new(backend, ranged, "p", &bound));
    assert_string_equal(backend->error.detail,
                        "Specified lower bound (5) is greater than or equal to upper bound (5).");
    partition_bounds_unpin(ranged);
}

static void assert_prints(Backend *backend, PartitionKey key, BoundClause bound,
                          const char *expected)
{
    Value stored = bound_clause_serialize(backend->arena, &key, &bound);
    BoundClause loaded = bound_clause_deserialize(backend->arena, &key, stored);
    TextBuffer output = text_buffer(backend->arena);
    bound_clause_print(backend, &key, &loaded, &output);
    assert_string_equal(output.data, expected);
}

static void test_stored_bounds_print_as_in_postgresql(void **state)
{
    Backend *backend = *state;
    RangeEdge lower[] = {{.value = value_from_integer(-1)}, {.kind = RANGE_EDGE_MINVALUE}};
    RangeEdge upper[] = {{.value = value_from_integer(1)}, {.value = value_from_integer(2)}};
    assert_prints(backend, key_of(backend, PARTITION_BY_RANGE, TYPE_INT4, TYPE_INT8),
                  (BoundClause){.lower = lower, .upper = upper},
                  "FOR VALUES FROM ('-1', MINVALUE) TO (1, '2')");

    PartitionKey list = key_of(backend, PARTITION_BY_LIST, TYPE_TEXT, TYPE_INVALID);
    Value values[] = {value_from_string("it's"), value_null(), value_from_string("")};
    assert_prints(backend, list, (BoundClause){.values = values, .value_count = 3},
                  "FOR VALUES IN ('it''s', NULL, '')");
    assert_prints(backend, list, (BoundClause){.is_default = true}, "DEFAULT");
    assert_prints(backend, key_of(backend, PARTITION_BY_HASH, TYPE_INT4, TYPE_INVALID),
                  (BoundClause){.modulus = 4, .remainder = 3},
                  "FOR VALUES WITH (modulus 4, remainder 3)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_changes_agree_with_brute_force),
        cmocka_unit_test(test_many_ranges_of_even_and_uneven_width),
        cmocka_unit_test(test_extreme_integers_differ_from_infinities),
        cmocka_unit_test(test_hash_placement_is_postgresqls),
        cmocka_unit_test(test_bad_bounds_are_refused),
        cmocka_unit_test(test_stored_bounds_print_as_in_postgresql),
    };
    return cmocka_run_group_tests(tests, set_up_bare_backend, tear_down_bare_backend);
}
