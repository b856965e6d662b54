/* leaf_scan.h: reads one leaf after another into a slot. In PostgreSQL: SeqScan and IndexScan. */
#pragma once

#include "executor/nodes/node.h"
#include "executor/nodes/scan_state.h"

typedef struct LeafScan {
    Node *node; /* The table scan that it works for. */
    OpenRelation *leaf;
    const ScanMethod *method; /* The leaf's, or that of the arm of its OR which is being read. */
    const Btree *tree;
    int next_arm;
    int arm_end;
    ScanState *state; /* The leaf's own if it has one, and else shared_state. */
    ScanState shared_state;

    HeapScan *heap_scan; /* Its copy of a page stands for a pin, so all leaves share it. */
    KeyRange range;
    IndexLimit *equal;

    /* The values of an "= ANY" that are still to be searched for or fetched, or the hashed rows. */
    const List *pending;
    int next_pending;

    /* Leaves that share their state and their list of values sort it once in a pass. */
    const KeyCondition *sorted_key;
    const List *sorted_values;
    uint64_t sorted_pass;
} LeafScan;

void leaf_scan_initialize(LeafScan *scan, Node *node);

/* Begins a pass over a leaf whose scan has been started. Counts: scans_run, index_descents. */
void leaf_scan_begin(LeafScan *scan, OpenRelation *leaf);

/* The same for one arm of the leaf's OR, so that several scans can read the leaf side by side. */
void leaf_scan_begin_arm(LeafScan *scan, OpenRelation *leaf, int arm);

/* Points the slot at the leaf's next row that passes the filter. */
bool leaf_scan_next(LeafScan *scan);

/* Reads another version of the slot's current row, in `arena`, and points the slot at it. */
void leaf_scan_reread(Execution *execution, Arena *arena, int slot, RowId row);
