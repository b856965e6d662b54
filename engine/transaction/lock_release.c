/*
 * lock_release.c: the lock_release strategies. In PostgreSQL: LockReleaseAll, which scans the
 * private table. That never shrinks, so one wide transaction slows every later commit of its
 * connection.
 */
#include "engine/transaction/advisory_lock.h"
#include "engine/transaction/invalidation.h"
#include "engine/transaction/lock_state.h"
#include "engine/transaction/transaction.h"

static void release_private_entry(BackendLocks *own, LocalLock *local)
{
    if (local->is_fast_path) {
        lock_fast_path_release(own->locker, local->tag.id, local->mode);
    }
    lock_forget(own, local);
}

static void release_by_table_scan(Backend *backend)
{
    ChainScan scan = {.table = &backend->locks->table};
    for (LocalLock *local; (local = chain_table_next(&scan)) != NULL;) {
        release_private_entry(backend->locks, local);
    }
    backend_count(backend, COUNTER_LOCK_SLOTS_SCANNED, scan.slots_visited);
}

static void release_by_held_list(Backend *backend)
{
    BackendLocks *own = backend->locks;
    for (LocalLock *local = own->held, *next; local != NULL; local = next) {
        next = local->next;
        release_private_entry(own, local);
        backend_count(backend, COUNTER_LOCK_SLOTS_SCANNED, 1);
    }
    own->held = NULL;
}

/* Only the strategy that walks the list pays for keeping it. */
void lock_release_choose(Backend *backend)
{
    BackendLocks *own = backend->locks;
    assert(own->table.entry_count == 0);
    own->release = strategy_lock_release(&backend->settings);
    switch (own->release) {
    case LOCK_RELEASE_TABLE_SCAN:
        own->keeps_held_list = false;
        return;
    case LOCK_RELEASE_HELD_LIST:
        own->keeps_held_list = true;
        return;
    }
    __builtin_unreachable();
}

void lock_release_all(Backend *backend)
{
    BackendLocks *own = backend->locks;
    Locker *locker = own->locker;
    assert(!backend->transaction->is_committed || !invalidation_has_unsent(backend));

    spinlock_acquire(&locker->fast_path_lock);
    switch (own->release) {
    case LOCK_RELEASE_TABLE_SCAN:
        release_by_table_scan(backend);
        break;
    case LOCK_RELEASE_HELD_LIST:
        release_by_held_list(backend);
        break;
    }
    atomic_store_explicit(&locker->transaction, INVALID_TRANSACTION, memory_order_release);
    locker->transaction_is_shared = false;
    spinlock_release(&locker->fast_path_lock);

    /* Last, because until now others could still move our locks there. */
    if (atomic_load(&locker->partitions_used) != 0) {
        lock_table_release_all(own->manager, locker);
    }
    if (UNLIKELY(own->advisory_in_transaction != NULL)) {
        advisory_lock_end_transaction(backend);
    }
}
