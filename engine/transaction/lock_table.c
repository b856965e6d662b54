/*
 * lock_table.c: the shared lock table, and waiting in its queues. In PostgreSQL: lock.c and proc.c.
 *
 * A request is granted if it conflicts with no other holder and with no waiter ahead of it, so that
 * a stream of weak locks cannot starve a strong one. Whoever releases a lock or leaves a queue
 * grants what has become possible, under the same mutex. A waiter never grants itself a lock, and
 * would sleep for good if that step were missed.
 */
#include "engine/base/injection.h"
#include "engine/base/phase_clock.h"
#include "engine/storage/buffer.h"
#include "engine/transaction/lock_state.h"

#include <sys/param.h>
#include <utlist.h>

typedef enum LockOutcome {
    LOCK_GRANTED,
    LOCK_REFUSED,
    LOCK_QUEUED,
    LOCK_QUEUED_IN_DEADLOCK, /* With a waiter that it blocks and is blocked by. */
} LockOutcome;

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

/* Returns the tag's partition with its mutex held. */
static LockPartition *enter_partition(LockManager *manager, LockTag tag)
{
    LockPartition *partition = &manager->partitions[partition_number(tag)];
    pthread_mutex_lock(&partition->mutex);
    return partition;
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

static Holder *find_or_add_holder(LockPartition *partition, Locker *locker, LockTag tag)
{
    SharedLock *lock = chain_table_find(&partition->locks, lock_key(tag, 0));
    if (lock == NULL) {
        lock = chain_table_add(&partition->locks, lock_key(tag, 0));
        *lock = (SharedLock){.entry = lock->entry, .tag = tag};
    }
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
    assert(atomic_load(&locker->awaited) == NULL);
    locker->awaited_mode = mode;
    atomic_store(&locker->awaited, holder);
    DL_PREPEND_ELEM(holder->lock->waiters, overtaken, locker);
    LockMask held_by_overtaken = overtaken == NULL ? 0 : atomic_load(&overtaken->awaited)->modes;
    return (lock_conflicts(mode) & held_by_overtaken) != 0 ? LOCK_QUEUED_IN_DEADLOCK : LOCK_QUEUED;
}

void lock_table_transfer(LockManager *manager, Locker *locker, LockTag tag, LockMask modes)
{
    LockPartition *partition = enter_partition(manager, tag);
    Holder *holder = find_or_add_holder(partition, locker, tag);
    for (unsigned rest = modes; rest != 0; rest &= rest - 1) {
        grant(holder, __builtin_ctz(rest));
    }
    pthread_mutex_unlock(&partition->mutex);
}

/* One mutex covers both tags, so whoever is just releasing all its locks loses both or neither. */
void lock_table_mark_holders(LockManager *manager, const Locker *own, LockTag held, LockTag mark)
{
    assert(partition_number(held) == partition_number(mark));
    LockPartition *partition = enter_partition(manager, held);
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
        release_modes(&manager->partitions[partition_number(holder->lock->tag)], holder, 0);
    }
}

bool lock_table_release(const BackendLocks *own, LockTag tag, LockMode mode)
{
    LockPartition *partition = enter_partition(own->manager, tag);
    Holder *holder = chain_table_find(&partition->holders, lock_key(tag, own->locker->number));
    bool is_held = holder != NULL && (holder->modes & lock_mask(mode)) != 0;
    if (is_held) {
        release_modes(partition, holder, lock_mask(mode));
    }
    pthread_mutex_unlock(&partition->mutex);
    return is_held;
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

bool lock_is_blocked(const Backend *backend)
{
    return atomic_load(&backend->locks->locker->awaited) != NULL;
}

/* Returns whether the lock has been granted. */
static bool sleep_briefly(Backend *backend, LockTag tag, int64_t until_next_timeout)
{
    int milliseconds = (int)MIN(until_next_timeout, INTERRUPT_POLL_MILLISECONDS);
    BackendLocks *own = backend->locks;
    LockPartition *partition = enter_partition(own->manager, tag);
    if (lock_is_blocked(backend)) {
        shared_memory_wait(&own->locker->granted, &partition->mutex, milliseconds);
    }
    bool is_granted = !lock_is_blocked(backend);
    pthread_mutex_unlock(&partition->mutex);
    return is_granted;
}

static void wait_or_raise(Backend *backend, LockTag tag, bool suspects_deadlock)
{
    const SettingValues *settings = &backend->settings;
    int64_t check_time = suspects_deadlock ? 0 : settings->deadlock_timeout;
    int64_t give_up_time = settings->lock_timeout > 0 ? settings->lock_timeout : INT64_MAX;
    int64_t start = clock_now();
    for (;;) {
        backend_check_interrupts(backend);
        int64_t waited = (clock_now() - start) / NANOSECONDS_PER_MILLISECOND;
        if (waited >= check_time) {
            /* Once is enough: a cycle that closes later is found by the waiter that closes it. */
            deadlock_check(backend);
            check_time = INT64_MAX;
        }
        if (waited >= give_up_time) {
            error_raise(backend, SQLSTATE_LOCK_NOT_AVAILABLE,
                        "canceling statement due to lock timeout");
        }
        if (sleep_briefly(backend, tag, MIN(check_time, give_up_time) - waited)) {
            return;
        }
    }
}

/* Returns when the queued request is granted. Otherwise it leaves the queue and raises. */
static void wait_in_queue(Backend *backend, LockTag tag, bool suspects_deadlock)
{
    assert(!buffer_holds_any_latch(backend));
    ErrorTrap trap;
    error_trap_push(backend, &trap);
    if (setjmp(trap.jump_buffer) != 0) {
        /* A lock that was granted at the last moment goes with the others, in the abort. */
        LockPartition *partition = enter_partition(backend->locks->manager, tag);
        lock_table_leave_queue(backend->locks->manager, backend->locks->locker);
        pthread_mutex_unlock(&partition->mutex);
        error_raise_report(backend, &backend->error);
    }
    Phase phase = phase_enter(backend, PHASE_WAIT);
    wait_or_raise(backend, tag, suspects_deadlock);
    phase_enter(backend, phase);
    error_trap_pop(backend, &trap);
    injection_point(backend, INJECTION_AFTER_LOCK_WAIT);
}

bool lock_table_acquire(Backend *backend, LockTag tag, LockMode mode, bool may_wait)
{
    LockPartition *partition = enter_partition(backend->locks->manager, tag);
    Holder *holder = find_or_add_holder(partition, backend->locks->locker, tag);
    LockOutcome outcome = grant_or_queue(holder, mode, may_wait);
    if (outcome == LOCK_REFUSED) {
        release_modes(partition, holder, 0);
    }
    pthread_mutex_unlock(&partition->mutex);

    if (outcome == LOCK_QUEUED || outcome == LOCK_QUEUED_IN_DEADLOCK) {
        wait_in_queue(backend, tag, outcome == LOCK_QUEUED_IN_DEADLOCK);
    }
    return outcome != LOCK_REFUSED;
}
