/* partition_constraint.h: a partition's bound as a condition. In PostgreSQL: get_qual_for_range. */
#pragma once

#include "engine/catalog/relation.h"
#include "engine/expression/expression.h"

/*
 * What `keys`, one expression for each part of the parent's key, must satisfy in that partition.
 * NULL for a default partition, whose condition would change with its siblings.
 */
const Expression *partition_constraint_build(Backend *backend, Arena *arena,
                                             const PartitionKey *key, const Expression *const *keys,
                                             Oid partition);

/*
 * The same in PostgreSQL's wording, to be printed and never evaluated: a list of Expression that
 * must all hold. For a default partition they are its siblings' together, which must not hold.
 */
List partition_constraint_show(Backend *backend, Arena *arena, const Relation *parent,
                               const Expression *const *keys, Oid partition, bool *is_default);
