/*
 * heap_claim.c: conflicts between writers and lockers of a row. In PostgreSQL:
 * HeapTupleSatisfiesUpdate and heap_lock_tuple.
 */
#include "engine/access/heap_claim.h"

#include "engine/access/row_lock.h"
#include "engine/transaction/lock.h"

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
    if (status != TRANSACTION_ABORTED && row_lock_modes_conflict(writer_mode, claim->mode)) {
        *rival = version->deleter;
        return status == TRANSACTION_COMMITTED ? outcome_of(version->fate) : ROW_WOULD_WAIT;
    }

    *rival = row_lock_find_rival(backend, claim->heap->file, claim->row, &claim->mode);
    return *rival == INVALID_TRANSACTION ? ROW_DONE : ROW_WOULD_WAIT;
}

/* Lock modes that conflict with each other just as the row modes do. */
static LockMode queue_mode(RowLockMode mode)
{
    static const LockMode MODES[] = {
        [ROW_LOCK_KEY_SHARE] = LOCK_ACCESS_SHARE,
        [ROW_LOCK_SHARE] = LOCK_ROW_SHARE,
        [ROW_LOCK_NO_KEY_UPDATE] = LOCK_EXCLUSIVE,
        [ROW_LOCK_UPDATE] = LOCK_ACCESS_EXCLUSIVE,
    };
    return MODES[mode];
}

RowOutcome heap_claim(Backend *backend, Claim *claim)
{
    FileNumber file = claim->heap->file;
    bool is_queued = false;
    RowOutcome outcome;
    for (;;) {
        claim->page =
            heap_page_latch(backend, claim->heap, row_id_block(claim->row), LATCH_EXCLUSIVE);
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
                          !row_lock_is_held(backend, file, claim->row);
        heap_page_release(backend, claim->page);
        if (!must_wait) {
            break;
        }

        /* An ending transaction wakes all its waiters at once. The queue gives them an order. */
        if (must_queue) {
            lock_row(backend, file, claim->row, queue_mode(claim->mode));
            is_queued = true;
        }
        lock_wait_for_transaction(backend, rival);
    }

    if (is_queued) {
        lock_release_row(backend, file, claim->row, queue_mode(claim->mode));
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
        RowOutcome outcome = heap_claim(backend, &claim);
        if (outcome != ROW_DONE) {
            bool is_successor = writer != INVALID_TRANSACTION;
            bool is_moot =
                is_successor && (outcome == ROW_CHANGED_BY_SELF ||
                                 transaction_status(backend, writer) == TRANSACTION_ABORTED);
            return is_moot ? ROW_DONE : outcome;
        }

        row_lock_add(backend, heap->file, claim.row, mode);
        writer = claim.version->deleter;
        bool has_successor = version_writer_status(backend, writer) != TRANSACTION_ABORTED &&
                             step_to_successor(claim.version, &claim.row);
        heap_page_release(backend, claim.page);
        if (!has_successor) {
            return ROW_DONE;
        }
    }
}

static bool follow_committed_update(Backend *backend, const Heap *heap, RowId *row)
{
    const HeapPage *page = heap_page_latch(backend, heap, row_id_block(*row), LATCH_SHARED);
    const Version *version = heap_page_find(page, *row);
    bool has_moved_on = version != NULL &&
                        version_writer_status(backend, version->deleter) == TRANSACTION_COMMITTED &&
                        step_to_successor(version, row);
    heap_page_release(backend, page);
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
