/*
 * transaction.h: a connection's transaction, and what became of others. In PostgreSQL: xact.c.
 *
 * The caller puts the steps of an ending in order. Only transaction_commit can raise, and then the
 * transaction must be aborted.
 *
 *   commit: transaction_commit, invalidation_send, lock_release_all, transaction_drop_files,
 *           transaction_end
 *   abort:  transaction_abort, invalidation_undo, lock_release_all, transaction_drop_files,
 *           transaction_end
 *
 * A commit is logged before it is marked, so that nobody acts on one that may yet fail. Locks go
 * only once the outcome is marked and sent, so whoever waited for them sees it. Files go last, as
 * dropping them is slow and cannot be undone.
 */
#pragma once

#include "engine/storage/file.h"
#include "engine/storage/status.h"

/* The files that come and go with a transaction. In PostgreSQL: pendingDeletes. */
typedef struct PendingFiles {
    FileList created;
    FileList dropped;
} PendingFiles;

/*
 * The layers above read these fields, and set `isolation` and `is_read_only`. Those two stay until
 * the next transaction begins, for AND CHAIN after a failure.
 */
typedef struct Transaction {
    bool is_open;
    bool is_committed;
    bool is_read_only;
    bool has_snapshot; /* A statement has taken one, so it is too late to change `isolation`. */
    IsolationLevel isolation;
    TransactionId id; /* INVALID_TRANSACTION until the first write. */
    CommandId command;

    /* Private to this folder. */
    PendingFiles files;
    struct Snapshot *snapshots;            /* All that are in use. */
    const struct Snapshot *first_snapshot; /* Under REPEATABLE READ. */
    TransactionId horizon;
    TransactionId *running; /* Room to list the running transactions. */
} Transaction;

/* Each also covers the lock manager and the invalidation queue. They follow storage's. */
void transaction_start(Backend *boot);
void transaction_attach(Backend *backend);

/* Takes the default isolation level and the lock-table settings, and reads invalidations. */
void transaction_begin(Backend *backend);

/* Gives the transaction its id if it has none. Only then is its commit made durable. */
TransactionId transaction_id_for_write(Backend *backend);

/*
 * Lets later snapshots see what was written so far, and applies this command's invalidations to
 * this connection. In PostgreSQL: CommandCounterIncrement.
 */
void transaction_next_command(Backend *backend);

/* Raises 25006 in a read-only transaction. `command` is for the message: "INSERT". */
void transaction_require_writable(Backend *backend, const char *command);

/* The value of "transaction_isolation" or "transaction_read_only"; NULL for other names. */
const char *transaction_show_mode(const Backend *backend, const char *name);

/*
 * A new, empty file, which an abort or a crash before the commit removes. No system call. `wanted`
 * is ANY_FILE, or a system table's choice below FIRST_NORMAL_FILE.
 */
FileNumber transaction_create_file(Backend *backend, FileNumber wanted);

/* The file stays usable until then, and for good if the transaction aborts. */
void transaction_drop_file_at_commit(Backend *backend, FileNumber file);

/* Writes the commit record, waits for the disk as the settings ask, and marks the commit. */
void transaction_commit(Backend *backend);

/* Releases any latches and marks the abort. */
void transaction_abort(Backend *backend);

/* Drops the files that the commit or the abort doomed, as one batch. */
void transaction_drop_files(Backend *backend);

/* Resets backend->transaction_arena. */
void transaction_end(Backend *backend);

static inline bool transaction_is_current(const Backend *backend, TransactionId id)
{
    return id == backend->transaction->id && id != INVALID_TRANSACTION;
}

/* The rest is private to this folder. A slot for each connection: in PostgreSQL, ProcArray. */
typedef struct RunningSlot {
    TransactionId id; /* INVALID_TRANSACTION for none, here and below. */

    /* The least `oldest` of the connection's snapshots. Rising or clearing needs no lock. */
    _Atomic TransactionId oldest_needed;
} RunningSlot;

/* A transaction begins and ends in one step under `lock`, as far as any snapshot can tell. */
typedef struct TransactionManager {
    Spinlock lock;
    int slots_in_use; /* The slots from here on are empty. */
    RunningSlot slots[];
} TransactionManager;

static inline RunningSlot *running_slot(const Backend *backend)
{
    return &backend->engine->transactions->slots[backend->number];
}
