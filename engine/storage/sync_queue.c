/* sync_queue.c: requests on their way to the checkpointer. In PostgreSQL: checkpointer.c. */
#include "engine/storage/sync_queue.h"

#include "engine/storage/chain_table.h"
#include "engine/storage/shared_memory.h"
#include "engine/storage/storage_state.h"
#include "engine/storage/system_file.h"

#include <string.h>

typedef struct SyncQueue {
    pthread_mutex_t mutex;
    pthread_cond_t emptied;
    void (*wake_reader)(const Engine *);
    int capacity;
    int count;
    SyncRequest *requests;
    SyncRequest *taken; /* The two arrays swap places. */
} SyncQueue;

void sync_queue_start(Backend *boot, void (*wake_reader)(const Engine *))
{
    SyncQueue *queue = ARENA_NEW(boot->engine->arena, SyncQueue);
    pthread_mutex_init(&queue->mutex, NULL);
    pthread_cond_init(&queue->emptied, NULL);
    queue->wake_reader = wake_reader;
    queue->capacity = boot->engine->settings.shared_buffers;
    queue->requests = shared_memory_reserve(boot, queue->capacity * sizeof(SyncRequest));
    queue->taken = shared_memory_reserve(boot, queue->capacity * sizeof(SyncRequest));
    boot->engine->storage->sync_queue = queue;
}

/* Of equal requests the last one stays: in "sync, forget, sync" it is the one that counts. */
static void compact(SyncQueue *queue)
{
    Arena *arena = arena_create(NULL);
    ChainTable seen = chain_table_create(arena, sizeof(ChainEntry));
    int first_kept = queue->count;
    for (int i = queue->count - 1; i >= 0; i--) {
        SyncRequest request = queue->requests[i];
        ChainKey key = {request.segment.file,
                        (uint64_t)request.kind << 32 | request.segment.number};
        if (chain_table_find(&seen, key) == NULL) {
            chain_table_add(&seen, key);
            queue->requests[--first_kept] = request;
        }
    }
    queue->count -= first_kept;
    memmove(queue->requests, queue->requests + first_kept, queue->count * sizeof(SyncRequest));
    arena_destroy(arena);
}

/* Fails only if the queue is full and it may not wait. */
static bool send(Backend *backend, SyncRequest request, bool may_wait)
{
    if (!sync_without_fsync_passes(backend->engine, request.kind, SYNC_STAGE_SEND)) {
        return true;
    }
    SyncQueue *queue = backend->engine->storage->sync_queue;
    pthread_mutex_lock(&queue->mutex);
    if (queue->count == queue->capacity) {
        compact(queue);
    }
    while (may_wait && queue->count == queue->capacity) {
        pthread_cond_wait(&queue->emptied, &queue->mutex);
    }
    bool has_room = queue->count < queue->capacity;
    if (has_room) {
        queue->requests[queue->count++] = request;
        backend_count(backend, COUNTER_SYNC_REQUESTS_SENT, 1);
    }
    bool is_half_full = queue->count == queue->capacity / 2;
    pthread_mutex_unlock(&queue->mutex);

    if (is_half_full) {
        queue->wake_reader(backend->engine);
    }
    return has_room;
}

int sync_queue_request_sync(Backend *backend, Segment segment)
{
    if (send(backend, (SyncRequest){.kind = SYNC_REQUEST_SYNC, .segment = segment}, false)) {
        return 0;
    }
    return system_file_sync_by_name(backend->engine, disk_segment_name(segment).text);
}

void sync_queue_request(Backend *backend, SyncRequestKind kind, Segment segment)
{
    send(backend, (SyncRequest){.kind = kind, .segment = segment}, true);
}

const SyncRequest *sync_queue_take(const Engine *engine, int *count)
{
    SyncQueue *queue = engine->storage->sync_queue;
    pthread_mutex_lock(&queue->mutex);
    SyncRequest *requests = queue->requests;
    *count = queue->count;
    queue->requests = queue->taken;
    queue->taken = requests;
    queue->count = 0;
    pthread_cond_broadcast(&queue->emptied);
    pthread_mutex_unlock(&queue->mutex);
    return requests;
}
