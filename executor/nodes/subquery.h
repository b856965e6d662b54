/* subquery.h: subqueries inside expressions. In PostgreSQL: nodeSubplan.c. */
#pragma once

#include "executor/nodes/node.h"
#include "executor/nodes/row_table.h"

/* One that reads no outer row runs once, when first needed, and its result is kept. */
typedef struct Subquery {
    Node *node;
    bool has_run;
    Value exists;
    Value *fields; /* The row of a scalar subquery. */
    List rows;     /* SavedRow for an ANY or ALL that is not hashed, or a WITH query's values. */
    const Value *members; /* The values of an IN subquery other than NULL, and the same hashed. */
    int member_count;
    RowTable *hashed;
    bool has_null;
} Subquery;

/* Starts every subquery of the plan, so that all relations are opened before the first row. */
void subquery_start_all(Execution *execution);

/* `evaluation` must be a Node's. */
Value subquery_evaluate(const Expression *expression, Evaluation *evaluation);
