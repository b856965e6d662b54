/*
 * key_expressions.h: reads the keys of CREATE INDEX and PARTITION BY, which may hold expressions,
 * and a partial index's predicate. In PostgreSQL: ComputeIndexAttrs and ComputePartitionAttrs.
 */
#pragma once

#include "engine/catalog/relation.h"
#include "planner/analyze/standalone.h"

/* Sets the `columns` of an IndexRow or a PartitionedTableRow, and returns its `expressions`. */
Value key_expressions_read(Backend *backend, const ClassRow *table, RowExpressionUse use,
                           PgQuery__Node *const *nodes, int count, ColumnList *columns);

/* Raises 42704 for a type that cannot be in a key. */
void key_expressions_require_order(Backend *backend, TypeId type);

/* Analyzes an expression on the table's row. Raises 42P17 unless a key's is immutable. */
const Expression *key_expressions_analyze(Backend *backend, const ClassRow *table,
                                          RowExpressionUse use, const PgQuery__Node *tree);
