/*
 * partition_bound_table.h: the sorted table inside PartitionBounds, which pruning reads too. In
 * PostgreSQL: PartitionBoundInfo. One table serves all three methods:
 *
 *   RANGE  an entry for each distinct edge. Its owner holds the keys from there up to the next
 *          entry, and is NO_PARTITION for a gap. Two gaps never follow each other.
 *   LIST   an entry for each value other than NULL.
 *   HASH   an entry for each partition, by modulus and then by remainder.
 *
 * Partitions are numbered in the order of their first entries. Then comes a list partition that
 * holds nothing but NULL, and then the default.
 */
#pragma once

#include "engine/catalog/partition_bounds.h"

typedef struct BoundEntry {
    union {
        int64_t integer;        /* In a flat table. */
        const RangeEdge *edges; /* In any other: one for each key column. */
    };
    RangeEdgeKind kind; /* The first column's. */
    int owner;
} BoundEntry;

/* Bounds belong to one connection. What routing reads comes first. */
struct PartitionBounds {
    BoundEntry *entries;
    Oid *oids; /* By position. */
    int pin_count;
    int default_position;
    bool is_flat; /* An entry is one integer, so a search follows no pointer and makes no call. */

    /* A flat table's entries other than MINVALUE and MAXVALUE, and how thickly they lie. */
    struct {
        int first;
        int end;
        int64_t lowest;
        int64_t highest;
        double density;
    } finite;

    PartitionKey key;
    int entry_count;
    int partition_count;
    int null_position;             /* The list partition that names NULL, or NO_PARTITION. */
    bool null_is_alone;            /* That partition has no entry. */
    const Comparator *comparators; /* For each key column, with its own type. */

    Arena *arena;
    Oid highest_oid; /* Ever held. It shows at once that a new table is not among `oids`. */
    int entry_capacity;
    int oid_capacity;
    int removed_entry_count; /* Their edges still take room in the arena. */
};

/* A place among the keys: values for the leading columns, and one infinity for all the others. */
typedef struct BoundProbe {
    const Value *values;
    const Comparator *comparators; /* Each takes a value of the key's type on its left. */
    int value_count;
    RangeEdgeKind rest;
} BoundProbe;

/* For RANGE and LIST: how many entries lie below the probe, or also at it. */
int partition_bounds_count_below(const PartitionBounds *bounds, const BoundProbe *probe,
                                 bool or_equal);

/* How many of the first `limit` entries lie below or at `entry`. */
int partition_bounds_rank(const PartitionBounds *bounds, const BoundEntry *entry, int limit);
int partition_bounds_compare(const PartitionBounds *bounds, const BoundEntry *left,
                             const BoundEntry *right);

/* An ownerless entry, which borrows the edges, and the edge that an entry has in one column. */
BoundEntry partition_bounds_entry(const PartitionBounds *bounds, const RangeEdge *edges);
RangeEdge partition_bounds_edge(const PartitionBounds *bounds, const BoundEntry *entry, int column);

/* Where a key with a NULL goes under RANGE and LIST, or NO_PARTITION. */
int partition_bounds_route_null(const PartitionBounds *bounds);

/* A key's hash starts at 0 and takes in each column in turn. */
uint64_t partition_hash_add(uint64_t hash, TypeId type, Value value);
int partition_bounds_route_hash(const PartitionBounds *bounds, uint64_t hash);

/* The integer in a hash partition's entry. */
static inline int64_t partition_hash_entry(int64_t modulus, int64_t remainder)
{
    return modulus << 32 | remainder;
}

/* One side of a range, such as "1, MAXVALUE". */
const char *bound_clause_format_edges(Backend *backend, Arena *arena, const PartitionKey *key,
                                      const RangeEdge *edges);
