/* lock_table.c: the shared lock table and its queues. In PostgreSQL: lock.c and proc.c. */
#include "engine/transaction/lock_state.h"

#include <utlist.h>

/* The modes from `mode` up. */
#define AT_LEAST(mode) ((1 << LOCK_MODE_COUNT) - (1 << (mode)))

LockMask lock_conflicts(LockMode mode)
{
    static const LockMask CONFLICTS[LOCK_MODE_COUNT] = {
        [LOCK_ACCESS_SHARE] = AT_LEAST(LOCK_ACCESS_EXCLUSIVE),
        [LOCK_ROW_SHARE] = AT_LEAST(LOCK_EXCLUSIVE),
        [LOCK_ROW_EXCLUSIVE] = AT_LEAST(LOCK_SHARE),
        [LOCK_SHARE_UPDATE_EXCLUSIVE] = AT_LEAST(LOCK_SHARE_UPDATE_EXCLUSIVE),
        [LOCK_SHARE] = AT_LEAST(LOCK_ROW_EXCLUSIVE) & ~(1 << LOCK_SHARE),
        [LOCK_SHARE_ROW_EXCLUSIVE] = AT_LEAST(LOCK_ROW_EXCLUSIVE),
        [LOCK_EXCLUSIVE] = AT_LEAST(LOCK_ROW_SHARE),
        [LOCK_ACCESS_EXCLUSIVE] = AT_LEAST(LOCK_ACCESS_SHARE),
    };
    return CONFLICTS[mode];
}

static int partition_number(LockTag tag)
{
    return (tag.id * UINT64_C(0x9E3779B97F4A7C15) >> 60) % LOCK_PARTITION_COUNT;
}

LockPartition *lock_table_partition(LockManager *manager, LockTag tag)
{
    return &manager->partitions[partition_number(tag)];
}

void lock_table_freeze(LockManager *manager)
{
    for (int i = 0; i < LOCK_PARTITION_COUNT; i++) {
        pthread_mutex_lock(&manager->partitions[i].mutex);
    }
}

void lock_table_thaw(LockManager *manager)
{
    for (int i = LOCK_PARTITION_COUNT - 1; i >= 0; i--) {
        pthread_mutex_unlock(&manager->partitions[i].mutex);
    }
}

static SharedLock *find_or_add_lock(LockPartition *partition, LockTag tag)
{
    SharedLock *lock = chain_table_find(&partition->locks, lock_key(tag, 0));
    if (lock == NULL) {
        lock = chain_table_add(&partition->locks, lock_key(tag, 0));
        *lock = (SharedLock){.entry = lock->entry, .tag = tag};
    }
    return lock;
}

static Holder *find_or_add_holder(LockPartition *partition, Locker *locker, LockTag tag)
{
    SharedLock *lock = find_or_add_lock(partition, tag);
    Holder *holder = chain_table_find(&partition->holders, lock_key(tag, locker->number));
    if (holder != NULL) {
        return holder;
    }
    holder = chain_table_add(&partition->holders, lock_key(tag, locker->number));
    holder->lock = lock;
    holder->locker = locker;
    holder->modes = 0;
    DL_APPEND(lock->holders, holder);
    if (tag.kind == LOCK_KIND_ADVISORY) {
        return holder; /* It may outlast the transaction, whose end empties the locker's lists. */
    }

    int number = partition_number(tag);
    if (locker->holders[number] == NULL) {
        atomic_fetch_or(&locker->partitions_used, 1U << number);
    }
    DL_APPEND2(locker->holders[number], holder, previous_of_locker, next_of_locker);
    return holder;
}

static void grant(Holder *holder, LockMode mode)
{
    assert((holder->modes & lock_mask(mode)) == 0);
    holder->modes |= lock_mask(mode);
    holder->lock->granted_counts[mode]++;
}

static bool conflicts_with_other_holders(const Holder *holder, LockMode wanted)
{
    for (unsigned rest = lock_conflicts(wanted); rest != 0; rest &= rest - 1) {
        LockMode mode = __builtin_ctz(rest);
        int own_count = (holder->modes & lock_mask(mode)) != 0 ? 1 : 0;
        if (holder->lock->granted_counts[mode] > own_count) {
            return true;
        }
    }
    return false;
}

void lock_table_grant_waiters(SharedLock *lock)
{
    LockMask wanted_ahead = 0;
    Locker *waiter;
    Locker *following;
    DL_FOREACH_SAFE (lock->waiters, waiter, following) {
        Holder *holder = atomic_load(&waiter->awaited);
        LockMode mode = waiter->awaited_mode;
        if ((lock_conflicts(mode) & wanted_ahead) != 0 ||
            conflicts_with_other_holders(holder, mode)) {
            wanted_ahead |= lock_mask(mode);
            continue;
        }
        grant(holder, mode);
        DL_DELETE(lock->waiters, waiter);
        atomic_store(&waiter->awaited, NULL);
        pthread_cond_signal(&waiter->granted);
    }
}

/* Gives up `modes`, if any, serves the queue, and removes the entries that are left empty. */
static void release_modes(LockPartition *partition, Holder *holder, LockMask modes)
{
    SharedLock *lock = holder->lock;
    assert((holder->modes & modes) == modes);
    for (unsigned rest = modes; rest != 0; rest &= rest - 1) {
        lock->granted_counts[__builtin_ctz(rest)]--;
    }
    holder->modes &= ~modes;
    lock_table_grant_waiters(lock);

    if (holder->modes == 0) {
        if (lock->tag.kind != LOCK_KIND_ADVISORY) {
            Holder **of_locker = &holder->locker->holders[partition_number(lock->tag)];
            DL_DELETE2(*of_locker, holder, previous_of_locker, next_of_locker);
        }
        DL_DELETE(lock->holders, holder);
        chain_table_remove(&partition->holders, &holder->entry);
    }
    if (lock->holders == NULL) {
        chain_table_remove(&partition->locks, &lock->entry);
    }
}

/*
 * A request joins the end of the queue, but goes ahead of the first waiter that it blocks already:
 * waiting behind that one would be a certain deadlock. Returns that waiter, or NULL.
 */
static Locker *find_place(const Holder *holder, LockMask *wanted_ahead)
{
    Locker *waiter;
    DL_FOREACH (holder->lock->waiters, waiter) {
        if ((lock_conflicts(waiter->awaited_mode) & holder->modes) != 0) {
            return waiter;
        }
        *wanted_ahead |= lock_mask(waiter->awaited_mode);
    }
    return NULL;
}

static LockOutcome grant_or_queue(Holder *holder, LockMode mode, bool may_wait)
{
    LockMask wanted_ahead = 0;
    Locker *overtaken = find_place(holder, &wanted_ahead);
    if ((lock_conflicts(mode) & wanted_ahead) == 0 && !conflicts_with_other_holders(holder, mode)) {
        grant(holder, mode);
        return LOCK_GRANTED;
    }
    if (!may_wait) {
        return LOCK_REFUSED;
    }

    Locker *locker = holder->locker;
    locker->awaited_mode = mode;
    atomic_store(&locker->awaited, holder);
    DL_PREPEND_ELEM(holder->lock->waiters, overtaken, locker);
    if (overtaken != NULL &&
        (lock_conflicts(mode) & atomic_load(&overtaken->awaited)->modes) != 0) {
        return LOCK_QUEUED_IN_DEADLOCK;
    }
    return LOCK_QUEUED;
}

LockOutcome lock_table_request(LockManager *manager, Locker *locker, LockTag tag, LockMode mode,
                               bool may_wait)
{
    LockPartition *partition = lock_table_partition(manager, tag);
    pthread_mutex_lock(&partition->mutex);
    Holder *holder = find_or_add_holder(partition, locker, tag);
    LockOutcome outcome = grant_or_queue(holder, mode, may_wait);
    if (outcome == LOCK_REFUSED) {
        release_modes(partition, holder, 0);
    }
    pthread_mutex_unlock(&partition->mutex);
    return outcome;
}

void lock_table_transfer(LockManager *manager, Locker *locker, LockTag tag, LockMask modes)
{
    LockPartition *partition = lock_table_partition(manager, tag);
    pthread_mutex_lock(&partition->mutex);
    Holder *holder = find_or_add_holder(partition, locker, tag);
    for (unsigned rest = modes; rest != 0; rest &= rest - 1) {
        grant(holder, __builtin_ctz(rest));
    }
    pthread_mutex_unlock(&partition->mutex);
}

/* One mutex covers both tags, so whoever is just releasing all its locks loses both or neither. */
void lock_table_mark_holders(LockManager *manager, const Locker *own, LockTag held, LockTag mark)
{
    LockPartition *partition = lock_table_partition(manager, held);
    assert(partition == lock_table_partition(manager, mark));
    pthread_mutex_lock(&partition->mutex);
    const SharedLock *lock = chain_table_find(&partition->locks, lock_key(held, 0));
    for (const Holder *holder = lock == NULL ? NULL : lock->holders; holder != NULL;
         holder = holder->next) {
        if (holder->locker != own && holder->modes != 0) {
            Holder *marked = find_or_add_holder(partition, holder->locker, mark);
            if (marked->modes == 0) {
                grant(marked, LOCK_SHARE);
            }
        }
    }
    pthread_mutex_unlock(&partition->mutex);
}

void lock_table_leave_queue(LockManager *manager, Locker *locker)
{
    Holder *holder = atomic_exchange(&locker->awaited, NULL);
    if (holder != NULL) {
        DL_DELETE(holder->lock->waiters, locker);
        release_modes(lock_table_partition(manager, holder->lock->tag), holder, 0);
    }
}

bool lock_table_holds(LockManager *manager, Locker *locker, LockTag tag, LockMode mode)
{
    LockPartition *partition = lock_table_partition(manager, tag);
    pthread_mutex_lock(&partition->mutex);
    const Holder *holder = chain_table_find(&partition->holders, lock_key(tag, locker->number));
    bool is_held = holder != NULL && (holder->modes & lock_mask(mode)) != 0;
    pthread_mutex_unlock(&partition->mutex);
    return is_held;
}

void lock_table_release(LockManager *manager, Locker *locker, LockTag tag, LockMode mode)
{
    LockPartition *partition = lock_table_partition(manager, tag);
    pthread_mutex_lock(&partition->mutex);
    Holder *holder = chain_table_find(&partition->holders, lock_key(tag, locker->number));
    release_modes(partition, holder, lock_mask(mode));
    pthread_mutex_unlock(&partition->mutex);
}

void lock_table_release_all(LockManager *manager, Locker *locker)
{
    for (uint32_t rest = atomic_exchange(&locker->partitions_used, 0); rest != 0;
         rest &= rest - 1) {
        int number = __builtin_ctz(rest);
        LockPartition *partition = &manager->partitions[number];
        pthread_mutex_lock(&partition->mutex);
        while (locker->holders[number] != NULL) {
            release_modes(partition, locker->holders[number], locker->holders[number]->modes);
        }
        pthread_mutex_unlock(&partition->mutex);
    }
}
