/* partition_constraint.h: a partition's bound as a condition. In PostgreSQL: get_qual_for_range. */
#pragma once

#include "engine/catalog/partition_bounds.h"
#include "engine/expression/expression.h"

/*
 * What `keys`, one expression for each part of the parent's key, must satisfy in that partition.
 * NULL for a default partition, whose condition would change with its siblings.
 */
const Expression *partition_constraint_build(Backend *backend, Arena *arena,
                                             const PartitionKey *key, const Expression *const *keys,
                                             Oid partition);
