/*
 * advisory_lock.c: the connection's record of its advisory locks.
 *
 * They wait in the shared table like any other lock, so deadlocks and timeouts are found. But they
 * can outlast a transaction, so they are in neither the private table nor the locker's lists, which
 * each transaction's end empties. A lock is held while either of its two counts is above zero.
 */
#include "engine/transaction/advisory_lock.h"

#include "engine/transaction/lock_state.h"

enum {
    BUDGET_BYTES_PER_LOCK = 16 * 1024
};

static LockTag tag_of(AdvisoryRequest request)
{
    return (LockTag){.kind = LOCK_KIND_ADVISORY, .id = request.key, .file = request.key_parts};
}

static AdvisoryLock *find(const BackendLocks *own, AdvisoryRequest request)
{
    return chain_table_find(&own->advisory, lock_key(tag_of(request), request.mode));
}

static void release_if_unused(BackendLocks *own, AdvisoryLock *lock)
{
    if (lock->connection_count == 0 && !lock->is_in_transaction) {
        lock_table_release(own, lock->tag, lock->mode); /* After a failed wait, there is none. */
        chain_table_remove(&own->advisory, &lock->entry);
    }
}

static void join_transaction(BackendLocks *own, AdvisoryLock *lock)
{
    if (!lock->is_in_transaction) {
        lock->is_in_transaction = true;
        lock->next_in_transaction = own->advisory_in_transaction;
        own->advisory_in_transaction = lock;
    }
}

static AdvisoryLock *acquire_new(Backend *backend, AdvisoryRequest request, bool may_wait)
{
    /* The lock tables never shrink, so one statement must not be able to fill the budget. */
    BackendLocks *own = backend->locks;
    if (own->advisory.entry_count ==
        (size_t)backend->engine->memory.limit / BUDGET_BYTES_PER_LOCK) {
        memory_raise(backend);
    }
    LockTag tag = tag_of(request);
    AdvisoryLock *lock = chain_table_add(&own->advisory, lock_key(tag, request.mode));
    *lock = (AdvisoryLock){.entry = lock->entry, .tag = tag, .mode = request.mode};

    /* A wait can fail just after the grant, so the transaction owns the request meanwhile. */
    join_transaction(own, lock);
    bool is_granted = lock_table_acquire(backend, tag, lock->mode, may_wait);
    own->advisory_in_transaction = lock->next_in_transaction;
    lock->is_in_transaction = false;
    if (!is_granted) {
        chain_table_remove(&own->advisory, &lock->entry);
        return NULL;
    }
    return lock;
}

bool advisory_lock_acquire(Backend *backend, AdvisoryRequest request, bool may_wait)
{
    AdvisoryLock *lock = find(backend->locks, request);
    if (lock == NULL) {
        lock = acquire_new(backend, request, may_wait);
    }
    if (lock == NULL) {
        return false;
    }
    if (request.outlasts_transaction) {
        lock->connection_count++;
    } else {
        join_transaction(backend->locks, lock);
    }
    return true;
}

bool advisory_lock_release(Backend *backend, AdvisoryRequest request)
{
    AdvisoryLock *lock = find(backend->locks, request);
    if (lock == NULL || lock->connection_count == 0) {
        return false;
    }
    lock->connection_count--;
    release_if_unused(backend->locks, lock);
    return true;
}

void advisory_lock_release_all(Backend *backend)
{
    ChainScan scan = {.table = &backend->locks->advisory};
    for (AdvisoryLock *lock; (lock = chain_table_next(&scan)) != NULL;) {
        lock->connection_count = 0;
        release_if_unused(backend->locks, lock);
    }
}

void advisory_lock_end_transaction(Backend *backend)
{
    BackendLocks *own = backend->locks;
    while (own->advisory_in_transaction != NULL) {
        AdvisoryLock *lock = own->advisory_in_transaction;
        own->advisory_in_transaction = lock->next_in_transaction;
        lock->is_in_transaction = false;
        release_if_unused(own, lock);
    }
}
