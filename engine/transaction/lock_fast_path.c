/*
 * lock_fast_path.c: locks that a connection records by itself, until a rival needs to see them. In
 * PostgreSQL: FastPathGrantRelationLock and FastPathTransferRelationLocks.
 *
 * Weak locks never conflict with each other, so one needs no shared entry while nobody wants a
 * strong lock on its relation. A strong locker first raises the relation's count, and then takes
 * each connection's spinlock to move its weak locks to the shared table. A weak locker reads that
 * count under its own spinlock, so one of the two always sees the other. In any other order both
 * could be granted. A transaction's lock on its own id is moved likewise, by the first to wait.
 */
#include "engine/transaction/lock_state.h"

#include <stdlib.h>

enum {
    ALL_SLOTS = (1 << FAST_PATH_GROUP_SIZE) - 1,
    GROUP_MULTIPLIER = 49157, /* PostgreSQL's, so that the same OIDs crowd the same groups. */
};

void lock_fast_path_resize(Locker *locker, int slot_count)
{
    int group_count = slot_count > 0 ? 1 : 0;
    while (group_count * FAST_PATH_GROUP_SIZE < slot_count) {
        group_count *= 2;
    }
    spinlock_acquire(&locker->fast_path_lock);
    free(locker->groups);
    locker->group_count = group_count;
    locker->groups =
        group_count == 0 ? NULL : shared_memory_allocate(group_count * sizeof(FastPathGroup));
    spinlock_release(&locker->fast_path_lock);
}

static FastPathGroup *group_of(const Locker *locker, Oid relation)
{
    return &locker->groups[relation * GROUP_MULTIPLIER & (locker->group_count - 1)];
}

static _Atomic uint32_t *strong_count_of(LockManager *manager, Oid relation)
{
    return &manager->strong_counts[relation % STRONG_COUNTER_COUNT];
}

/* The relation's slot, or -1. */
static int find_slot(const FastPathGroup *group, Oid relation)
{
    for (uint32_t rest = group->used; rest != 0; rest &= rest - 1) {
        int slot = __builtin_ctz(rest);
        if (group->relations[slot] == relation) {
            return slot;
        }
    }
    return -1;
}

static void record(FastPathGroup *group, Oid relation, LockMode mode)
{
    int slot = find_slot(group, relation);
    if (slot >= 0) {
        group->modes[slot] |= lock_mask(mode);
        return;
    }
    assert(group->used != ALL_SLOTS);
    slot = __builtin_ctz(~group->used);
    group->used |= 1U << slot;
    group->relations[slot] = relation;
    group->modes[slot] = lock_mask(mode);
    group->looks_full = group->used == ALL_SLOTS;
}

bool lock_fast_path_acquire(BackendLocks *own, Oid relation, LockMode mode)
{
    assert(mode <= LOCK_ROW_EXCLUSIVE);

    /* Only the owner fills slots, so it can pass over a full group without the spinlock. */
    Locker *locker = own->locker;
    if (locker->group_count == 0 || group_of(locker, relation)->looks_full) {
        return false;
    }

    FastPathGroup *group = group_of(locker, relation);
    spinlock_acquire(&locker->fast_path_lock);
    bool is_granted = atomic_load(strong_count_of(own->manager, relation)) == 0;
    if (is_granted) {
        record(group, relation, mode);
    }
    spinlock_release(&locker->fast_path_lock);
    return is_granted;
}

bool lock_fast_path_release(Locker *locker, Oid relation, LockMode mode)
{
    assert(atomic_load(&locker->fast_path_lock.is_taken));
    FastPathGroup *group = group_of(locker, relation);
    int slot = find_slot(group, relation);
    bool is_here = slot >= 0 && (group->modes[slot] & lock_mask(mode)) != 0;
    if (is_here) {
        group->modes[slot] &= ~lock_mask(mode);
        if (group->modes[slot] == 0) {
            group->used &= ~(1U << slot);
        }
    }
    group->looks_full = group->used == ALL_SLOTS;
    return is_here;
}

void lock_fast_path_begin_strong(LockManager *manager, Oid relation)
{
    atomic_fetch_add(strong_count_of(manager, relation), 1);
    int locker_count = atomic_load(&manager->lockers_in_use);
    for (int i = 0; i < locker_count; i++) {
        Locker *locker = &manager->lockers[i];
        spinlock_acquire(&locker->fast_path_lock);
        FastPathGroup *group = locker->group_count > 0 ? group_of(locker, relation) : NULL;
        int slot = group != NULL ? find_slot(group, relation) : -1;
        if (slot >= 0) {
            LockTag tag = {.kind = LOCK_KIND_RELATION, .id = relation};
            lock_table_transfer(manager, locker, tag, group->modes[slot]);
            group->used &= ~(1U << slot);
        }
        spinlock_release(&locker->fast_path_lock);
    }
}

void lock_fast_path_end_strong(LockManager *manager, Oid relation)
{
    assert(atomic_load(strong_count_of(manager, relation)) > 0);
    atomic_fetch_sub(strong_count_of(manager, relation), 1);
}

static Locker *find_owner(LockManager *manager, TransactionId id)
{
    int locker_count = atomic_load(&manager->lockers_in_use);
    for (int i = 0; i < locker_count; i++) {
        if (atomic_load(&manager->lockers[i].transaction) == id) {
            return &manager->lockers[i];
        }
    }
    return NULL;
}

bool lock_fast_path_share_transaction(LockManager *manager, TransactionId id)
{
    assert(id != INVALID_TRANSACTION);
    Locker *owner = find_owner(manager, id);
    if (owner == NULL) {
        return false;
    }
    spinlock_acquire(&owner->fast_path_lock);
    bool is_running = atomic_load(&owner->transaction) == id;
    if (is_running && !owner->transaction_is_shared) {
        LockTag tag = {.kind = LOCK_KIND_TRANSACTION, .id = id};
        lock_table_transfer(manager, owner, tag, lock_mask(LOCK_EXCLUSIVE));
        owner->transaction_is_shared = true;
    }
    spinlock_release(&owner->fast_path_lock);
    return is_running;
}
