/* modify_state.h: what a Modify node keeps, which the files of this folder share. */
#pragma once

#include "executor/nodes/node.h"
#include "executor/write/row_writer.h"

typedef struct Modify {
    Node node; /* Its branches are the subplans. */
    const ModifyPlan *plan;
    int slot; /* The target's. */
    RowWriter *writer;
    Value *new_values;
    const Value *missing_row; /* NULLs, for OLD or NEW where there is none. */

    RunTable result_relations; /* ResultRelation, by position. */
    struct OidLookup *lookup;  /* For result_lookup = oid_hash. */

    bool has_run;
    uint64_t row_count;
    List returned; /* Arrays of values. */
    int next_returned;
} Modify;
