/*
 * partition_bounds.c: builds a table's bounds, and changes them a partition at a time. In
 * PostgreSQL: partition_bounds_create, which starts afresh after every change.
 */
#include "engine/catalog/partition_bound_table.h"

#include <stdlib.h>

/* A partition on its way into the table. */
typedef struct Newcomer {
    Oid oid;
    bool is_default;
    bool holds_null;
    BoundEntry *entries; /* Sorted and distinct. Their edges are borrowed. */
    int entry_count;
} Newcomer;

static int compare_entries(const void *left, const void *right, void *bounds)
{
    return partition_bounds_compare(bounds, left, right);
}

/* Sorts the entries and leaves one of each, with an owner if any had one. Returns their number. */
static int sort_entries(PartitionBounds *bounds, BoundEntry *entries, int count)
{
    qsort_r(entries, (size_t)count, sizeof(BoundEntry), compare_entries, bounds);
    int kept = 0;
    for (int i = 0; i < count; i++) {
        if (kept == 0 || partition_bounds_compare(bounds, &entries[kept - 1], &entries[i]) != 0) {
            entries[kept++] = entries[i];
        } else if (entries[i].owner != NO_PARTITION) {
            entries[kept - 1].owner = entries[i].owner;
        }
    }
    return kept;
}

static void describe_list(Arena *arena, PartitionBounds *bounds, const BoundClause *bound,
                          Newcomer *newcomer)
{
    RangeEdge *edges = ARENA_NEW_ARRAY(arena, RangeEdge, bound->value_count);
    int count = 0;
    for (int i = 0; i < bound->value_count; i++) {
        if (bound->values[i].is_null) {
            newcomer->holds_null = true;
        } else {
            edges[i].value = bound->values[i];
            newcomer->entries[count++] = partition_bounds_entry(bounds, &edges[i]);
        }
    }
    newcomer->entry_count = sort_entries(bounds, newcomer->entries, count);
}

static Newcomer describe(Arena *arena, PartitionBounds *bounds, Oid oid, const BoundClause *bound)
{
    Newcomer newcomer = {.oid = oid, .is_default = bound->is_default};
    if (bound->is_default) {
        return newcomer;
    }
    newcomer.entries = ARENA_NEW_ARRAY(arena, BoundEntry, bound->value_count + 2);
    switch (bounds->key.method) {
    case PARTITION_BY_RANGE:
        newcomer.entries[0] = partition_bounds_entry(bounds, bound->lower);
        newcomer.entries[1] = partition_bounds_entry(bounds, bound->upper);
        newcomer.entry_count = 2;
        break;
    case PARTITION_BY_LIST:
        describe_list(arena, bounds, bound, &newcomer);
        break;
    case PARTITION_BY_HASH:
        newcomer.entries[0].integer = partition_hash_entry(bound->modulus, bound->remainder);
        newcomer.entry_count = 1;
        break;
    }
    return newcomer;
}

static int compare_newcomers(const void *left_pointer, const void *right_pointer, void *bounds)
{
    const Newcomer *left = left_pointer;
    const Newcomer *right = right_pointer;
    if (left->entry_count > 0 && right->entry_count > 0) {
        return partition_bounds_compare(bounds, left->entries, right->entries);
    }
    if (left->is_default != right->is_default) {
        return left->is_default - right->is_default;
    }
    return right->entry_count - left->entry_count;
}

/* Gives the entries their own copies of their edges, in the table's arena. */
static void copy_edges(PartitionBounds *bounds, BoundEntry *entries, int count)
{
    if (bounds->is_flat) {
        return;
    }
    for (int i = 0; i < count; i++) {
        RangeEdge *edges = ARENA_NEW_ARRAY(bounds->arena, RangeEdge, bounds->key.column_count);
        for (int column = 0; column < bounds->key.column_count; column++) {
            edges[column].kind = entries[i].edges[column].kind;
            if (edges[column].kind == RANGE_EDGE_VALUE) {
                edges[column].value = value_copy(bounds->arena, entries[i].edges[column].value);
            }
        }
        entries[i].edges = edges;
    }
}

/* Ends every change, to keep what the search interpolates from up to date. */
static void measure_finite_entries(PartitionBounds *bounds)
{
    const BoundEntry *entries = bounds->entries;
    int first = 0;
    int end = bounds->entry_count;
    if (first < end && entries[first].kind == RANGE_EDGE_MINVALUE) {
        first++;
    }
    if (first < end && entries[end - 1].kind == RANGE_EDGE_MAXVALUE) {
        end--;
    }
    bool has_integers = bounds->is_flat && first < end;
    bounds->finite.first = first;
    bounds->finite.end = end;
    bounds->finite.lowest = has_integers ? entries[first].integer : 0;
    bounds->finite.highest = has_integers ? entries[end - 1].integer : 0;
    uint64_t span = (uint64_t)bounds->finite.highest - (uint64_t)bounds->finite.lowest;
    bounds->finite.density = span == 0 ? 0 : (double)(end - first - 1) / (double)span;
}

/* Empty bounds in a child of the scratch arena, so that an error before arena_keep frees them. */
static PartitionBounds *create_bounds(Backend *backend, const PartitionKey *key, int entry_capacity,
                                      int oid_capacity)
{
    Arena *arena = arena_create_child(backend->arena);
    PartitionBounds *bounds = ARENA_NEW(arena, PartitionBounds);
    bounds->arena = arena;
    bounds->pin_count = 1;
    bounds->default_position = NO_PARTITION;
    bounds->null_position = NO_PARTITION;

    bounds->key = *key;
    bounds->key.expressions = NULL; /* They end with the relation's entry. No search needs them. */
    bounds->key.types = arena_copy(arena, key->types, sizeof(Type) * key->column_count);
    bounds->key.columns = arena_copy(arena, key->columns, sizeof(int) * key->column_count);
    Comparator *comparators = ARENA_NEW_ARRAY(arena, Comparator, key->column_count);
    for (int column = 0; column < key->column_count; column++) {
        comparators[column] = type_comparator(key->types[column].id, key->types[column].id);
    }
    bounds->comparators = comparators;
    bounds->is_flat = key->method == PARTITION_BY_HASH ||
                      (key->column_count == 1 && comparators[0] == type_compare_integers);

    /* The spare room suits the change that usually follows. */
    bounds->entry_capacity = entry_capacity + 2;
    bounds->entries = ARENA_NEW_ARRAY(arena, BoundEntry, bounds->entry_capacity);
    bounds->oid_capacity = oid_capacity + 1;
    bounds->oids = ARENA_NEW_ARRAY(arena, Oid, bounds->oid_capacity);
    return bounds;
}

/* Records the partition at its position, and makes it the owner of its entries. */
static void seat(PartitionBounds *bounds, Newcomer *newcomer, int position)
{
    bounds->oids[position] = newcomer->oid;
    bounds->partition_count++;
    if (newcomer->oid > bounds->highest_oid) {
        bounds->highest_oid = newcomer->oid;
    }
    if (newcomer->is_default) {
        bounds->default_position = position;
    }
    if (newcomer->holds_null) {
        bounds->null_position = position;
        bounds->null_is_alone = newcomer->entry_count == 0;
    }
    for (int i = 0; i < newcomer->entry_count; i++) {
        bool is_upper_edge = bounds->key.method == PARTITION_BY_RANGE && i == 1;
        newcomer->entries[i].owner = is_upper_edge ? NO_PARTITION : position;
    }
}

PartitionBounds *partition_bounds_build(Backend *backend, const PartitionKey *key, const Oid *oids,
                                        const BoundClause *bounds, int count)
{
    int most_entries = 0;
    for (int i = 0; i < count; i++) {
        most_entries += key->method == PARTITION_BY_LIST ? bounds[i].value_count : 2;
    }
    PartitionBounds *table = create_bounds(backend, key, most_entries, count);

    Arena *scratch = arena_create_child(backend->arena);
    Newcomer *newcomers = ARENA_NEW_ARRAY(scratch, Newcomer, count + 1);
    for (int i = 0; i < count; i++) {
        newcomers[i] = describe(scratch, table, oids[i], &bounds[i]);
    }
    qsort_r(newcomers, (size_t)count, sizeof(Newcomer), compare_newcomers, table);
    for (int position = 0; position < count; position++) {
        Newcomer *newcomer = &newcomers[position];
        seat(table, newcomer, position);
        for (int i = 0; i < newcomer->entry_count; i++) {
            table->entries[table->entry_count++] = newcomer->entries[i];
        }
    }
    table->entry_count = sort_entries(table, table->entries, table->entry_count);
    copy_edges(table, table->entries, table->entry_count);
    measure_finite_entries(table);

    arena_destroy(scratch);
    arena_keep(table->arena);
    return table;
}

void partition_bounds_pin(PartitionBounds *bounds)
{
    bounds->pin_count++;
}

void partition_bounds_unpin(PartitionBounds *bounds)
{
    assert(bounds->pin_count > 0);
    bounds->pin_count--;
    if (bounds->pin_count == 0) {
        arena_destroy(bounds->arena);
    }
}

/* The bounds to change: these, or a copy if others read them or their arena is mostly waste. */
static PartitionBounds *begin_change(Backend *backend, PartitionBounds *bounds)
{
    bool is_wasteful = !bounds->is_flat && bounds->removed_entry_count > bounds->entry_count;
    if (bounds->pin_count == 1 && !is_wasteful) {
        return bounds;
    }
    PartitionBounds *copy =
        create_bounds(backend, &bounds->key, bounds->entry_count, bounds->partition_count);
    copy->entry_count = bounds->entry_count;
    copy->partition_count = bounds->partition_count;
    copy->highest_oid = bounds->highest_oid;
    copy->default_position = bounds->default_position;
    copy->null_position = bounds->null_position;
    copy->null_is_alone = bounds->null_is_alone;
    memcpy(copy->oids, bounds->oids, sizeof(Oid) * bounds->partition_count);
    memcpy(copy->entries, bounds->entries, sizeof(BoundEntry) * bounds->entry_count);
    copy_edges(copy, copy->entries, copy->entry_count);
    return copy;
}

/* Only now does the pin move, so that running out of memory leaves the caller as it was. */
static PartitionBounds *end_change(PartitionBounds *original, PartitionBounds *changed)
{
    measure_finite_entries(changed);
    if (changed != original) {
        arena_keep(changed->arena);
        partition_bounds_unpin(original);
    }
    return changed;
}

static void make_room(PartitionBounds *bounds, int new_entries)
{
    bounds->oids = arena_grow_array(bounds->arena, bounds->oids, bounds->partition_count,
                                    &bounds->oid_capacity, sizeof(Oid));
    while (bounds->entry_count + new_entries > bounds->entry_capacity) {
        bounds->entries = arena_grow_array(bounds->arena, bounds->entries, bounds->entry_capacity,
                                           &bounds->entry_capacity, sizeof(BoundEntry));
    }
}

static int count_partitions_with_entries(const PartitionBounds *bounds)
{
    int defaults = bounds->default_position == NO_PARTITION ? 0 : 1;
    return bounds->partition_count - defaults - (bounds->null_is_alone ? 1 : 0);
}

static int choose_position(const PartitionBounds *bounds, const Newcomer *newcomer)
{
    if (newcomer->is_default) {
        return bounds->partition_count;
    }
    int rank = bounds->entry_count;
    if (newcomer->entry_count > 0) {
        rank = partition_bounds_rank(bounds, newcomer->entries, bounds->entry_count);
    }
    if (rank == bounds->entry_count) {
        return count_partitions_with_entries(bounds);
    }
    if (bounds->key.method != PARTITION_BY_LIST) {
        return bounds->entries[rank].owner;
    }
    /* Lists interleave, so any earlier value may belong to the last partition before this one. */
    int position = 0;
    for (int i = 0; i < rank; i++) {
        if (bounds->entries[i].owner >= position) {
            position = bounds->entries[i].owner + 1;
        }
    }
    return position;
}

/* Frees a position by moving up the partitions from there onward. */
static void shift_positions(PartitionBounds *bounds, int first)
{
    if (first < count_partitions_with_entries(bounds)) {
        /* Each earlier partition has an entry before these partitions' first. */
        BoundEntry *end = bounds->entries + bounds->entry_count;
        for (BoundEntry *entry = bounds->entries + first; entry < end; entry++) {
            entry->owner += entry->owner >= first ? 1 : 0;
        }
    }
    if (bounds->null_position >= first) {
        bounds->null_position++;
    }
    if (bounds->default_position >= first) {
        bounds->default_position++;
    }
    memmove(&bounds->oids[first + 1], &bounds->oids[first],
            sizeof(Oid) * (bounds->partition_count - first));
}

/* A range shares the edges at which it touches its neighbours. Leaves the newcomer the others. */
static void share_edges(PartitionBounds *bounds, Newcomer *newcomer)
{
    int kept = 0;
    for (int i = 0; i < newcomer->entry_count; i++) {
        BoundEntry entry = newcomer->entries[i];
        int rank = partition_bounds_rank(bounds, &entry, bounds->entry_count);
        if (rank == 0 || partition_bounds_compare(bounds, &bounds->entries[rank - 1], &entry) < 0) {
            newcomer->entries[kept++] = entry;
        } else if (entry.owner != NO_PARTITION) {
            assert(bounds->entries[rank - 1].owner == NO_PARTITION);
            bounds->entries[rank - 1].owner = entry.owner;
        }
    }
    newcomer->entry_count = kept;
}

/* Works from the back, so that no entry moves twice. */
static void merge_entries(PartitionBounds *bounds, const Newcomer *newcomer)
{
    int unmoved = bounds->entry_count;
    for (int i = newcomer->entry_count - 1; i >= 0; i--) {
        int rank = partition_bounds_rank(bounds, &newcomer->entries[i], unmoved);
        memmove(&bounds->entries[rank + i + 1], &bounds->entries[rank],
                sizeof(BoundEntry) * (unmoved - rank));
        bounds->entries[rank + i] = newcomer->entries[i];
        unmoved = rank;
    }
    bounds->entry_count += newcomer->entry_count;
}

PartitionBounds *partition_bounds_add(Backend *backend, PartitionBounds *bounds, Oid oid,
                                      const BoundClause *bound)
{
    assert(partition_bounds_find_overlap(bounds, bound) == NO_PARTITION);
    PartitionBounds *changed = begin_change(backend, bounds);
    Newcomer newcomer = describe(backend->arena, changed, oid, bound);
    copy_edges(changed, newcomer.entries, newcomer.entry_count);
    make_room(changed, newcomer.entry_count);

    int position = choose_position(changed, &newcomer);
    shift_positions(changed, position);
    seat(changed, &newcomer, position);
    share_edges(changed, &newcomer);
    merge_entries(changed, &newcomer);
    return end_change(bounds, changed);
}

static void remove_entries(PartitionBounds *bounds, int position)
{
    BoundEntry *entries = bounds->entries;
    bool has_gaps = bounds->key.method == PARTITION_BY_RANGE;
    int kept = position; /* As in shift_positions, no earlier entry is concerned. */
    for (int i = position; i < bounds->entry_count; i++) {
        BoundEntry entry = entries[i];
        if (entry.owner == position) {
            entry.owner = NO_PARTITION;
        } else if (entry.owner > position) {
            entry.owner--;
        }
        bool ends_range = has_gaps && kept > 0 && entries[kept - 1].owner != NO_PARTITION;
        if (entry.owner != NO_PARTITION || ends_range) {
            entries[kept++] = entry;
        }
    }
    bounds->removed_entry_count += bounds->entry_count - kept;
    bounds->entry_count = kept;
}

static int position_after_removal(int position, int removed)
{
    if (position == removed) {
        return NO_PARTITION;
    }
    return position > removed ? position - 1 : position;
}

static int find_oid(const PartitionBounds *bounds, Oid oid)
{
    if (oid > bounds->highest_oid) {
        return NO_PARTITION;
    }
    for (int position = bounds->partition_count - 1; position >= 0; position--) {
        if (bounds->oids[position] == oid) {
            return position;
        }
    }
    return NO_PARTITION;
}

PartitionBounds *partition_bounds_remove(Backend *backend, PartitionBounds *bounds, Oid oid)
{
    int position = find_oid(bounds, oid);
    if (position == NO_PARTITION) {
        return bounds;
    }
    PartitionBounds *changed = begin_change(backend, bounds);
    if (position < count_partitions_with_entries(changed)) {
        remove_entries(changed, position);
    }
    if (position == changed->null_position) {
        changed->null_is_alone = false;
    }
    changed->null_position = position_after_removal(changed->null_position, position);
    changed->default_position = position_after_removal(changed->default_position, position);
    changed->partition_count--;
    memmove(&changed->oids[position], &changed->oids[position + 1],
            sizeof(Oid) * (changed->partition_count - position));
    return end_change(bounds, changed);
}

int partition_bounds_count(const PartitionBounds *bounds)
{
    return bounds->partition_count;
}

Oid partition_bounds_oid(const PartitionBounds *bounds, int position)
{
    assert(position >= 0 && position < bounds->partition_count);
    return bounds->oids[position];
}

int partition_bounds_default(const PartitionBounds *bounds)
{
    return bounds->default_position;
}
