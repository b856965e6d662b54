/*
 * snapshot.c: taking snapshots, and the horizon that they hold back. In PostgreSQL: procarray.c.
 *
 * One spinlock orders taking an id, ending a transaction and taking a snapshot. A snapshot thus
 * sees a commit whole or not at all, and with it every commit that came before. Under the same lock
 * a connection publishes the oldest id that it needs. Otherwise another could work out a horizon
 * beyond it, and reclaim versions that the snapshot has yet to read.
 */
#include "engine/transaction/snapshot.h"

#include "engine/transaction/transaction.h"

#include <utlist.h>

/* The smaller of two ids, where an invalid one counts as none. */
static TransactionId earlier(TransactionId left, TransactionId right)
{
    /* Subtracting one wraps the invalid id around to the largest number. */
    return left - 1 < right - 1 ? left : right;
}

static void set_oldest_needed(Backend *backend, TransactionId id)
{
    atomic_store_explicit(&running_slot(backend)->oldest_needed, id, memory_order_release);
}

/* A connection's snapshots are listed by their `oldest`, so the first holds the horizon. */
static void release(void *resource)
{
    Snapshot *released = resource;
    Transaction *transaction = released->backend->transaction;
    DL_DELETE2(transaction->snapshots, released, previous, next);

    const Snapshot *first = transaction->snapshots;
    set_oldest_needed(released->backend, first == NULL ? INVALID_TRANSACTION : first->oldest);
}

/* Makes a snapshot of the current command from what `view` and `running` say of the others. */
static Snapshot *keep(Backend *backend, Arena *owner, const Snapshot *view,
                      const TransactionId *running)
{
    size_t running_size = view->running_count * sizeof(TransactionId);
    Snapshot *snapshot = arena_allocate(owner, sizeof(Snapshot) + running_size);
    *snapshot = *view;
    snapshot->command = backend->transaction->command;
    for (int i = 0; i < view->running_count; i++) {
        snapshot->running[i] = running[i];
    }
    arena_on_reset(owner, release, snapshot);
    return snapshot;
}

const Snapshot *snapshot_latest(Backend *backend, Arena *owner)
{
    Transaction *transaction = backend->transaction;
    TransactionManager *manager = backend->engine->transactions;
    Snapshot view = {.backend = backend};
    TransactionId oldest_needed = INVALID_TRANSACTION;

    spinlock_acquire(&manager->lock);
    view.first_unseen = status_next_id(backend->engine);
    view.oldest = view.first_unseen;
    for (int i = 0; i < manager->slots_in_use; i++) {
        const RunningSlot *slot = &manager->slots[i];
        oldest_needed = earlier(oldest_needed, atomic_load(&slot->oldest_needed));
        if (slot->id != INVALID_TRANSACTION) {
            transaction->running[view.running_count++] = slot->id;
            view.oldest = earlier(view.oldest, slot->id);
        }
    }
    if (transaction->snapshots == NULL) {
        set_oldest_needed(backend, view.oldest);
    }
    spinlock_release(&manager->lock);

    transaction->horizon = earlier(oldest_needed, view.oldest);
    assert(transaction->snapshots == NULL || transaction->snapshots->oldest <= view.oldest);
    Snapshot *latest = keep(backend, owner, &view, transaction->running);
    DL_APPEND2(transaction->snapshots, latest, previous, next);
    return latest;
}

const Snapshot *snapshot_for_statement(Backend *backend, Arena *owner)
{
    Transaction *transaction = backend->transaction;
    transaction->has_snapshot = true;
    if (transaction->isolation == ISOLATION_READ_COMMITTED) {
        return snapshot_latest(backend, owner);
    }
    if (transaction->first_snapshot == NULL) {
        transaction->first_snapshot = snapshot_latest(backend, backend->transaction_arena);
    }
    Snapshot *first = (Snapshot *)transaction->first_snapshot;
    Snapshot *copy = keep(backend, owner, first, first->running);
    DL_APPEND_ELEM2(transaction->snapshots, first, copy, previous, next);
    return copy;
}

static bool had_ended(const Snapshot *snapshot, TransactionId id)
{
    if (id < snapshot->oldest) {
        return true;
    }
    if (id >= snapshot->first_unseen) {
        return false;
    }
    for (int i = 0; i < snapshot->running_count; i++) {
        if (snapshot->running[i] == id) {
            return false;
        }
    }
    return true;
}

bool snapshot_sees(const Snapshot *snapshot, TransactionId id, CommandId command)
{
    if (transaction_is_current(snapshot->backend, id)) {
        return command < snapshot->command;
    }
    return had_ended(snapshot, id) &&
           status_get(snapshot->backend->engine, id) == TRANSACTION_COMMITTED;
}

TransactionId snapshot_horizon(const Backend *backend)
{
    return backend->transaction->horizon;
}
