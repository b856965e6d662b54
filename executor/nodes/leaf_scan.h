/* leaf_scan.h: reads one leaf after another into a slot. In PostgreSQL: SeqScan and IndexScan. */
#pragma once

#include "executor/nodes/node.h"

typedef struct LeafScan {
    Node *node; /* The table scan that it works for. */
    OpenRelation *leaf;
    Value *values;      /* In the named table's layout. */
    Value *leaf_values; /* In the leaf's, if that differs. */
    int leaf_value_count;

    HeapScan *heap_scan;
    IndexScan *index_scan;
    KeyRange range;
    KeyLimit *equal;

    /* The values of an "= ANY" that the index is still to be searched for, or the hashed rows. */
    const List *pending;
    int next_pending;
} LeafScan;

/* Begins a pass over a leaf whose scan has been started. */
void leaf_scan_begin(LeafScan *scan, OpenRelation *leaf);

/* Points the slot at the leaf's next row that passes the filter. */
bool leaf_scan_next(LeafScan *scan);

/* Reads another version of the slot's current row, in `arena`, and points the slot at it. */
void leaf_scan_reread(Execution *execution, Arena *arena, int slot, RowId row);
