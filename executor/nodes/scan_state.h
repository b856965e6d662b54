/* scan_state.h: the rows, the position and the memory that the scan of a leaf works with. */
#pragma once

#include "executor/startup/execution.h"

typedef struct ScanState {
    Arena *arena;     /* For as long as the execution lasts. */
    Arena *row_arena; /* For what the filter computes. */
    Arena *key_arena; /* For the values that one pass searches for. */

    Value *values;      /* The row as it is read, in the named table's layout. */
    Value *leaf_values; /* In the leaf's, if that differs. */
    int leaf_value_count;
    Value *projected; /* The row as it is yielded, if the leaf has a projection. NULL until then. */
    IndexScan *index_scan;
} ScanState;

/* May give the leaf a state and descriptors of its own. Counts: scan_states_built. */
void scan_state_start(Execution *execution, OpenRelation *leaf, int slot);
