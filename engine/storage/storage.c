/* storage.c: starting this folder's parts in order. In PostgreSQL: StartupXLOG. */
#include "engine/storage/storage.h"

#include "engine/storage/buffer_pool.h"
#include "engine/storage/checkpoint_file.h"
#include "engine/storage/checkpointer.h"
#include "engine/storage/directory.h"
#include "engine/storage/file_table.h"
#include "engine/storage/recovery.h"
#include "engine/storage/status.h"
#include "engine/storage/storage_state.h"
#include "engine/storage/sync_queue.h"

static void start_shared_memory(Backend *boot)
{
    Storage *storage = ARENA_NEW(boot->engine->arena, Storage);
    storage->next_oid = FIRST_USER_OID;
    storage->next_file = FIRST_NORMAL_FILE;
    boot->engine->storage = storage;

    status_start(boot);
    file_table_start(boot);
    buffer_pool_start(boot);
    sync_queue_start(boot, checkpointer_wake);
}

static void open_temporary_database(Backend *boot)
{
    boot->engine->storage->is_temporary = true;
    directory_open_temporary(boot);
    disk_start(boot);
    checkpointer_start(boot);
    checkpointer_allow_checkpoints(boot->engine, 0);
}

static void open_durable_database(Backend *boot, const char *directory)
{
    bool has_older_format = directory_open(boot, directory);
    LogPosition redo = checkpoint_file_restore(boot);
    disk_start(boot);

    /* Made before the checkpointer, whose last checkpoint needs it, but unused during recovery. */
    Log *log = log_create(boot);
    checkpointer_start(boot);
    storage_attach(boot);
    log_resume(log, redo, recovery_run(boot, redo));
    boot->engine->storage->log = log;
    boot->storage->log = log;
    checkpointer_allow_checkpoints(boot->engine, redo);

    /* Only now, so that a directory which is refused as damaged stays as it was. */
    if (has_older_format) {
        directory_raise_format(boot);
    }
}

void storage_start(Backend *boot, const char *directory)
{
    start_shared_memory(boot);
    if (directory == NULL) {
        open_temporary_database(boot);
    } else {
        open_durable_database(boot, directory);
    }
}

void storage_attach(Backend *backend)
{
    backend->storage = ARENA_NEW(backend->connection_arena, BackendStorage);
    backend->storage->pool = backend->engine->storage->pool;
    backend->storage->log = backend->engine->storage->log;
    page_change_attach(backend);
}

bool storage_has_log(const Backend *backend)
{
    return backend->storage->log != NULL;
}

uint32_t storage_take_number(Backend *backend, _Atomic uint32_t *next, const char *what)
{
    uint32_t number = atomic_load(next);
    do {
        if (number == UINT32_MAX) {
            error_raise(backend, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "out of %s", what);
        }
    } while (!atomic_compare_exchange_weak(next, &number, number + 1));
    return number;
}

Oid storage_next_oid(Backend *backend)
{
    return storage_take_number(backend, &backend->engine->storage->next_oid, "OIDs");
}
