/*
 * invalidation.c: a ring of messages that each connection reads. In PostgreSQL: sinvaladt.c.
 *
 * A transaction sends its messages after its commit is marked, or a reader would fill its cache
 * again from the old rows, and before it releases its locks, or the next holder would trust a stale
 * cache. A sender never waits for a reader: it overwrites, and a reader that finds itself lapped
 * forgets everything. An abort sends nothing, since only its own caches saw its changes.
 */
#include "engine/transaction/invalidation.h"

#include "engine/base/phase_clock.h"
#include "engine/storage/shared_memory.h"
#include "engine/transaction/transaction.h"

enum {
    QUEUE_LENGTH = 4096,
    READ_BATCH = 32,
    DUPLICATE_WINDOW = 8,
};

typedef struct QueuedMessage {
    Invalidation message;
    int sender; /* A process id. */
} QueuedMessage;

typedef struct InvalidationQueue {
    _Atomic uint64_t sent_count;
    pthread_mutex_t mutex;
    QueuedMessage ring[QUEUE_LENGTH];
} InvalidationQueue;

/* In the transaction's arena. */
typedef struct MessageList {
    Invalidation *items;
    int count;
    int capacity;
} MessageList;

typedef struct BackendInvalidations {
    InvalidationQueue *queue;
    uint64_t read_count;
    InvalidationHandler handler;
    MessageList of_command;
    MessageList of_transaction; /* With the command's, but without near duplicates. */
} BackendInvalidations;

void invalidation_start(Backend *boot)
{
    InvalidationQueue *queue = shared_memory_reserve(boot, sizeof(InvalidationQueue));
    pthread_mutex_init(&queue->mutex, NULL);
    boot->engine->invalidations = queue;
}

void invalidation_attach(Backend *backend)
{
    BackendInvalidations *own = ARENA_NEW(backend->connection_arena, BackendInvalidations);
    own->queue = backend->engine->invalidations;
    own->read_count = atomic_load(&own->queue->sent_count);
    backend->invalidations = own;
}

void invalidation_set_handler(Backend *backend, InvalidationHandler handler)
{
    backend->invalidations->handler = handler;
}

static void deliver(Backend *backend, const Invalidation *message, InvalidationCause cause)
{
    if (backend->invalidations->handler != NULL) {
        backend->invalidations->handler(backend, message, cause);
    }
}

static void append(Backend *backend, MessageList *list, Invalidation message)
{
    list->items = arena_grow_array(backend->transaction_arena, list->items, list->count,
                                   &list->capacity, sizeof(Invalidation));
    list->items[list->count++] = message;
}

/*
 * Only messages about other objects may lie between the two: "added, removed, added" must not
 * become "added, removed".
 */
static bool repeats_recent_message(const MessageList *list, Invalidation message)
{
    for (int i = list->count - 1; i >= 0 && i >= list->count - DUPLICATE_WINDOW; i--) {
        const Invalidation *recent = &list->items[i];
        if (recent->object == message.object) {
            return recent->kind == message.kind && recent->detail == message.detail;
        }
    }
    return false;
}

void invalidation_register(Backend *backend, Invalidation message)
{
    BackendInvalidations *own = backend->invalidations;
    if (!repeats_recent_message(&own->of_transaction, message)) {
        append(backend, &own->of_transaction, message);
        backend_count(backend, COUNTER_INVALIDATIONS_SENT, 1);
    }
    append(backend, &own->of_command, message);
}

void invalidation_end_command(Backend *backend)
{
    MessageList *list = &backend->invalidations->of_command;
    for (int i = 0; i < list->count; i++) {
        deliver(backend, &list->items[i], INVALIDATION_OWN_COMMAND);
    }
    list->count = 0;
}

static void forget_transaction(BackendInvalidations *own)
{
    own->of_command = (MessageList){0};
    own->of_transaction = (MessageList){0};
}

void invalidation_send(Backend *backend)
{
    assert(backend->transaction->is_committed);
    BackendInvalidations *own = backend->invalidations;
    if (own->of_transaction.count == 0) {
        return;
    }
    invalidation_end_command(backend);

    InvalidationQueue *queue = own->queue;
    pthread_mutex_lock(&queue->mutex);
    uint64_t position = atomic_load(&queue->sent_count);
    if (own->read_count == position) {
        /* However many it sends, a connection that was up to date stays so. */
        own->read_count += own->of_transaction.count;
    }
    for (int i = 0; i < own->of_transaction.count; i++) {
        queue->ring[position++ % QUEUE_LENGTH] = (QueuedMessage){
            .message = own->of_transaction.items[i],
            .sender = backend->process_id,
        };
    }
    atomic_store(&queue->sent_count, position);
    pthread_mutex_unlock(&queue->mutex);
    forget_transaction(own);
}

bool invalidation_has_unsent(const Backend *backend)
{
    return backend->invalidations->of_transaction.count > 0;
}

void invalidation_overflow(Backend *backend)
{
    InvalidationQueue *queue = backend->invalidations->queue;
    pthread_mutex_lock(&queue->mutex);
    atomic_fetch_add(&queue->sent_count, QUEUE_LENGTH + 1);
    pthread_mutex_unlock(&queue->mutex);
}

void invalidation_undo(Backend *backend)
{
    BackendInvalidations *own = backend->invalidations;
    for (int i = own->of_transaction.count - 1; i >= 0; i--) {
        deliver(backend, &own->of_transaction.items[i], INVALIDATION_OWN_ABORT);
    }
    forget_transaction(own);
}

/* Copies the messages out, so that no handler runs under the mutex. */
OUT_OF_LINE static void read_batch(Backend *backend)
{
    Phase phase = phase_enter(backend, PHASE_INVALIDATION);
    BackendInvalidations *own = backend->invalidations;
    InvalidationQueue *queue = own->queue;
    Invalidation batch[READ_BATCH];
    int count = 0;

    pthread_mutex_lock(&queue->mutex);
    uint64_t sent_count = atomic_load(&queue->sent_count);
    if (sent_count - own->read_count > QUEUE_LENGTH) {
        batch[count++] = (Invalidation){.kind = INVALIDATE_EVERYTHING};
        own->read_count = sent_count;
    }
    while (own->read_count < sent_count && count < READ_BATCH) {
        const QueuedMessage *queued = &queue->ring[own->read_count++ % QUEUE_LENGTH];
        if (queued->sender != backend->process_id) {
            batch[count++] = queued->message;
        }
    }
    pthread_mutex_unlock(&queue->mutex);

    for (int i = 0; i < count; i++) {
        deliver(backend, &batch[i], INVALIDATION_OTHER_COMMIT);
    }
    phase_enter(backend, phase);
}

uint64_t invalidation_position(const Backend *backend)
{
    return backend->invalidations->read_count + 1;
}

void invalidation_accept(Backend *backend)
{
    const BackendInvalidations *own = backend->invalidations;
    while (UNLIKELY(own->read_count != atomic_load(&own->queue->sent_count))) {
        read_batch(backend);
    }
}
