/* pending_syncs.c: the checkpointer's table of syncs and list of unlinks. In PostgreSQL: sync.c. */
#include "engine/storage/pending_syncs.h"

#include "engine/storage/file.h"
#include "engine/storage/storage_state.h"
#include "engine/storage/system_file.h"

#include <string.h>
#include <unistd.h>

/* The queue must not fill up during a long pass. */
enum {
    FILES_BETWEEN_ABSORBS = 10
};

PendingSyncs pending_syncs_create(Backend *checkpointer)
{
    return (PendingSyncs){
        .backend = checkpointer,
        .table = chain_table_create(checkpointer->connection_arena, sizeof(PendingSync)),
    };
}

static void remember_sync(PendingSyncs *pending, Segment segment)
{
    ChainKey key = sync_forget_key(pending, segment);
    PendingSync *sync = chain_table_find(&pending->table, key);
    if (sync == NULL) {
        sync = chain_table_add(&pending->table, key);
        sync->file = segment.file;
        sync->first_segment = segment.number;
        sync->last_segment = segment.number;
    } else if (segment.number < sync->first_segment) {
        sync->first_segment = segment.number;
    } else if (segment.number > sync->last_segment) {
        sync->last_segment = segment.number;
    }
    sync->is_cancelled = false;
}

static void remember_unlink(PendingSyncs *pending, Segment segment)
{
    pending->unlinks =
        arena_grow_array(pending->backend->connection_arena, pending->unlinks,
                         pending->unlink_count, &pending->unlink_capacity, sizeof(Segment));
    pending->unlinks[pending->unlink_count++] = segment;
}

void pending_syncs_absorb(PendingSyncs *pending)
{
    const Engine *engine = pending->backend->engine;
    int count;
    const SyncRequest *requests = sync_queue_take(engine, &count);
    for (int i = 0; i < count; i++) {
        if (!sync_without_fsync_passes(engine, requests[i].kind, SYNC_STAGE_ABSORB)) {
            continue;
        }
        switch (requests[i].kind) {
        case SYNC_REQUEST_SYNC:
            remember_sync(pending, requests[i].segment);
            break;
        case SYNC_REQUEST_FORGET:
            sync_forget(pending, requests[i].segment);
            break;
        case SYNC_REQUEST_UNLINK:
            remember_unlink(pending, requests[i].segment);
            break;
        }
    }
}

static void sync_segments(Backend *backend, const PendingSync *sync)
{
    for (uint32_t number = sync->first_segment; number <= sync->last_segment; number++) {
        FileName name = disk_segment_name((Segment){.file = sync->file, .number = number});
        int error = system_file_sync_by_name(backend->engine, name.text);
        system_file_check(backend, error, "open file", name.text);
    }
}

void pending_syncs_sync(PendingSyncs *pending)
{
    pending_syncs_absorb(pending);

    /* Absorbing changes the table, and later requests are the next checkpoint's: list it first. */
    size_t count = 0;
    ChainKey *keys = ARENA_NEW_ARRAY(pending->backend->arena, ChainKey, pending->table.entry_count);
    ChainScan scan = {.table = &pending->table};
    for (const ChainEntry *entry; (entry = chain_table_next(&scan)) != NULL;) {
        keys[count++] = entry->key;
    }

    for (size_t i = 0; i < count; i++) {
        if (i % FILES_BETWEEN_ABSORBS == 0) {
            pending_syncs_absorb(pending);
        }
        PendingSync *sync = chain_table_find(&pending->table, keys[i]);
        if (sync == NULL) {
            continue;
        }
        if (!sync->is_cancelled) {
            sync_segments(pending->backend, sync);
        }
        chain_table_remove(&pending->table, &sync->entry);
    }
}

void pending_syncs_unlink(PendingSyncs *pending, int count)
{
    if (count == 0) {
        return;
    }
    for (int i = 0; i < count; i++) {
        if (i % FILES_BETWEEN_ABSORBS == 0) {
            pending_syncs_absorb(pending);
        }
        /* A system table's number can come back. A failure leaves an orphan for the next start. */
        Segment segment = pending->unlinks[i];
        if (!file_exists(pending->backend, segment.file)) {
            int directory = pending->backend->engine->storage->directory;
            unlinkat(directory, disk_segment_name(segment).text, 0);
        }
    }
    pending->unlink_count -= count;
    memmove(pending->unlinks, pending->unlinks + count, pending->unlink_count * sizeof(Segment));
}
