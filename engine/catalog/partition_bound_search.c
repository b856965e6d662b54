/*
 * partition_bound_search.c: finds the partition for a key, or in the way of a new bound. In
 * PostgreSQL: get_partition_for_tuple and check_new_partition_bound.
 */
#include "engine/catalog/partition_bound_table.h"

static const uint64_t HASH_SEED = 0x7a5b22367996dcfd;
static const uint64_t HASH_COMBINER = 0x49a0f4dd15e5a8e3;

BoundEntry partition_bounds_entry(const PartitionBounds *bounds, const RangeEdge *edges)
{
    BoundEntry entry = {.edges = edges, .kind = edges[0].kind, .owner = NO_PARTITION};
    if (bounds->is_flat) {
        entry.integer = entry.kind == RANGE_EDGE_VALUE ? edges[0].value.integer : 0;
    }
    return entry;
}

RangeEdge partition_bounds_edge(const PartitionBounds *bounds, const BoundEntry *entry, int column)
{
    if (bounds->is_flat) {
        return (RangeEdge){.kind = entry->kind, .value = value_from_integer(entry->integer)};
    }
    return entry->edges[column];
}

int partition_bounds_compare(const PartitionBounds *bounds, const BoundEntry *left,
                             const BoundEntry *right)
{
    if (left->kind != right->kind) {
        return left->kind - right->kind;
    }
    if (bounds->is_flat) {
        return (left->integer > right->integer) - (left->integer < right->integer);
    }
    for (int column = 0; column < bounds->key.column_count; column++) {
        const RangeEdge *left_edge = &left->edges[column];
        const RangeEdge *right_edge = &right->edges[column];
        if (left_edge->kind != RANGE_EDGE_VALUE || right_edge->kind != RANGE_EDGE_VALUE) {
            return left_edge->kind - right_edge->kind;
        }
        int order = bounds->comparators[column](left_edge->value, right_edge->value);
        if (order != 0) {
            return order;
        }
    }
    return 0;
}

int partition_bounds_rank(const PartitionBounds *bounds, const BoundEntry *entry, int limit)
{
    int low = 0;
    int high = limit;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (partition_bounds_compare(bounds, &bounds->entries[middle], entry) <= 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/*
 * How many entries of a flat table are at most `key`. Partitions tend to be equally wide, and then
 * interpolation finds the place with one look. Failing that comes a binary search whose steps
 * compile to conditional moves, since no branch predictor can guess them.
 */
static inline int rank_integer(const PartitionBounds *bounds, int64_t key)
{
    if (key < bounds->finite.lowest) {
        return bounds->finite.first;
    }
    if (key >= bounds->finite.highest) {
        return bounds->finite.end;
    }
    const BoundEntry *base = &bounds->entries[bounds->finite.first];
    int count = bounds->finite.end - bounds->finite.first;

    /* The half keeps a key that lies exactly on an edge from being rounded to below it. */
    double distance = (double)((uint64_t)key - (uint64_t)bounds->finite.lowest) + 0.5;
    int guess = (int)(distance * bounds->finite.density);
    if (guess < count - 1 && base[guess].integer <= key && key < base[guess + 1].integer) {
        return bounds->finite.first + guess + 1;
    }

    for (size_t left = (size_t)count; left > 1; left -= left / 2) {
        const BoundEntry *middle = base + left / 2;
        base = middle->integer <= key ? middle : base;
    }
    return (int)(base - bounds->entries) + 1;
}

/* The owner of a flat table's entry for exactly this integer. */
static inline int find_integer(const PartitionBounds *bounds, int64_t key)
{
    int rank = rank_integer(bounds, key);
    if (rank == 0 || bounds->entries[rank - 1].integer != key) {
        return NO_PARTITION;
    }
    return bounds->entries[rank - 1].owner;
}

static int compare_with_probe(const PartitionBounds *bounds, const BoundEntry *entry,
                              const BoundProbe *probe)
{
    for (int column = 0; column < bounds->key.column_count; column++) {
        RangeEdge edge = partition_bounds_edge(bounds, entry, column);
        if (column == probe->value_count) {
            return edge.kind - probe->rest;
        }
        if (edge.kind != RANGE_EDGE_VALUE) {
            return edge.kind;
        }
        int order = probe->comparators[column](edge.value, probe->values[column]);
        if (order != 0) {
            return order;
        }
    }
    return 0;
}

static int count_integers_below(const PartitionBounds *bounds, const BoundProbe *probe,
                                bool or_equal)
{
    if (probe->value_count == 0 && probe->rest == RANGE_EDGE_MINVALUE) {
        return or_equal ? bounds->finite.first : 0;
    }
    if (probe->value_count == 0) {
        return or_equal ? bounds->entry_count : bounds->finite.end;
    }
    int64_t key = probe->values[0].integer;
    if (or_equal) {
        return rank_integer(bounds, key);
    }
    return key == INT64_MIN ? bounds->finite.first : rank_integer(bounds, key - 1);
}

int partition_bounds_count_below(const PartitionBounds *bounds, const BoundProbe *probe,
                                 bool or_equal)
{
    if (bounds->is_flat &&
        (probe->value_count == 0 || probe->comparators[0] == type_compare_integers)) {
        return count_integers_below(bounds, probe, or_equal);
    }
    int low = 0;
    int high = bounds->entry_count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        int order = compare_with_probe(bounds, &bounds->entries[middle], probe);
        if (order < 0 || (order == 0 && or_equal)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static int64_t modulus_at(const PartitionBounds *bounds, int index)
{
    return bounds->entries[index].integer >> 32;
}

static int64_t remainder_at(const PartitionBounds *bounds, int index)
{
    return bounds->entries[index].integer & UINT32_MAX;
}

/* The first entry with a larger modulus than this one's. There are at most 31 moduli. */
static int next_modulus(const PartitionBounds *bounds, int index)
{
    return rank_integer(bounds, partition_hash_entry(modulus_at(bounds, index), UINT32_MAX));
}

uint64_t partition_hash_add(uint64_t hash, TypeId type, Value value)
{
    if (value.is_null) {
        return hash;
    }
    return hash ^ (type_hash(type, value, HASH_SEED) + HASH_COMBINER + (hash << 54) + (hash >> 7));
}

int partition_bounds_route_hash(const PartitionBounds *bounds, uint64_t hash)
{
    for (int index = 0; index < bounds->entry_count; index = next_modulus(bounds, index)) {
        int64_t modulus = modulus_at(bounds, index);
        int64_t remainder = (int64_t)(hash % (uint64_t)modulus);
        int owner = find_integer(bounds, partition_hash_entry(modulus, remainder));
        if (owner != NO_PARTITION) {
            return owner;
        }
    }
    return NO_PARTITION;
}

static int or_default(const PartitionBounds *bounds, int position)
{
    return position == NO_PARTITION ? bounds->default_position : position;
}

int partition_bounds_route_null(const PartitionBounds *bounds)
{
    return or_default(bounds, bounds->null_position);
}

/* The partition other than the default that holds a key, in a flat table. */
static inline int find_flat_key(const PartitionBounds *bounds, int64_t key)
{
    if (bounds->key.method == PARTITION_BY_LIST) {
        return find_integer(bounds, key);
    }
    int rank = rank_integer(bounds, key);
    return rank == 0 ? NO_PARTITION : bounds->entries[rank - 1].owner;
}

/* The same for any RANGE or LIST key, which may hold NULL. */
OUT_OF_LINE static int find_key(const PartitionBounds *bounds, const Value *key_values)
{
    for (int column = 0; column < bounds->key.column_count; column++) {
        if (key_values[column].is_null) {
            return bounds->null_position;
        }
    }
    BoundProbe probe = {
        .values = key_values,
        .comparators = bounds->comparators,
        .value_count = bounds->key.column_count,
    };
    int rank = partition_bounds_count_below(bounds, &probe, true);
    if (rank == 0) {
        return NO_PARTITION;
    }
    const BoundEntry *entry = &bounds->entries[rank - 1];
    if (bounds->key.method == PARTITION_BY_LIST && compare_with_probe(bounds, entry, &probe) != 0) {
        return NO_PARTITION;
    }
    return entry->owner;
}

OUT_OF_LINE static int route_by_hash(const PartitionBounds *bounds, const Value *key_values)
{
    uint64_t hash = 0;
    for (int column = 0; column < bounds->key.column_count; column++) {
        hash = partition_hash_add(hash, bounds->key.types[column].id, key_values[column]);
    }
    return partition_bounds_route_hash(bounds, hash);
}

int partition_bounds_route(const PartitionBounds *bounds, const Value *key_values)
{
    if (bounds->key.method == PARTITION_BY_HASH) {
        return route_by_hash(bounds, key_values);
    }
    if (bounds->is_flat && !key_values[0].is_null) {
        return or_default(bounds, find_flat_key(bounds, key_values[0].integer));
    }
    return or_default(bounds, find_key(bounds, key_values));
}

static int find_range_overlap(const PartitionBounds *bounds, const BoundClause *bound)
{
    BoundEntry lower = partition_bounds_entry(bounds, bound->lower);
    BoundEntry upper = partition_bounds_entry(bounds, bound->upper);
    int rank = partition_bounds_rank(bounds, &lower, bounds->entry_count);
    if (rank > 0 && bounds->entries[rank - 1].owner != NO_PARTITION) {
        return bounds->entries[rank - 1].owner;
    }
    /* It starts in a gap, and so must end by the time the next partition starts. */
    if (rank < bounds->entry_count &&
        partition_bounds_compare(bounds, &bounds->entries[rank], &upper) < 0) {
        return bounds->entries[rank].owner;
    }
    return NO_PARTITION;
}

static int find_list_overlap(const PartitionBounds *bounds, const BoundClause *bound)
{
    for (int i = 0; i < bound->value_count; i++) {
        int owner = find_key(bounds, &bound->values[i]);
        if (owner != NO_PARTITION) {
            return owner;
        }
    }
    return NO_PARTITION;
}

/* The first entry with this multiple of the bound's modulus that takes some of the bound's rows. */
static int find_finer_entry(const PartitionBounds *bounds, const BoundClause *bound,
                            int64_t modulus)
{
    int64_t remainder = bound->remainder;
    while (remainder < modulus) {
        int index = rank_integer(bounds, partition_hash_entry(modulus, remainder) - 1);
        if (index == bounds->entry_count || modulus_at(bounds, index) != modulus) {
            break;
        }
        int64_t excess = (remainder_at(bounds, index) - remainder) % bound->modulus;
        if (excess == 0) {
            return index;
        }
        remainder = remainder_at(bounds, index) - excess + bound->modulus;
    }
    return NO_PARTITION;
}

/* Of several, PostgreSQL names the one with the lowest remainder. An entry's index is its owner. */
static int find_hash_overlap(const PartitionBounds *bounds, const BoundClause *bound)
{
    int lowest = NO_PARTITION;
    for (int index = 0; index < bounds->entry_count; index = next_modulus(bounds, index)) {
        int64_t modulus = modulus_at(bounds, index);
        int found =
            modulus <= bound->modulus
                ? find_integer(bounds, partition_hash_entry(modulus, bound->remainder % modulus))
                : find_finer_entry(bounds, bound, modulus);
        if (found == NO_PARTITION) {
            continue;
        }
        if (lowest == NO_PARTITION || remainder_at(bounds, found) < remainder_at(bounds, lowest)) {
            lowest = found;
        }
    }
    return lowest;
}

int partition_bounds_find_overlap(const PartitionBounds *bounds, const BoundClause *bound)
{
    if (bound->is_default) {
        return bounds->default_position;
    }
    if (bounds->key.method == PARTITION_BY_RANGE) {
        return find_range_overlap(bounds, bound);
    }
    if (bounds->key.method == PARTITION_BY_LIST) {
        return find_list_overlap(bounds, bound);
    }
    return find_hash_overlap(bounds, bound);
}

static void check_range(Backend *backend, const PartitionBounds *bounds, const char *name,
                        const BoundClause *bound)
{
    BoundEntry lower = partition_bounds_entry(bounds, bound->lower);
    BoundEntry upper = partition_bounds_entry(bounds, bound->upper);
    if (partition_bounds_compare(bounds, &lower, &upper) < 0) {
        return;
    }
    Arena *arena = backend->arena;
    ErrorReport report = {
        .sqlstate = SQLSTATE_INVALID_OBJECT_DEFINITION,
        .message = arena_format(arena, "empty range bound specified for partition \"%s\"", name),
        .detail = arena_format(
            arena, "Specified lower bound (%s) is greater than or equal to upper bound (%s).",
            bound_clause_format_edges(backend, arena, &bounds->key, bound->lower),
            bound_clause_format_edges(backend, arena, &bounds->key, bound->upper)),
    };
    error_raise_report(backend, &report);
}

static void check_modulus(Backend *backend, const PartitionBounds *bounds, int modulus)
{
    for (int index = 0; index < bounds->entry_count; index = next_modulus(bounds, index)) {
        int other = (int)modulus_at(bounds, index);
        if (modulus % other == 0 || other % modulus == 0) {
            continue;
        }
        ErrorReport report = {
            .sqlstate = SQLSTATE_INVALID_OBJECT_DEFINITION,
            .message = "every hash partition modulus must be a factor of the next larger modulus",
            .detail = arena_format(
                backend->arena, "The new modulus %d is not %s %d, an existing partition's modulus.",
                modulus, other < modulus ? "divisible by" : "a factor of", other),
        };
        error_raise_report(backend, &report);
    }
}

void partition_bounds_check_new(Backend *backend, const PartitionBounds *bounds, const char *name,
                                const BoundClause *bound)
{
    if (bound->is_default) {
        return;
    }
    if (bounds->key.method == PARTITION_BY_RANGE) {
        check_range(backend, bounds, name, bound);
    } else if (bounds->key.method == PARTITION_BY_HASH) {
        assert(bound->remainder >= 0 && bound->remainder < bound->modulus);
        check_modulus(backend, bounds, bound->modulus);
    }
}
