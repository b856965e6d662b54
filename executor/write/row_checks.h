/* row_checks.h: what a row must satisfy within its own table, and the errors if it does not. */
#pragma once

#include "executor/write/row_writer.h"

/* A new row for a leaf, in both layouts. Errors show the first. */
typedef struct NewRow {
    const Value *values;
    const Value *leaf_values;
} NewRow;

/* NOT NULL, then CHECK. */
void row_checks_apply(const ResultRelation *result, const NewRow *row);

/* `values` is in the layout of the writer's table. */
_Noreturn void row_checks_raise_outside_partition(const RowWriter *writer,
                                                  const Relation *partition, const Value *values);

/* For WITH CHECK OPTION. */
_Noreturn void row_checks_raise_outside_view(const RowWriter *writer, const char *view,
                                             const Value *values);

/* `key_values` is the parent's partition key. */
_Noreturn void row_checks_raise_no_partition(const RowWriter *writer, const Relation *parent,
                                             const Value *key_values);

_Noreturn void row_checks_raise_duplicate(const ResultRelation *result, const Index *index,
                                          const Value *leaf_values);
