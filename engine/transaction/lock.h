/* lock.h: locks on relations, held until the transaction ends. In PostgreSQL: lmgr.c. */
#pragma once

#include "engine/base/backend.h"
#include "engine/base/list.h"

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
    LOCK_MODE_COUNT,
} LockMode;

typedef enum LockKind {
    LOCK_KIND_RELATION,
    LOCK_KIND_OBJECT,
    LOCK_KIND_TRANSACTION,
    LOCK_KIND_ROW,
    LOCK_KIND_ADVISORY,
    LOCK_KIND_USE,   /* Given to those who hold a lock on a relation: see lock_wait_for_holders. */
    LOCK_KIND_COVER, /* Of all the partitions of a table: see lock_late.h. */
} LockKind;

typedef Oid (*ParentFinder)(Backend *backend, Oid relation);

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

/* As lock_relation, for a schema, a role or the like. Neither counted nor on the fast path. */
void lock_object(Backend *backend, Oid object, LockMode mode);

/* A place in the queue of those who wait to change a row. In PostgreSQL: LockTuple. */
void lock_row(Backend *backend, FileNumber file, uint64_t row, LockMode mode);
void lock_release_row(Backend *backend, FileNumber file, uint64_t row, LockMode mode);

/* Returns once another transaction has ended, at once if it has. Raises as lock_relation does. */
void lock_wait_for_transaction(Backend *backend, TransactionId id);

/*
 * Returns once the transactions that hold a lock on the relation now have ended. It does not join
 * the relation's queue, and so holds up nobody who comes later. In PostgreSQL: WaitForLockers.
 */
void lock_wait_for_holders(Backend *backend, Oid relation);

/* At the end of a transaction. Counts: lock_slots_scanned. */
void lock_release_all(Backend *backend);

/* One row of pg_locks. */
typedef struct LockListing {
    LockKind kind;
    uint64_t id;   /* An OID, a transaction id, a row or an advisory key. */
    int key_parts; /* Of an advisory key. */
    int process_id;
    LockMode mode;
    bool is_granted;
    bool is_fast_path;
} LockListing;

/* Every lock held or awaited, as LockListing. A transaction's own shows once somebody waits. */
List lock_list_all(Backend *backend, Arena *arena);

/* "AccessShareLock" and so on. */
const char *lock_mode_name(LockMode mode);

/* From any thread. True from joining a queue until the lock is granted or the wait given up. */
bool lock_is_blocked(const Backend *backend);

/* The process ids that hold, or wait ahead for, what `process_id` awaits: pg_blocking_pids. */
OidList lock_list_blockers(Backend *backend, Arena *arena, int process_id);

/* For transaction.c. Owning an id costs one store: the first waiter enters the lock for it. */
void lock_start(Backend *boot);
void lock_attach(Backend *backend);
void lock_begin_transaction(Backend *backend);
void lock_own_transaction(Backend *backend, TransactionId id);
