/* modify.h: runs an INSERT, UPDATE or DELETE. In PostgreSQL: nodeModifyTable.c. */
#pragma once

#include "executor/nodes/node.h"
#include "executor/write/row_writer.h"

typedef struct Modify {
    Node node; /* Its branches are the subplans. */
    const ModifyPlan *plan;
    int slot; /* The target's. */
    RowWriter *writer;
    Value *new_values;

    RunTable result_relations; /* ResultRelation, by position. */
    struct OidLookup *lookup;  /* For result_lookup = oid_hash. */

    bool has_run;
    uint64_t row_count;
    List returned; /* Arrays of values. */
    int next_returned;
} Modify;

/*
 * Makes the execution's Modify nodes, and the result relations that the strategy wants at start-up,
 * which locks them. Each node later makes all its changes when it is first asked for a row.
 */
void modify_create_all(Execution *execution);

/* Runs the nodes that nobody has read. Then, with every row in place, it checks foreign keys. */
void modify_finish_all(Execution *execution);

/* For this folder. */

/* Fills `new_values` from `old_values`, or from NULLs if that is NULL, and the assignments. */
void modify_compute_row(Modify *modify, const Value *old_values, const List *assignments,
                        Value *new_values);

/* Counts the node's new_values as stored in `leaf`, and computes RETURNING for it. */
void modify_report_new_row(Modify *modify, const Relation *leaf);
