/* random_partitions.c: small random partitioned tables, and brute-force answers about them. */
#include "tests/support/random_partitions.h"

#include "engine/catalog/partition_bound_table.h"
#include "tests/support/testing.h"

enum {
    SAMPLES_PER_COLUMN = LARGEST_SAMPLE - NULL_SAMPLE + 1
};

Value sample_value(TypeId type, int number)
{
    if (number == NULL_SAMPLE) {
        return value_null();
    }
    if (type == TYPE_TEXT) {
        return value_from_bytes(&"abcdefghijklm"[number + 1], 1);
    }
    return value_from_integer(number);
}

int sample_even_number(uint64_t *seed)
{
    return 2 * (int)random_below(seed, (LARGEST_SAMPLE + 1) / 2);
}

int sample_key_count(const PartitionKey *key)
{
    return key->column_count == 1 ? SAMPLES_PER_COLUMN : SAMPLES_PER_COLUMN * SAMPLES_PER_COLUMN;
}

void sample_key(const PartitionKey *key, int index, Value *values)
{
    for (int column = 0; column < key->column_count; column++) {
        values[column] =
            sample_value(key->types[column].id, NULL_SAMPLE + index % SAMPLES_PER_COLUMN);
        index /= SAMPLES_PER_COLUMN;
    }
}

/* The edges that come at `place` in key order. Each column has MINVALUE, even numbers, MAXVALUE. */
static const RangeEdge *edges_at(Arena *arena, const PartitionKey *key, int place)
{
    const int numbers = (LARGEST_SAMPLE + 1) / 2;
    int per_first_value = key->column_count == 1 ? 1 : numbers + 2;
    RangeEdge *edges = ARENA_NEW_ARRAY(arena, RangeEdge, 2);
    if (place < 0 || place >= numbers * per_first_value) {
        edges[0].kind = place < 0 ? RANGE_EDGE_MINVALUE : RANGE_EDGE_MAXVALUE;
        edges[1].kind = edges[0].kind;
        return edges;
    }
    edges[0].value = sample_value(key->types[0].id, 2 * (place / per_first_value));
    int second = place % per_first_value - 1;
    if (second < 0 || second == numbers) {
        edges[1].kind = second < 0 ? RANGE_EDGE_MINVALUE : RANGE_EDGE_MAXVALUE;
    } else {
        edges[1].value = sample_value(key->types[1].id, 2 * second);
    }
    return edges;
}

static BoundClause sample_range(Arena *arena, const PartitionKey *key, uint64_t *seed)
{
    const int numbers = (LARGEST_SAMPLE + 1) / 2;
    int places = key->column_count == 1 ? numbers : numbers * (numbers + 2);
    int lower = (int)random_below(seed, places + 1) - 1;
    int upper = lower + 1 + (int)random_below(seed, places / 3);
    return (BoundClause){.lower = edges_at(arena, key, lower),
                         .upper = edges_at(arena, key, upper)};
}

static BoundClause sample_list(Arena *arena, const PartitionKey *key, uint64_t *seed)
{
    int count = 1 + (int)random_below(seed, 3);
    Value *values = ARENA_NEW_ARRAY(arena, Value, count);
    for (int i = 0; i < count; i++) {
        int number = random_below(seed, 7) == 0 ? NULL_SAMPLE : sample_even_number(seed);
        values[i] = sample_value(key->types[0].id, number);
    }
    return (BoundClause){.values = values, .value_count = count};
}

BoundClause sample_bound(Arena *arena, const PartitionKey *key, uint64_t *seed)
{
    if (key->method == PARTITION_BY_HASH) {
        static const int moduli[] = {2, 6, 6, 12, 12, 24};
        int modulus = moduli[random_below(seed, ARRAY_LENGTH(moduli))];
        return (BoundClause){.modulus = modulus, .remainder = (int)random_below(seed, modulus)};
    }
    if (random_below(seed, 7) == 0) {
        return (BoundClause){.is_default = true};
    }
    return key->method == PARTITION_BY_RANGE ? sample_range(arena, key, seed)
                                             : sample_list(arena, key, seed);
}

SampleTable sample_table(Arena *arena, uint64_t *seed)
{
    static const PartitionMethod methods[] = {PARTITION_BY_RANGE, PARTITION_BY_RANGE,
                                              PARTITION_BY_LIST, PARTITION_BY_HASH};
    static const int columns[] = {0, 1};
    Type *types = ARENA_NEW_ARRAY(arena, Type, 2);
    for (int column = 0; column < 2; column++) {
        types[column] = type_plain(random_below(seed, 3) == 0 ? TYPE_TEXT : TYPE_INT4);
    }
    SampleTable table = {.key = {.columns = columns, .types = types, .column_count = 1}};
    table.key.method = methods[random_below(seed, ARRAY_LENGTH(methods))];
    if (table.key.method != PARTITION_BY_LIST) {
        table.key.column_count += (int)random_below(seed, 2);
    }
    int attempts = (int)random_below(seed, MOST_SAMPLE_PARTITIONS + 1);
    for (int i = 0; i < attempts; i++) {
        BoundClause bound = sample_bound(arena, &table.key, seed);
        if (!sample_table_overlaps(&table, &bound)) {
            table.bounds[table.count] = bound;
            table.oids[table.count] = table.count + 1;
            table.count++;
        }
    }
    return table;
}

static int compare_edges_with_key(const PartitionKey *key, const RangeEdge *edges,
                                  const Value *key_values)
{
    for (int column = 0; column < key->column_count; column++) {
        if (edges[column].kind != RANGE_EDGE_VALUE) {
            return edges[column].kind;
        }
        TypeId type = key->types[column].id;
        int order = type_comparator(type, type)(edges[column].value, key_values[column]);
        if (order != 0) {
            return order;
        }
    }
    return 0;
}

static bool range_contains(const PartitionKey *key, const BoundClause *bound,
                           const Value *key_values)
{
    for (int column = 0; column < key->column_count; column++) {
        if (key_values[column].is_null) {
            return false;
        }
    }
    return compare_edges_with_key(key, bound->lower, key_values) <= 0 &&
           compare_edges_with_key(key, bound->upper, key_values) > 0;
}

static bool list_contains(const PartitionKey *key, const BoundClause *bound, Value wanted)
{
    Comparator compare = type_comparator(key->types[0].id, key->types[0].id);
    for (int i = 0; i < bound->value_count; i++) {
        Value value = bound->values[i];
        if (value.is_null == wanted.is_null && (value.is_null || compare(value, wanted) == 0)) {
            return true;
        }
    }
    return false;
}

static bool hash_contains(const PartitionKey *key, const BoundClause *bound,
                          const Value *key_values)
{
    uint64_t hash = 0;
    for (int column = 0; column < key->column_count; column++) {
        hash = partition_hash_add(hash, key->types[column].id, key_values[column]);
    }
    return hash % (uint64_t)bound->modulus == (uint64_t)bound->remainder;
}

/* The default bound contains nothing by itself. */
static bool bound_contains(const PartitionKey *key, const BoundClause *bound,
                           const Value *key_values)
{
    if (bound->is_default) {
        return false;
    }
    if (key->method == PARTITION_BY_RANGE) {
        return range_contains(key, bound, key_values);
    }
    if (key->method == PARTITION_BY_LIST) {
        return list_contains(key, bound, key_values[0]);
    }
    return hash_contains(key, bound, key_values);
}

Oid sample_table_route(const SampleTable *table, const Value *key_values)
{
    Oid fallback = INVALID_OID;
    for (int i = 0; i < table->count; i++) {
        if (table->bounds[i].is_default) {
            fallback = table->oids[i];
        } else if (bound_contains(&table->key, &table->bounds[i], key_values)) {
            return table->oids[i];
        }
    }
    return fallback;
}

static bool bounds_overlap(const PartitionKey *key, const BoundClause *left,
                           const BoundClause *right)
{
    if (left->is_default || right->is_default) {
        return left->is_default && right->is_default;
    }
    if (key->method == PARTITION_BY_HASH) {
        int smaller = left->modulus < right->modulus ? left->modulus : right->modulus;
        return left->remainder % smaller == right->remainder % smaller;
    }
    for (int index = 0; index < sample_key_count(key); index++) {
        Value values[2];
        sample_key(key, index, values);
        if (bound_contains(key, left, values) && bound_contains(key, right, values)) {
            return true;
        }
    }
    return false;
}

bool sample_table_overlaps(const SampleTable *table, const BoundClause *bound)
{
    for (int i = 0; i < table->count; i++) {
        if (bounds_overlap(&table->key, &table->bounds[i], bound)) {
            return true;
        }
    }
    return false;
}
