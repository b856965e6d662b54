/*
 * row_lock.c: conflicts between the writers and lockers of a row. In PostgreSQL: heap_lock_tuple
 * and HeapTupleSatisfiesUpdate, with locks kept in the row and in multixacts. Here they are in a
 * table in memory, since none outlasts a restart.
 *
 * A lock is on a row's slot, whatever the version, and lasts until its transaction ends. A writer
 * takes none: its id in the version counts as one. Rivals are looked for, and locks added, only
 * under the exclusive latch of the row's page, or two transactions could both find the row free.
 * Whoever finds a rival lets go of the latch, waits for that transaction in the lock manager, where
 * deadlocks are seen, and then looks again.
 */
#include "engine/access/row_lock.h"

#include "engine/transaction/lock.h"

#include <stdlib.h>
#include <sys/param.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <utlist.h>

typedef struct LockedRow {
    struct RowKey {
        uint64_t file;
        RowId row;
    } key;
    struct RowHolder *holders;
    UT_hash_handle hh;
} LockedRow;

typedef struct RowHolder {
    TransactionId transaction;
    int backend_number;
    RowLockMode mode;
    LockedRow *row;
    struct RowHolder *next;            /* On this row. */
    struct RowHolder *next_of_backend; /* Of this transaction. */
} RowHolder;

enum {
    BYTES_PER_LOCK = sizeof(RowHolder) + sizeof(LockedRow) + 48, /* 48 for malloc and uthash. */
    OUT_OF_MEMORY = -1,
};

typedef struct SharedAccess {
    /* Lets a writer skip the mutex. The page's latch orders it with the locks that matter. */
    atomic_size_t row_count;
    pthread_mutex_t mutex;
    LockedRow *rows;
    RowHolder **held; /* By connection number, as is the next. */
    size_t *charged;  /* Bytes. Each is read and written by its own connection alone. */
} SharedAccess;

void access_start(Backend *boot)
{
    Engine *engine = boot->engine;
    SharedAccess *table = ARENA_NEW(engine->arena, SharedAccess);
    table->held = ARENA_NEW_ARRAY(engine->arena, RowHolder *, engine->settings.max_connections);
    table->charged = ARENA_NEW_ARRAY(engine->arena, size_t, engine->settings.max_connections);
    pthread_mutex_init(&table->mutex, NULL);
    engine->access = table;
}

/* The weakest mode conflicts only with the strongest, and each step up adds one more. */
static bool modes_conflict(RowLockMode first, RowLockMode second)
{
    return first + second >= ROW_LOCK_UPDATE;
}

static bool is_empty(const SharedAccess *table)
{
    return atomic_load_explicit(&table->row_count, memory_order_relaxed) == 0;
}

/* From here to add_holder, the caller has the mutex. */
static LockedRow *find_row(const SharedAccess *table, FileNumber file, RowId row)
{
    struct RowKey key = {.file = file, .row = row_id_with_generation(row, 0)};
    LockedRow *found;
    HASH_FIND(hh, table->rows, &key, sizeof(key), found);
    return found;
}

static RowHolder *holders_of(const LockedRow *locked)
{
    return locked == NULL ? NULL : locked->holders;
}

static RowHolder *find_holder(const LockedRow *locked, TransactionId transaction)
{
    RowHolder *holder;
    LL_SEARCH_SCALAR(holders_of(locked), holder, transaction, transaction);
    return holder;
}

/* NULL if memory ran out. */
static LockedRow *add_row(SharedAccess *table, FileNumber file, RowId row)
{
    LockedRow *locked = calloc(1, sizeof(LockedRow));
    if (locked == NULL) {
        return NULL;
    }
    locked->key = (struct RowKey){.file = file, .row = row_id_with_generation(row, 0)};
    HASH_ADD(hh, table->rows, key, sizeof(locked->key), locked);
    if (locked->hh.tbl == NULL) {
        free(locked);
        return NULL;
    }
    atomic_fetch_add_explicit(&table->row_count, 1, memory_order_relaxed);
    return locked;
}

/* Gives a lock like `wanted`, or strengthens one. Returns how many it added, or OUT_OF_MEMORY. */
static int add_holder(SharedAccess *table, FileNumber file, RowId row, const RowHolder *wanted)
{
    LockedRow *locked = find_row(table, file, row);
    RowHolder *holder = find_holder(locked, wanted->transaction);
    if (holder != NULL) {
        holder->mode = MAX(holder->mode, wanted->mode);
        return 0;
    }

    holder = malloc(sizeof(RowHolder));
    if (holder != NULL && locked == NULL) {
        locked = add_row(table, file, row);
    }
    if (holder == NULL || locked == NULL) {
        free(holder);
        return OUT_OF_MEMORY;
    }
    *holder = *wanted;
    holder->row = locked;
    LL_PREPEND(locked->holders, holder);
    LL_PREPEND2(table->held[holder->backend_number], holder, next_of_backend);
    return 1;
}

static void release_own_locks(void *resource)
{
    Backend *backend = resource;
    SharedAccess *table = backend->engine->access;
    pthread_mutex_lock(&table->mutex);
    while (table->held[backend->number] != NULL) {
        RowHolder *holder = table->held[backend->number];
        table->held[backend->number] = holder->next_of_backend;
        LockedRow *locked = holder->row;
        LL_DELETE(locked->holders, holder);
        if (locked->holders == NULL) {
            HASH_DEL(table->rows, locked);
            free(locked);
            atomic_fetch_sub_explicit(&table->row_count, 1, memory_order_relaxed);
        }
        free(holder);
    }
    pthread_mutex_unlock(&table->mutex);
    memory_refund(backend, table->charged[backend->number]);
    table->charged[backend->number] = 0;
}

/* Charges for locks that the transaction adds, be they its own or others' that it passes on. */
static void charge(Backend *backend, int lock_count)
{
    size_t *charged = &backend->engine->access->charged[backend->number];
    if (*charged == 0) {
        arena_on_reset(backend->transaction_arena, release_own_locks, backend);
    }
    memory_charge(backend, (size_t)lock_count * BYTES_PER_LOCK);
    *charged += (size_t)lock_count * BYTES_PER_LOCK;
}

/*
 * Another running transaction whose lock on the row conflicts with *mode, if there is one. If this
 * transaction holds a stronger lock already, *mode becomes that, so a change keeps its strength.
 */
static TransactionId find_rival(Backend *backend, FileNumber file, RowId row, RowLockMode *mode)
{
    SharedAccess *table = backend->engine->access;
    if (is_empty(table)) {
        return INVALID_TRANSACTION;
    }

    TransactionId rival = INVALID_TRANSACTION;
    pthread_mutex_lock(&table->mutex);
    const RowHolder *holder;
    LL_FOREACH (holders_of(find_row(table, file, row)), holder) {
        if (transaction_is_current(backend, holder->transaction)) {
            *mode = MAX(*mode, holder->mode);
            continue;
        }

        /* Waiters wake a moment before an ended transaction takes its locks away. */
        if (modes_conflict(holder->mode, *mode) &&
            status_get(backend->engine, holder->transaction) == TRANSACTION_IN_PROGRESS) {
            rival = holder->transaction;
        }
    }
    pthread_mutex_unlock(&table->mutex);
    return rival;
}

static bool is_held_by_self(Backend *backend, FileNumber file, RowId row)
{
    SharedAccess *table = backend->engine->access;
    pthread_mutex_lock(&table->mutex);
    bool is_held = find_holder(find_row(table, file, row), backend->transaction->id) != NULL;
    pthread_mutex_unlock(&table->mutex);
    return is_held;
}

static void add_own_lock(Backend *backend, FileNumber file, RowId row, RowLockMode mode)
{
    SharedAccess *table = backend->engine->access;
    RowHolder wanted = {
        .transaction = backend->transaction->id, .backend_number = backend->number, .mode = mode};

    charge(backend, 1);
    pthread_mutex_lock(&table->mutex);
    int added = add_holder(table, file, row, &wanted);
    pthread_mutex_unlock(&table->mutex);
    if (added == OUT_OF_MEMORY) {
        memory_raise(backend);
    }
    if (added == 0) {
        table->charged[backend->number] -= BYTES_PER_LOCK;
        memory_refund(backend, BYTES_PER_LOCK);
    }
}

void row_lock_pass_on(Backend *backend, FileNumber file, RowId old_row, RowId new_row)
{
    assert(buffer_holds_any_latch(backend));
    SharedAccess *table = backend->engine->access;
    if (is_empty(table)) {
        return;
    }

    int total = 0;
    int added = 0;
    pthread_mutex_lock(&table->mutex);
    for (const RowHolder *holder = holders_of(find_row(table, file, old_row));
         holder != NULL && added != OUT_OF_MEMORY; holder = holder->next) {
        added = add_holder(table, file, new_row, holder);
        total += added;
    }
    pthread_mutex_unlock(&table->mutex);
    if (added == OUT_OF_MEMORY) {
        memory_raise(backend);
    }
    if (total > 0) {
        charge(backend, total);
    }
}

static RowOutcome outcome_of(Fate fate)
{
    if (fate == FATE_DELETED) {
        return ROW_DELETED;
    }
    return fate == FATE_MOVED_PARTITION ? ROW_MOVED_PARTITION : ROW_UPDATED;
}

/* On ROW_WOULD_WAIT, sets *rival to the transaction to wait for. */
static RowOutcome judge(Backend *backend, Claim *claim, TransactionId *rival)
{
    const Version *version = claim->version;
    if (version == NULL) {
        return ROW_DELETED;
    }
    if (transaction_is_current(backend, version->deleter)) {
        return ROW_CHANGED_BY_SELF;
    }

    /* A writer counts as the holder of a lock, so FOR KEY SHARE passes one that keeps the key. */
    TransactionStatus status = version_writer_status(backend, version->deleter);
    RowLockMode writer_mode = version->loses_key ? ROW_LOCK_UPDATE : ROW_LOCK_NO_KEY_UPDATE;
    if (status != TRANSACTION_ABORTED && modes_conflict(writer_mode, claim->mode)) {
        *rival = version->deleter;
        return status == TRANSACTION_COMMITTED ? outcome_of(version->fate) : ROW_WOULD_WAIT;
    }

    *rival = find_rival(backend, claim->heap->file, claim->row, &claim->mode);
    return *rival == INVALID_TRANSACTION ? ROW_DONE : ROW_WOULD_WAIT;
}

/* Lock modes that conflict with each other just as the row modes do. */
static const LockMode QUEUE_MODES[] = {
    [ROW_LOCK_KEY_SHARE] = LOCK_ACCESS_SHARE,
    [ROW_LOCK_SHARE] = LOCK_ROW_SHARE,
    [ROW_LOCK_NO_KEY_UPDATE] = LOCK_EXCLUSIVE,
    [ROW_LOCK_UPDATE] = LOCK_ACCESS_EXCLUSIVE,
};

RowOutcome row_lock_claim(Backend *backend, Claim *claim)
{
    assert(backend->transaction->id != INVALID_TRANSACTION);
    FileNumber file = claim->heap->file;
    bool is_queued = false;
    RowOutcome outcome;
    for (;;) {
        claim->page = buffer_latch(backend, file, row_id_block(claim->row), LATCH_EXCLUSIVE);
        claim->version = heap_page_find(claim->page, claim->row);
        TransactionId rival;
        outcome = judge(backend, claim, &rival);
        if (outcome == ROW_DONE) {
            break;
        }

        /* Whoever has the row already must not queue behind those who wait for it. */
        bool must_wait = outcome == ROW_WOULD_WAIT && claim->wait == ROW_WAIT;
        bool must_queue = must_wait && !is_queued &&
                          !transaction_is_current(backend, claim->version->inserter) &&
                          !is_held_by_self(backend, file, claim->row);
        buffer_release(backend, claim->page);
        if (!must_wait) {
            break;
        }

        /* An ending transaction wakes all its waiters at once. The queue gives them an order. */
        if (must_queue) {
            lock_row(backend, file, claim->row, QUEUE_MODES[claim->mode]);
            is_queued = true;
        }
        lock_wait_for_transaction(backend, rival);
    }

    if (is_queued) {
        lock_release_row(backend, file, claim->row, QUEUE_MODES[claim->mode]);
    }
    return outcome;
}

/* Moves *row on to the version that replaced it. False if none has been placed. */
static bool step_to_successor(const Version *version, RowId *row)
{
    if (version->fate == FATE_REPLACED_IN_SLOT) {
        *row = row_id_with_generation(*row, version->generation + 1);
        return true;
    }
    if (version->fate == FATE_REPLACED_ELSEWHERE) {
        *row = row_id_make(version->next_block, version->next_place, 0);
        return true;
    }
    return false;
}

RowOutcome heap_lock(Backend *backend, const Heap *heap, RowId row, RowLockMode mode,
                     RowWaitPolicy wait)
{
    transaction_id_for_write(backend);
    Claim claim = {.heap = heap, .row = row, .mode = mode, .wait = wait};
    TransactionId writer = INVALID_TRANSACTION;

    /* If the lock passes an update, it must also cover the versions that follow. */
    for (;;) {
        RowOutcome outcome = row_lock_claim(backend, &claim);
        if (outcome != ROW_DONE) {
            bool is_successor = writer != INVALID_TRANSACTION;
            bool is_moot =
                is_successor && (outcome == ROW_CHANGED_BY_SELF ||
                                 status_get(backend->engine, writer) == TRANSACTION_ABORTED);
            return is_moot ? ROW_DONE : outcome;
        }

        add_own_lock(backend, heap->file, claim.row, mode);
        writer = claim.version->deleter;
        bool has_successor = version_writer_status(backend, writer) != TRANSACTION_ABORTED &&
                             step_to_successor(claim.version, &claim.row);
        buffer_release(backend, claim.page);
        if (!has_successor) {
            return ROW_DONE;
        }
    }
}

static bool follow_committed_update(Backend *backend, const Heap *heap, RowId *row)
{
    const HeapPage *page = buffer_latch(backend, heap->file, row_id_block(*row), LATCH_SHARED);
    const Version *version = heap_page_find(page, *row);
    bool has_moved_on = version != NULL &&
                        version_writer_status(backend, version->deleter) == TRANSACTION_COMMITTED &&
                        step_to_successor(version, row);
    buffer_release(backend, page);
    return has_moved_on;
}

RowOutcome heap_lock_newest(Backend *backend, const Heap *heap, RowId *row, RowLockMode mode,
                            RowWaitPolicy wait)
{
    for (;;) {
        backend_check_interrupts(backend);
        if (follow_committed_update(backend, heap, row)) {
            continue;
        }
        RowOutcome outcome = heap_lock(backend, heap, *row, mode, wait);
        if (outcome != ROW_UPDATED) {
            return outcome;
        }
    }
}
