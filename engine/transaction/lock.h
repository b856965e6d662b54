/* lock.h: locks on relations, held until the transaction ends. In PostgreSQL: lmgr.c. */
#pragma once

#include "engine/base/backend.h"

/* With PostgreSQL's numbers, which the parser also uses. */
typedef enum LockMode {
    LOCK_NONE,
    LOCK_ACCESS_SHARE,
    LOCK_ROW_SHARE,
    LOCK_ROW_EXCLUSIVE,
    LOCK_SHARE_UPDATE_EXCLUSIVE,
    LOCK_SHARE,
    LOCK_SHARE_ROW_EXCLUSIVE,
    LOCK_EXCLUSIVE,
    LOCK_ACCESS_EXCLUSIVE,
} LockMode;

/*
 * Takes the lock, waiting if necessary, then reads pending invalidations: lock first, then test
 * validity. A lock already held is only counted once more. Raises on deadlock, a timeout or a
 * cancel. Counts, for a lock not yet held: locks_acquired, locks_in_shared_table.
 */
void lock_relation(Backend *backend, Oid relation, LockMode mode);

/* The same, but returns false instead of waiting. */
bool lock_relation_without_wait(Backend *backend, Oid relation, LockMode mode);

/* Undoes one lock_relation before the transaction ends. */
void lock_release_relation(Backend *backend, Oid relation, LockMode mode);

/* In any mode. For assertions. */
bool lock_is_held(const Backend *backend, Oid relation);

/* At the end of a transaction. Counts: lock_slots_scanned. */
void lock_release_all(Backend *backend);
