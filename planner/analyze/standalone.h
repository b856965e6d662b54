/*
 * standalone.h: expressions that belong to no query. None may hold a subquery, an aggregate or a
 * parameter. Results live in `arena` and borrow nothing from the parse tree.
 */
#pragma once

#include "engine/expression/expression.h"
#include "planner/parse/parse.h"

/* Converted to the column's type as an assignment is. In PostgreSQL: cookDefault. */
const Expression *analyze_default(Backend *backend, Arena *arena, const PgQuery__Node *tree,
                                  const NamedType *column);

/* What an expression on one row of a table is for. */
typedef enum RowExpressionUse {
    ROW_EXPRESSION_CHECK,
    ROW_EXPRESSION_INDEX_PREDICATE,
    ROW_EXPRESSION_INDEX_KEY,
    ROW_EXPRESSION_PARTITION_KEY,
} RowExpressionUse;

/* As in messages: "index predicate". */
const char *row_expression_use_name(RowExpressionUse use);

/*
 * An expression on `columns` in slot 0, where a dropped column has a NULL name. The table need not
 * exist yet. In PostgreSQL: cookConstraint and transformIndexStmt.
 */
const Expression *analyze_row_expression(Backend *backend, Arena *arena, RowExpressionUse use,
                                         const PgQuery__Node *tree, const char *table_name,
                                         const NamedType *columns, int column_count);

/*
 * Evaluates one value of a FOR VALUES clause, in the type of its key column. The caller looks for
 * MINVALUE and MAXVALUE first. In PostgreSQL: transformPartitionBoundValue.
 */
Value analyze_bound_value(Backend *backend, Arena *arena, const PgQuery__Node *tree,
                          const NamedType *key_column);

/* Evaluates an argument of EXECUTE. `parameter` is 0 for $1. In PostgreSQL: EvaluateParams. */
Value analyze_execute_argument(Backend *backend, Arena *arena, const PgQuery__Node *tree,
                               int parameter, TypeId type);
