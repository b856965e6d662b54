/*
 * rows.h: short ways to read the system tables, into backend->arena. Commands work on these rows
 * and seldom on the relation cache, whose entry each of their writes would make them load again.
 */
#pragma once

#include "engine/catalog/catalog.h"
#include "engine/transaction/lock.h"

/* By the OID at the head of an index: the row or NULL, the row that must exist, and all of them. */
void *rows_find(Backend *backend, SystemIndex index, Oid oid);
void *rows_get(Backend *backend, SystemIndex index, Oid oid);
List rows_list(Backend *backend, SystemIndex index, Oid oid);

ClassRow *rows_class(Backend *backend, Oid relation);
ClassRow *rows_find_class(Backend *backend, Oid schema, const char *name);
ConstraintRow *rows_find_constraint(Backend *backend, Oid table, const char *name);

/* Each locks a relation and then reads the row, which is NULL if it was dropped meanwhile. */
ClassRow *rows_lock_class(Backend *backend, Oid relation, LockMode mode);
ConstraintRow *rows_lock_constraint(Backend *backend, const ConstraintRow *listed, Oid table,
                                    LockMode mode);

/* By number; by name or NULL; and by name or 42703. A name never finds a dropped column. */
AttributeRow *rows_column(Backend *backend, Oid table, int number);
AttributeRow *rows_find_column(Backend *backend, Oid table, const char *name);
AttributeRow *rows_require_column(Backend *backend, const ClassRow *table, const char *name);

/* The same search among rows that were listed before. */
AttributeRow *rows_pick_column(const List *columns, const char *name);

bool rows_has_partitions(Backend *backend, const ClassRow *table);

/* The ClassRows of a locked table and of its descendants, parents first, each locked in `mode`. */
List rows_tree(Backend *backend, const ClassRow *table, LockMode mode);

static inline bool class_is_table(const ClassRow *relation)
{
    return relation->kind == RELATION_TABLE || relation->kind == RELATION_PARTITIONED_TABLE;
}

static inline bool class_is_index(const ClassRow *relation)
{
    return relation_kind_is_index(relation->kind);
}

/* A CHECK or a NOT NULL, which partitions inherit alike. */
static inline bool constraint_is_check(const ConstraintRow *constraint)
{
    return constraint->kind == CONSTRAINT_CHECK || constraint->kind == CONSTRAINT_NOT_NULL;
}

bool column_list_contains(ColumnList list, int column);
bool column_list_equal(ColumnList left, ColumnList right);

/* The first position in `wanted` whose column the list lacks, or -1. */
int column_list_find_missing(ColumnList list, ColumnList wanted);

/* The first position whose column came before, or -1. */
int column_list_find_repeat(ColumnList list);

/* Locks the default partition, whose rows are whatever the others leave. INVALID_OID if none. */
Oid rows_lock_default_partition(Backend *backend, Oid parent);
