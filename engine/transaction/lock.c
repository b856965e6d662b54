/*
 * lock.c: taking a lock, tier by tier. In PostgreSQL: LockAcquire.
 *
 * Invalidations are read after a new lock is granted, and DDL sends its own before it releases its
 * locks. So whoever gets a lock has heard of every change that it waited for, and a cached plan
 * that is still valid then stays valid. With either order reversed, a statement could use a dropped
 * index or a replaced file.
 */
#include "engine/transaction/lock.h"

#include "engine/base/injection.h"
#include "engine/base/strategies.h"
#include "engine/transaction/advisory_lock.h"
#include "engine/transaction/invalidation.h"
#include "engine/transaction/lock_state.h"
#include "engine/transaction/transaction.h"

#include <utlist.h>

void lock_start(Backend *boot)
{
    Engine *engine = boot->engine;
    size_t lockers_size = engine->settings.max_connections * sizeof(Locker);
    LockManager *manager = shared_memory_reserve(boot, sizeof(LockManager) + lockers_size);
    for (int i = 0; i < LOCK_PARTITION_COUNT; i++) {
        LockPartition *partition = &manager->partitions[i];
        Arena *arena = arena_create_child(engine->arena);
        pthread_mutex_init(&partition->mutex, NULL);
        partition->locks = chain_table_create(arena, sizeof(SharedLock));
        partition->holders = chain_table_create(arena, sizeof(Holder));
    }
    for (int i = 0; i < engine->settings.max_connections; i++) {
        manager->lockers[i].number = i;
        pthread_cond_init(&manager->lockers[i].granted, NULL);
    }
    engine->locks = manager;
}

static void detach(void *resource)
{
    Backend *backend = resource;
    lock_release_all(backend);
    advisory_lock_release_all(backend);
    lock_fast_path_resize(backend->locks->locker, 0);
}

void lock_attach(Backend *backend)
{
    LockManager *manager = backend->engine->locks;
    BackendLocks *own = ARENA_NEW(backend->connection_arena, BackendLocks);
    own->manager = manager;
    own->locker = &manager->lockers[backend->number];
    own->table = chain_table_create(backend->connection_arena, sizeof(LocalLock));
    own->advisory = chain_table_create(backend->connection_arena, sizeof(AdvisoryLock));
    backend->locks = own;
    arena_on_reset(backend->connection_arena, detach, backend);

    spinlock_acquire(&own->locker->fast_path_lock);
    own->locker->process_id = backend->process_id;
    spinlock_release(&own->locker->fast_path_lock);

    int in_use = atomic_load(&manager->lockers_in_use);
    while (in_use <= backend->number) {
        atomic_compare_exchange_weak(&manager->lockers_in_use, &in_use, backend->number + 1);
    }
    lock_begin_transaction(backend);
}

void lock_begin_transaction(Backend *backend)
{
    BackendLocks *own = backend->locks;
    if (own->table.entry_count > 0) {
        return; /* Locks must be released under the strategies that recorded them. */
    }
    lock_release_choose(backend);
    int fast_path_slots = strategy_fast_path_slots(&backend->settings);
    if (UNLIKELY(own->fast_path_slots != fast_path_slots)) {
        own->fast_path_slots = fast_path_slots;
        lock_fast_path_resize(own->locker, fast_path_slots);
    }
}

void lock_own_transaction(Backend *backend, TransactionId id)
{
    atomic_store_explicit(&backend->locks->locker->transaction, id, memory_order_release);
}

/* Weak modes never conflict with each other, and only strong ones conflict with them. */
static bool is_weak(LockTag tag, LockMode mode)
{
    return tag.kind == LOCK_KIND_RELATION && mode < LOCK_SHARE_UPDATE_EXCLUSIVE;
}

static bool is_strong(LockTag tag, LockMode mode)
{
    return tag.kind == LOCK_KIND_RELATION && mode > LOCK_SHARE_UPDATE_EXCLUSIVE;
}

static inline LocalLock *find_or_add(BackendLocks *own, LockTag tag, LockMode mode)
{
    LocalLock *local = chain_table_find(&own->table, lock_key(tag, mode));
    if (local == NULL) {
        local = chain_table_add(&own->table, lock_key(tag, mode));
        local->tag = tag;
        local->mode = mode;
        local->is_fast_path = false;
        local->counts_as_strong = false;
        local->count = 0;
        if (own->keeps_held_list) {
            DL_APPEND(own->held, local);
        }
    }
    return local;
}

void lock_forget(BackendLocks *own, LocalLock *local)
{
    if (UNLIKELY(local->counts_as_strong)) {
        lock_fast_path_end_strong(own->manager, local->tag.id);
        if (own->manager->history.is_kept && local->count > 0) {
            lock_history_note_release(&own->manager->history, local->tag.id, local->mode);
        }
    }
    chain_table_remove(&own->table, &local->entry);
}

static void forget_one(BackendLocks *own, LocalLock *local)
{
    if (own->keeps_held_list) {
        DL_DELETE(own->held, local);
    }
    lock_forget(own, local);
}

/* If this raises, the abort that follows clears the private entry. */
OUT_OF_LINE static bool acquire_shared(Backend *backend, LocalLock *local, bool may_wait)
{
    BackendLocks *own = backend->locks;
    if (is_strong(local->tag, local->mode) && !local->counts_as_strong) {
        lock_fast_path_begin_strong(own->manager, local->tag.id);
        local->counts_as_strong = true;
    }
    if (!lock_table_acquire(backend, local->tag, local->mode, may_wait)) {
        forget_one(own, local);
        return false;
    }
    return true;
}

static inline bool acquire_relation(Backend *backend, Oid relation, LockMode mode, bool may_wait)
{
    assert(mode > LOCK_NONE && mode < LOCK_MODE_COUNT);
    LockTag tag = {.kind = LOCK_KIND_RELATION, .id = relation};
    LocalLock *local = find_or_add(backend->locks, tag, mode);
    if (local->count > 0) {
        local->count++;
        return true;
    }

    injection_point(backend, INJECTION_BEFORE_LOCK);
    if (is_weak(tag, mode) && lock_fast_path_acquire(backend->locks, relation, mode)) {
        local->is_fast_path = true;
    } else if (acquire_shared(backend, local, may_wait)) {
        backend_count(backend, COUNTER_LOCKS_IN_SHARED_TABLE, 1);
    } else {
        return false;
    }
    local->count = 1;
    backend_count(backend, COUNTER_LOCKS_ACQUIRED, 1);
    invalidation_accept(backend);
    return true;
}

bool lock_acquire_tag(Backend *backend, LockTag tag, LockMode mode, bool may_wait)
{
    LocalLock *local = find_or_add(backend->locks, tag, mode);
    if (local->count == 0 && !acquire_shared(backend, local, may_wait)) {
        return false;
    }
    if (local->count++ == 0) {
        local->declared_at = 0;
    }
    return true;
}

void lock_release_tag(Backend *backend, LockTag tag, LockMode mode)
{
    BackendLocks *own = backend->locks;
    LocalLock *local = chain_table_find(&own->table, lock_key(tag, mode));
    assert(local != NULL && local->count > 0);
    if (--local->count > 0) {
        return;
    }

    bool is_released = false;
    if (local->is_fast_path) {
        spinlock_acquire(&own->locker->fast_path_lock);
        is_released = lock_fast_path_release(own->locker, tag.id, mode);
        spinlock_release(&own->locker->fast_path_lock);
    }
    if (!is_released) {
        UNUSED bool was_held = lock_table_release(own, tag, mode);
        assert(was_held);
    }
    forget_one(own, local);
}

bool lock_holds_tag(const Backend *backend, LockTag tag, LockMode mode)
{
    const LocalLock *local = chain_table_find(&backend->locks->table, lock_key(tag, mode));
    return local != NULL && local->count > 0;
}

/*
 * The relation may be attached to another parent while we wait for it. To wait for that parent's
 * cover with the lock in hand could deadlock with a statement under it, so we let go and try again.
 */
OUT_OF_LINE static bool acquire_declared(Backend *backend, Oid relation, LockMode mode,
                                         bool may_wait)
{
    if (lock_holds_tag(backend, (LockTag){.kind = LOCK_KIND_RELATION, .id = relation}, mode)) {
        return acquire_relation(backend, relation, mode, may_wait);
    }
    for (;;) {
        uint64_t position = invalidation_position(backend);
        if (!lock_declare(backend, relation, mode, may_wait) ||
            !acquire_relation(backend, relation, mode, may_wait)) {
            return false;
        }
        if (invalidation_position(backend) == position ||
            lock_declare(backend, relation, mode, false)) {
            return true;
        }
        lock_release_relation(backend, relation, mode);
    }
}

static inline bool acquire(Backend *backend, Oid relation, LockMode mode, bool may_wait)
{
    if (UNLIKELY(mode >= LOCK_SHARE) && backend->locks->manager->find_parent != NULL) {
        return acquire_declared(backend, relation, mode, may_wait);
    }
    return acquire_relation(backend, relation, mode, may_wait);
}

void lock_relation(Backend *backend, Oid relation, LockMode mode)
{
    acquire(backend, relation, mode, true);
}

bool lock_relation_without_wait(Backend *backend, Oid relation, LockMode mode)
{
    return acquire(backend, relation, mode, false);
}

void lock_release_relation(Backend *backend, Oid relation, LockMode mode)
{
    lock_release_tag(backend, (LockTag){.kind = LOCK_KIND_RELATION, .id = relation}, mode);
}

bool lock_is_held(const Backend *backend, Oid relation)
{
    LockTag tag = {.kind = LOCK_KIND_RELATION, .id = relation};
    for (LockMode mode = LOCK_ACCESS_SHARE; mode < LOCK_MODE_COUNT; mode++) {
        if (lock_holds_tag(backend, tag, mode)) {
            return true;
        }
    }
    return false;
}

void lock_object(Backend *backend, Oid object, LockMode mode)
{
    lock_acquire_tag(backend, (LockTag){.kind = LOCK_KIND_OBJECT, .id = object}, mode, true);
    invalidation_accept(backend);
}

void lock_row(Backend *backend, FileNumber file, uint64_t row, LockMode mode)
{
    LockTag tag = {.kind = LOCK_KIND_ROW, .file = file, .id = row};
    lock_acquire_tag(backend, tag, mode, true);
}

void lock_release_row(Backend *backend, FileNumber file, uint64_t row, LockMode mode)
{
    lock_release_tag(backend, (LockTag){.kind = LOCK_KIND_ROW, .file = file, .id = row}, mode);
}

void lock_wait_for_holders(Backend *backend, Oid relation)
{
    BackendLocks *own = backend->locks;
    LockTag held = {.kind = LOCK_KIND_RELATION, .id = relation};
    LockTag use = {.kind = LOCK_KIND_USE, .id = relation, .file = own->locker->number};
    lock_fast_path_begin_strong(own->manager, relation);
    lock_table_mark_holders(own->manager, own->locker, held, use);
    lock_fast_path_end_strong(own->manager, relation);
    lock_acquire_tag(backend, use, LOCK_EXCLUSIVE, true);
    lock_release_tag(backend, use, LOCK_EXCLUSIVE);
}

void lock_wait_for_transaction(Backend *backend, TransactionId id)
{
    assert(!transaction_is_current(backend, id));
    if (lock_fast_path_share_transaction(backend->locks->manager, id)) {
        LockTag tag = {.kind = LOCK_KIND_TRANSACTION, .id = id};
        lock_acquire_tag(backend, tag, LOCK_SHARE, true);
        lock_release_tag(backend, tag, LOCK_SHARE);
    }
}
