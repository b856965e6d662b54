/*
 * leaf_expressions.h: whether each leaf gets compiled copies of the expressions that are evaluated
 * on its rows. All count: expression_nodes_compiled, and for a whole row columns_projected.
 */
#pragma once

#include "engine/expression/program.h"
#include "executor/startup/execution.h"

/* May give the leaf a method, a recheck and a projection of its own. */
void leaf_expressions_for_scan(Execution *execution, OpenRelation *leaf, const TableScanPlan *scan);

/* The slot's row with the assignments applied. NULL if the shared trees are to be evaluated. */
const Program *leaf_expressions_for_new_row(Execution *execution, int slot,
                                            const List *assignments);

/* One output for each expression, or NULL likewise. */
const Program *leaf_expressions_for_list(Execution *execution, const List *expressions);
