/* partition_clauses.h: reading PARTITION BY and FOR VALUES. In PostgreSQL: parse_utilcmd.c. */
#pragma once

#include "engine/catalog/relation.h"
#include "planner/parse/parse_nodes.h"

/* The pg_partitioned_table row for a table whose columns exist. */
PartitionedTableRow partition_clauses_read_key(Backend *backend, Oid table,
                                               const PgQuery__PartitionSpec *clause);

/* In the types of the parent's key. It is not yet compared with the other partitions' bounds. */
BoundClause partition_clauses_read_bound(Backend *backend, const Relation *parent,
                                         const PgQuery__PartitionBoundSpec *clause);
