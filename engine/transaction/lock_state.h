/*
 * lock_state.h: the lock manager's three tiers. Private to this folder. In PostgreSQL: lock.h.
 *
 *   1. The private table says what this connection holds already (lock.c, lock_release.c).
 *   2. The fast path records weak relation locks in the connection's own slots (lock_fast_path.c).
 *   3. The shared table has all the others, and the wait queues (lock_table.c, deadlock.c).
 *
 * A fast-path spinlock comes before a partition's mutex, and mutexes are taken in ascending order.
 * Nothing may raise while either is held, since no abort would release it.
 */
#pragma once

#include "engine/base/strategies.h"
#include "engine/storage/chain_table.h"
#include "engine/storage/shared_memory.h"
#include "engine/transaction/lock.h"

#include <stdalign.h>

enum {
    LOCK_PARTITION_COUNT = 16,
    STRONG_COUNTER_COUNT = 1024,
    FAST_PATH_GROUP_SIZE = 16,
    LOCK_HISTORY_LENGTH = 1024,
};

/* What is locked. */
typedef struct LockTag {
    uint64_t id;
    FileNumber file; /* Also an advisory key's number of parts, a cover's mode or a use's waiter. */
    LockKind kind;
} LockTag;

/* A set of modes. */
typedef uint16_t LockMask;

static inline LockMask lock_mask(LockMode mode)
{
    return 1U << mode;
}

/* `extra` is a mode or a connection's number, for the tables that have an entry for each. */
static inline ChainKey lock_key(LockTag tag, int extra)
{
    uint64_t qualifier = (uint64_t)tag.file << 32 | (uint64_t)tag.kind << 16 | extra;
    return (ChainKey){.id = tag.id, .qualifier = qualifier};
}

/* A tag and a mode in the private table. In PostgreSQL: LOCALLOCK. */
typedef struct LocalLock {
    ChainEntry entry;
    LockTag tag;
    LockMode mode;
    bool is_fast_path; /* When it was taken. It may have been moved to the shared table since. */
    bool counts_as_strong;
    int64_t count;        /* Zero until it is granted. */
    uint64_t declared_at; /* Only in a declaration: see lock_late.c. */
    struct LocalLock *prev;
    struct LocalLock *next;
} LocalLock;

/* A tag and a mode in advisory_lock.c's private table. */
typedef struct AdvisoryLock {
    ChainEntry entry;
    LockTag tag;
    LockMode mode;
    int64_t connection_count;
    bool is_in_transaction; /* Held until the transaction ends, or asked for and not yet granted. */
    struct AdvisoryLock *next_in_transaction;
} AdvisoryLock;

/* A tag in the shared table. In PostgreSQL: LOCK. */
typedef struct SharedLock {
    ChainEntry entry;
    LockTag tag;
    int granted_counts[LOCK_MODE_COUNT];
    struct Holder *holders;
    struct Locker *waiters; /* In the order in which they will be served. */
} SharedLock;

/* What one connection holds of a shared lock, or nothing if it waits. In PostgreSQL: PROCLOCK. */
typedef struct Holder {
    ChainEntry entry;
    SharedLock *lock;
    struct Locker *locker;
    LockMask modes;
    struct Holder *prev; /* Among the lock's holders. */
    struct Holder *next;
    struct Holder *previous_of_locker;
    struct Holder *next_of_locker;
} Holder;

typedef struct FastPathGroup {
    uint32_t used;   /* A bit for each slot. */
    bool looks_full; /* When its owner last changed it. Nobody else reads or writes this. */
    Oid relations[FAST_PATH_GROUP_SIZE];
    LockMask modes[FAST_PATH_GROUP_SIZE];
} FastPathGroup;

/* The side of a connection that others can see. In PostgreSQL: PGPROC. */
typedef struct Locker {
    alignas(CACHE_LINE_SIZE) Spinlock fast_path_lock; /* For the next five. */
    bool transaction_is_shared; /* Its lock on its own id is in the shared table. */
    int process_id;
    int group_count; /* A power of two, or zero. */
    FastPathGroup *groups;
    _Atomic TransactionId transaction; /* Set without the spinlock, but cleared with it. */

    int number;
    _Atomic uint32_t partitions_used;      /* A bit for each list that may have members. */
    Holder *holders[LOCK_PARTITION_COUNT]; /* Each under its partition's mutex. */

    /* Under the mutex of the awaited lock's partition. */
    _Atomic(Holder *) awaited; /* NULL once the lock is granted. */
    LockMode awaited_mode;
    struct Locker *prev; /* In the queue. */
    struct Locker *next;
    pthread_cond_t granted;
} Locker;

typedef struct LockPartition {
    alignas(CACHE_LINE_SIZE) pthread_mutex_t mutex;
    ChainTable locks;
    ChainTable holders;
} LockPartition;

typedef struct ReleasedLock {
    Oid relation;
    LockMode mode;
} ReleasedLock;

/* The strong locks that were released last, in a ring. */
typedef struct LockHistory {
    bool is_kept;
    Spinlock lock;
    uint64_t count;
    ReleasedLock released[LOCK_HISTORY_LENGTH];
} LockHistory;

typedef struct LockManager {
    ParentFinder find_parent; /* NULL unless strong locks are to be declared. */
    LockHistory history;

    /* How many strong locks are held or wanted on the relations that hash to each. */
    _Atomic uint32_t strong_counts[STRONG_COUNTER_COUNT];
    LockPartition partitions[LOCK_PARTITION_COUNT];
    _Atomic int lockers_in_use; /* Those from here on have never been attached. */
    Locker lockers[];           /* By connection number. */
} LockManager;

typedef struct BackendLocks {
    LockManager *manager;
    Locker *locker;
    ChainTable table;
    LocalLock *held; /* The table's entries, if keeps_held_list. */

    ChainTable advisory; /* These two are advisory_lock.c's. */
    AdvisoryLock *advisory_in_transaction;

    /* As they were when the transaction began. */
    LockReleaseStrategy release;
    bool keeps_held_list;
    int fast_path_slots;
} BackendLocks;

/* lock.c */

/* Removes an entry from the private table. The held list and other tiers are the caller's. */
void lock_forget(BackendLocks *own, LocalLock *local);

/* For anything but a relation. They count nothing, and read no invalidations. */
bool lock_acquire_tag(Backend *backend, LockTag tag, LockMode mode, bool may_wait);
void lock_release_tag(Backend *backend, LockTag tag, LockMode mode);
bool lock_holds_tag(const Backend *backend, LockTag tag, LockMode mode);

/* lock_release.c: takes up the setting, which needs an empty private table. */
void lock_release_choose(Backend *backend);

/* lock_late.c */

/* Declares a strong lock on the ancestors that the relation has now. False if it would wait. */
bool lock_declare(Backend *backend, Oid relation, LockMode mode, bool may_wait);

void lock_history_note_release(LockHistory *history, Oid relation, LockMode mode);

/* lock_fast_path.c */

void lock_fast_path_resize(Locker *locker, int slot_count);

/* Fails if the relation's group is full, or if somebody may hold or want a strong lock on it. */
bool lock_fast_path_acquire(BackendLocks *own, Oid relation, LockMode mode);

/* With the spinlock. False if the lock has been moved to the shared table. */
bool lock_fast_path_release(Locker *locker, Oid relation, LockMode mode);

/* Closes the relation's fast path, and moves everybody's locks on it to the shared table. */
void lock_fast_path_begin_strong(LockManager *manager, Oid relation);
void lock_fast_path_end_strong(LockManager *manager, Oid relation);

/* Moves a transaction's lock on its own id to the shared table. False if it has ended. */
bool lock_fast_path_share_transaction(LockManager *manager, TransactionId id);

/* lock_table.c */

LockMask lock_conflicts(LockMode mode);
void lock_table_freeze(LockManager *manager);
void lock_table_thaw(LockManager *manager);

/* False if it would have to wait and may not. Raises on deadlock, a timeout or a cancel. */
bool lock_table_acquire(Backend *backend, LockTag tag, LockMode mode, bool may_wait);

/* Records locks that `locker` holds already. */
void lock_table_transfer(LockManager *manager, Locker *locker, LockTag tag, LockMask modes);

/* Grants a share of `mark` to all but `own` who hold the lock `held`, which has the same id. */
void lock_table_mark_holders(LockManager *manager, const Locker *own, LockTag held, LockTag mark);

/* With the partition's mutex. Does nothing if the lock has been granted meanwhile. */
void lock_table_leave_queue(LockManager *manager, Locker *locker);

/* False if the table has no such lock. */
bool lock_table_release(const BackendLocks *own, LockTag tag, LockMode mode);

/* All but the advisory locks. */
void lock_table_release_all(LockManager *manager, Locker *locker);

/* With the partition's mutex: serves each waiter that nothing held or ahead of it blocks. */
void lock_table_grant_waiters(SharedLock *lock);

/* deadlock.c: reorders queues if that ends a cycle of waits, or else leaves its own and raises. */
void deadlock_check(Backend *backend);
