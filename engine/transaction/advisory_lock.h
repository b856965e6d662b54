/* advisory_lock.h: locks on numbers that an application chooses. In PostgreSQL: lockfuncs.c. */
#pragma once

#include "engine/transaction/lock.h"

typedef struct AdvisoryRequest {
    uint64_t key;
    int key_parts; /* One bigint and two integers never mean the same lock. */
    LockMode mode;
    bool outlasts_transaction;
} AdvisoryRequest;

/* False if it would have to wait and may not. Raises as lock_relation does. */
bool advisory_lock_acquire(Backend *backend, AdvisoryRequest request, bool may_wait);

/* Undoes one acquisition that outlasts its transaction, or returns false; and undoes all such. */
bool advisory_lock_release(Backend *backend, AdvisoryRequest request);
void advisory_lock_release_all(Backend *backend);

/* For the lock manager: at the end of a transaction that asked for any. */
void advisory_lock_end_transaction(Backend *backend);
