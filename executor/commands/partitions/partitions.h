/*
 * partitions.h: a table becomes a partition. None of this visits the table's
 * siblings, other than the default, so it costs the same however many there are.
 */
#pragma once

#include "engine/catalog/relation.h"
#include "planner/parse/parse_nodes.h"

/* For PARTITION OF: links a new table that has its parent's columns, and gives it all the rest. */
void partitions_link_new(Backend *backend, const ClassRow *parent, const ClassRow *table,
                         const PgQuery__PartitionBoundSpec *clause);

/* Raises 42809 unless both are temporary or neither is. `verb` is "create" or "attach". */
void partitions_check_persistence(Backend *backend, const ClassRow *parent, const ClassRow *table,
                                  const char *verb);

/* ALTER TABLE ... ATTACH PARTITION, on a locked parent. */
void partitions_attach(Backend *backend, const ClassRow *parent,
                       const PgQuery__PartitionCmd *command);

/* A partition draws from its parent's identity sequences for as long as it is attached. */
void partitions_share_identities(Backend *backend, const ClassRow *parent, const ClassRow *table,
                                 bool is_attached);
