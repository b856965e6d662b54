/* partitions.h: a table gets a partition key, or becomes a partition. */
#pragma once

#include "executor/commands/common/toolkit.h"

/* For PARTITION BY: inserts the pg_partitioned_table row of a table whose columns exist. */
void partitions_store_key(Backend *backend, const ClassRow *table,
                          const PgQuery__PartitionSpec *clause);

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
