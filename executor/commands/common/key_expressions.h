/*
 * key_expressions.h: reads the keys of CREATE INDEX and PARTITION BY, which may hold expressions,
 * and a partial index's predicate. In PostgreSQL: ComputeIndexAttrs and ComputePartitionAttrs.
 */
#pragma once

#include "engine/catalog/relation.h"
#include "planner/analyze/standalone.h"

/* A key that is being read. Start with `backend`, `table` and `use` set. */
typedef struct KeyDraft {
    Backend *backend;
    const ClassRow *table;
    RowExpressionUse use;
    int numbers[INDEX_MAX_COLUMNS];
    int count;
    List expressions;
} KeyDraft;

/* Adds the column of that name, or if `tree` is not NULL, that expression. Returns its type. */
TypeId key_draft_add(KeyDraft *draft, const char *name, const PgQuery__Node *tree);

/* The two fields of the IndexRow or PartitionedTableRow. */
ColumnList key_draft_columns(const KeyDraft *draft);
Value key_draft_expressions(const KeyDraft *draft);

/* Raises 42704 for a type that cannot be in a key. */
void key_expressions_require_order(Backend *backend, TypeId type);

/* Text is ordered by its bytes, so a key may name a collation or operator class that does the same.
 */
void key_expressions_check_order(Backend *backend, TypeId type, PgQuery__Node *const *collation,
                                 size_t collation_parts, PgQuery__Node *const *class,
                                 size_t class_parts);

/* Analyzes an expression on the table's row. Raises 42P17 unless a key's is immutable. */
const Expression *key_expressions_analyze(Backend *backend, const ClassRow *table,
                                          RowExpressionUse use, const PgQuery__Node *tree);

/* What the places of an index's key contribute to its name, and then its included columns. */
List key_expressions_name_parts(Backend *backend, const IndexRow *index);
