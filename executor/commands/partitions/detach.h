/* detach.h: ALTER TABLE ... DETACH PARTITION in its three forms. */
#pragma once

#include "executor/commands/tables/alter_column.h"

/* The plain form and FINALIZE, on a locked parent. The first refuses CONCURRENTLY with 25001. */
void detach_at_once(const Alteration *alteration);
void detach_finalize(const Alteration *alteration);

/* Raises 55000 for a partition whose concurrent detach has not finished. */
void detach_refuse_pending(Backend *backend, const ClassRow *table);

/* What the first transaction of DETACH CONCURRENTLY leaves for the second. */
typedef struct PendingDetach {
    Oid parent;
    Oid partition; /* INVALID_OID if IF EXISTS found no table, and so there is nothing to do. */
} PendingDetach;

bool detach_is_concurrent(const PgQuery__Node *tree);

/* The caller commits between these two, and so must not be in a transaction block. */
PendingDetach detach_begin(Backend *backend, const PgQuery__AlterTableStmt *statement);
void detach_finish(Backend *backend, PendingDetach pending);
