/*
 * cells.h: the pieces into which a table's bounds cut the possible keys. Pruning combines sets of
 * cells rather than of partitions, because a list partition or a default holds many cells: two
 * conditions can each allow one of them, and yet have none in common.
 *
 *   RANGE  cell i lies between entries i - 1 and i.
 *   LIST   cell 2i + 1 is entry i, and cell 2i is the gap below it.
 *   HASH   cell i is partition i.
 *
 * Under RANGE and LIST, the keys with a NULL form one more cell.
 */
#pragma once

#include "engine/catalog/partition_bound_table.h"
#include "planner/prune/run_sets.h"

/* One end of an interval. Zeroed, it is open-ended. */
typedef struct KeyLimit {
    Value value;
    TypeId type;
    Comparator comparator; /* With the key's type on the left. NULL if there is no limit. */
    bool is_inclusive;
} KeyLimit;

/* What one key column may be. Zeroed, it may be anything. A box has one for each column. */
typedef struct KeyInterval {
    KeyLimit lower;
    KeyLimit upper;
    bool excludes_null;
    bool excludes_values;
} KeyInterval;

/* Orders the values of two limits that exist. */
int key_limit_compare(const KeyLimit *left, const KeyLimit *right);

/* Appends runs that do not overlap, of the cells in which keys from the box can lie. */
void cells_add_box(Arena *arena, const PartitionBounds *bounds, const KeyInterval *box,
                   RunList *cells);

/* The partitions that hold the cells. */
PartitionSet cells_to_partitions(Arena *arena, const PartitionBounds *bounds, const RunList *cells);
