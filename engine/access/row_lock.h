/*
 * row_lock.h: who has locked which rows without changing them. PostgreSQL writes that in the row
 * and in multixacts; here it is in memory, since no lock outlasts a restart.
 *
 * A lock is on a row's slot, whatever the version. Call these with the row's page latched
 * exclusively, so that the answer holds until it is released.
 */
#pragma once

#include "engine/access/heap.h"

bool row_lock_modes_conflict(RowLockMode first, RowLockMode second);

/*
 * Another running transaction whose lock on the row conflicts with *mode, if there is one. If this
 * transaction holds a stronger lock already, *mode becomes that, so a change keeps its strength.
 */
TransactionId row_lock_find_rival(Backend *backend, FileNumber file, RowId row, RowLockMode *mode);

bool row_lock_is_held(Backend *backend, FileNumber file, RowId row);

/* Holds until this transaction ends. */
void row_lock_add(Backend *backend, FileNumber file, RowId row, RowLockMode mode);

/* Extends everybody's locks on a row to the slot that its new version took. */
void row_lock_pass_on(Backend *backend, FileNumber file, RowId old_row, RowId new_row);
