/*
 * computed_keys.h: the expressions in the keys of indexes and partitioned tables. Each reads its
 * own table's row in slot 0, and is immutable.
 */
#pragma once

#include "engine/catalog/relation.h"

/*
 * From the two fields of an IndexRow or a PartitionedTableRow: for each place in the key, its
 * expression as it was written, or NULL for a column. NULL if there are only columns.
 */
const Expression **computed_keys_read(Backend *backend, Arena *arena, ColumnList columns,
                                      Value stored);

/* The same, and a predicate or NULL, in the simplified form that a query's conditions have. */
const Expression **computed_keys_prepare(Backend *backend, Arena *arena, ColumnList columns,
                                         Value stored);
const Expression *computed_keys_prepare_predicate(Backend *backend, Arena *arena, Value stored);

/* The columns that a key has or that its expressions read. */
Bitset computed_keys_columns(Backend *backend, Arena *arena, ColumnList columns, Value stored);

/* Those, and the ones that the predicate reads: all that decides a row's entry in the index. */
Bitset computed_keys_columns_of_index(Backend *backend, Arena *arena, const IndexRow *index);

/* The key of a row that has the partitioned table's own layout. */
void computed_keys_evaluate(Backend *backend, Arena *arena, const PartitionKey *key,
                            const Value *row, Value *key_values);

/* A place in a key as a message shows it: the expression, or if that is NULL, the column. */
const char *computed_keys_describe(Backend *backend, const Relation *table, int column,
                                   const Expression *expression);

/* A distinct name for each part of a key and each included column, given the table's columns. */
List computed_keys_name_parts(Backend *backend, Arena *arena, const IndexRow *index,
                              const List *attributes);
