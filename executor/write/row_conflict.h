/* row_conflict.h: what a statement does on finding that another transaction changed its row. */
#pragma once

#include "engine/access/heap.h"

/* Raises 40001 for a committed change, if the transaction is REPEATABLE READ. */
void row_conflict_check_isolation(Backend *backend, RowOutcome outcome);

/*
 * Deals with an outcome other than ROW_DONE. Under READ COMMITTED it locks the newest version and
 * leaves it in *row, for the caller to check again. Returns ROW_DONE, or why to skip the row.
 * Raises 40001 under REPEATABLE READ, and for a row that moved to another partition.
 */
RowOutcome row_conflict_follow(Backend *backend, const Heap *heap, RowId *row, RowOutcome outcome,
                               RowLockMode mode);
