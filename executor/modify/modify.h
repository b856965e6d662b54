/* modify.h: runs an INSERT, UPDATE or DELETE. In PostgreSQL: nodeModifyTable.c. */
#pragma once

#include "executor/nodes/node.h"
#include "executor/write/row_writer.h"

typedef struct Modify {
    Node node; /* For evaluating expressions. */
    const ModifyPlan *plan;
    int slot; /* The target's. */
    RowWriter *writer;
    Node **subplans;
    Value *new_values;

    RunTable result_relations; /* ResultRelation, by position. */
    NumberMap leaves_by_oid;   /* PlanRelation, for result_lookup = oid_hash. */
    Oid last_oid;
    ResultRelation *last_result;

    bool has_run;
    List returned; /* Arrays of values. */
    int next_returned;
} Modify;

/* Builds the result relations that the strategy wants at start-up, which locks them. */
Modify *modify_create(Execution *execution);

void modify_start_subplans(Modify *modify);

/* The first call makes every change. Then come the rows of RETURNING, and NULL. */
const Value *modify_next_row(Modify *modify);

/* For this folder. */

/* Fills new_values from `old_values`, or from NULLs if that is NULL, and the assignments. */
void modify_compute_row(Modify *modify, const Value *old_values, const List *assignments);

/* Counts new_values as stored in `leaf`, and computes RETURNING for it. */
void modify_report_new_row(Modify *modify, const Relation *leaf);
