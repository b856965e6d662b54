/*
 * inheritance.h: one edge of a partition tree. Every kind of object that partitions inherit has one
 * function that takes such an edge. It adopts the partition's equal object or makes a copy, and
 * goes on down. Adding the object, creating a partition and attaching one all use that function.
 */
#pragma once

#include "engine/catalog/relation.h"

typedef struct Inheritance {
    const ClassRow *parent;
    const ClassRow *partition;
    const int *column_map; /* For each column of the parent, its namesake's number or NO_COLUMN. */
} Inheritance;

Inheritance inheritance_between(Backend *backend, const ClassRow *parent,
                                const ClassRow *partition);

/* An Inheritance for each of a locked table's own partitions, which it locks in `mode`. */
List inheritance_below(Backend *backend, const ClassRow *parent, LockMode mode);

/* From the parent's column numbers to the partition's. */
ColumnList inheritance_map_columns(Backend *backend, const Inheritance *edge, ColumnList columns);
Value inheritance_map_expression(Backend *backend, const Inheritance *edge, Value stored);

/* A new row for the partition, with all else as in the parent's. The caller inserts it. */
ConstraintRow *inheritance_copy_constraint(Backend *backend, const Inheritance *edge,
                                           const ConstraintRow *original);

/* Links a constraint to the one that it now stands for, or with INVALID_OID makes it its own. */
void inheritance_link_constraint(Backend *backend, ConstraintRow *constraint, Oid parent);
