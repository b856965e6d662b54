/* transaction.c: beginning and ending a transaction. In PostgreSQL: xact.c. */
#include "engine/transaction/transaction.h"

#include "engine/base/phase_clock.h"
#include "engine/base/settings_table.h"
#include "engine/storage/buffer.h"
#include "engine/storage/log.h"
#include "engine/transaction/invalidation.h"
#include "engine/transaction/lock.h"

#include <string.h>

void transaction_start(Backend *boot)
{
    Engine *engine = boot->engine;
    size_t slots_size = engine->settings.max_connections * sizeof(RunningSlot);
    engine->transactions =
        arena_allocate_zeroed(engine->arena, sizeof(TransactionManager) + slots_size);
    lock_start(boot);
    invalidation_start(boot);
}

void transaction_attach(Backend *backend)
{
    int max_connections = backend->engine->settings.max_connections;
    assert(backend->number < max_connections);
    backend->transaction = ARENA_NEW(backend->connection_arena, Transaction);
    backend->transaction->running =
        ARENA_NEW_ARRAY(backend->connection_arena, TransactionId, max_connections);

    TransactionManager *manager = backend->engine->transactions;
    spinlock_acquire(&manager->lock);
    if (manager->slots_in_use <= backend->number) {
        manager->slots_in_use = backend->number + 1;
    }
    spinlock_release(&manager->lock);

    lock_attach(backend);
    invalidation_attach(backend);
}

void transaction_begin(Backend *backend)
{
    Transaction *transaction = backend->transaction;
    assert(!transaction->is_open);
    transaction->is_open = true;
    transaction->is_committed = false;
    transaction->is_read_only = false;
    transaction->isolation = backend->settings.default_transaction_isolation;
    lock_begin_transaction(backend);
    invalidation_accept(backend);
}

TransactionId transaction_id_for_write(Backend *backend)
{
    Transaction *transaction = backend->transaction;
    assert(transaction->is_open);
    if (transaction->id == INVALID_TRANSACTION) {
        TransactionManager *manager = backend->engine->transactions;
        spinlock_acquire(&manager->lock);
        transaction->id = status_assign_id(backend->engine);
        running_slot(backend)->id = transaction->id;
        spinlock_release(&manager->lock);
        lock_own_transaction(backend, transaction->id);
    }
    return transaction->id;
}

void transaction_next_command(Backend *backend)
{
    Transaction *transaction = backend->transaction;
    if (transaction->id != INVALID_TRANSACTION) {
        if (UNLIKELY(transaction->command == UINT32_MAX - 1)) {
            error_raise(backend, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                        "cannot have more than 2^32-2 commands in a transaction");
        }
        transaction->command++;
    }
    invalidation_end_command(backend);
}

void transaction_require_writable(Backend *backend, const char *command)
{
    if (UNLIKELY(backend->transaction->is_read_only)) {
        error_raise(backend, SQLSTATE_READ_ONLY_SQL_TRANSACTION,
                    "cannot execute %s in a read-only transaction", command);
    }
}

const char *transaction_show_mode(const Backend *backend, const char *name)
{
    if (strcmp(name, "transaction_isolation") == 0) {
        const Setting *levels = setting_find("default_transaction_isolation");
        return levels->choices[backend->transaction->isolation].name;
    }
    if (strcmp(name, "transaction_read_only") == 0) {
        return backend->transaction->is_read_only ? "on" : "off";
    }
    return NULL;
}

/* The list gets its room first, so that running out of memory cannot lose track of a file. */
static FileNumber *make_room(Backend *backend, FileList *list)
{
    /* Only a transaction with an id writes the commit record that lists its files. */
    transaction_id_for_write(backend);
    list->items = arena_grow_array(backend->transaction_arena, list->items, list->count,
                                   &list->capacity, sizeof(FileNumber));
    return &list->items[list->count];
}

FileNumber transaction_create_file(Backend *backend, FileNumber wanted)
{
    assert(wanted < FIRST_NORMAL_FILE);
    FileList *created = &backend->transaction->files.created;
    FileNumber *file = make_room(backend, created);
    *file = file_create(backend, wanted);
    created->count++;
    return *file;
}

void transaction_drop_file_at_commit(Backend *backend, FileNumber file)
{
    assert(file_exists(backend, file));
    FileList *dropped = &backend->transaction->files.dropped;
    *make_room(backend, dropped) = file;
    dropped->count++;
}

static void mark_ended(Backend *backend, bool is_committed)
{
    TransactionManager *manager = backend->engine->transactions;
    spinlock_acquire(&manager->lock);
    status_mark_ended(backend->engine, backend->transaction->id, is_committed);
    running_slot(backend)->id = INVALID_TRANSACTION;
    spinlock_release(&manager->lock);
}

void transaction_commit(Backend *backend)
{
    Transaction *transaction = backend->transaction;
    assert(!buffer_holds_any_latch(backend));
    if (transaction->id != INVALID_TRANSACTION) {
        storage_log_commit(backend, transaction->id, &transaction->files.created,
                           &transaction->files.dropped);
        mark_ended(backend, true);
    }
    transaction->is_committed = true;
}

/* An abort needs no record: recovery aborts whatever has no commit record. */
void transaction_abort(Backend *backend)
{
    assert(!backend->transaction->is_committed);
    buffer_release_all(backend);
    if (backend->transaction->id != INVALID_TRANSACTION) {
        mark_ended(backend, false);
    }
}

void transaction_drop_files(Backend *backend)
{
    const Transaction *transaction = backend->transaction;
    assert(running_slot(backend)->id == INVALID_TRANSACTION);
    const FileList *doomed =
        transaction->is_committed ? &transaction->files.dropped : &transaction->files.created;
    if (UNLIKELY(doomed->count > 0)) {
        phase_enter(backend, PHASE_COMMIT);
        file_drop_all(backend, doomed->items, doomed->count);
    }
}

void transaction_end(Backend *backend)
{
    assert(!invalidation_has_unsent(backend));
    arena_reset(backend->transaction_arena);

    Transaction *transaction = backend->transaction;
    transaction->is_open = false;
    transaction->has_snapshot = false;
    transaction->id = INVALID_TRANSACTION;
    transaction->command = 0;
    transaction->first_snapshot = NULL;
    transaction->files = (PendingFiles){0};
}
