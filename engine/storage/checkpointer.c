/*
 * checkpointer.c: when and how checkpoints are made, and the syncs and unlinks that wait for one.
 * In PostgreSQL: checkpointer.c, sync.c and CreateCheckPoint.
 *
 * A checkpoint notes the log's end as its redo point, writes the dirty pages, syncs every segment
 * that was written, syncs the log, and only then replaces the checkpoint file. Recovery reads no
 * record from before that file's redo point, so a step that came later would lose changes in a
 * crash. The older log goes last, as do the files that were dropped before the checkpoint began.
 * A checkpoint that fails leaves the old file in force, and its syncs pending.
 */
#include "engine/storage/checkpointer.h"

#include "engine/base/lifetime.h"
#include "engine/storage/buffer_pool.h"
#include "engine/storage/recovery.h"
#include "engine/storage/storage_state.h"
#include "engine/storage/sync_forget.h"
#include "engine/storage/sync_queue.h"
#include "engine/storage/system_file.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    NAP_MILLISECONDS = 200,     /* With synchronous_commit off, a commit goes unsynced this long. */
    FILES_BETWEEN_ABSORBS = 10, /* The queue must not fill up during a long pass. */
    CHECKPOINT_MILLISECONDS = 5 * 60 * 1000,
    CHECKPOINT_LOG_BYTES = 32 * LOG_SEGMENT_BYTES,
};

typedef struct CheckpointOutcome {
    bool has_failed;
    char sqlstate[6];
    char message[256];
} CheckpointOutcome;

/* What other threads ask for. */
typedef struct CheckpointerOrders {
    bool may_checkpoint;
    bool is_woken;
    bool wants_checkpoint;
    bool wants_stop;
} CheckpointerOrders;

typedef struct Checkpointer {
    pthread_t thread;

    pthread_mutex_t mutex;
    pthread_cond_t ordered;
    pthread_cond_t answered;
    CheckpointerOrders orders;
    uint64_t requests_taken; /* Those that it takes up together count as one. */
    uint64_t requests_answered;
    CheckpointOutcome last_outcome;

    /* The thread's own. */
    Backend *backend;
    ChainTable pending; /* Of PendingSync. */
    Segment *unlinks;
    int unlink_count;
    int unlink_capacity;
    LogPosition completed_redo;
    LogPosition attempted_redo;
    int64_t attempt_time;
} Checkpointer;

static void remember_sync(Checkpointer *checkpointer, Segment segment)
{
    ChainKey key = sync_forget_key(checkpointer->backend, segment);
    PendingSync *sync = chain_table_find(&checkpointer->pending, key);
    if (sync == NULL) {
        sync = chain_table_add(&checkpointer->pending, key);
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

static void remember_unlink(Checkpointer *checkpointer, Segment segment)
{
    checkpointer->unlinks = arena_grow_array(checkpointer->backend->connection_arena,
                                             checkpointer->unlinks, checkpointer->unlink_count,
                                             &checkpointer->unlink_capacity, sizeof(Segment));
    checkpointer->unlinks[checkpointer->unlink_count++] = segment;
}

/* Moves the queue's requests into the pending table and the list of unlinks. */
static void absorb(Checkpointer *checkpointer)
{
    const Engine *engine = checkpointer->backend->engine;
    int count;
    const SyncRequest *requests = sync_queue_take(engine, &count);
    for (int i = 0; i < count; i++) {
        if (!sync_without_fsync_passes(engine, requests[i].kind, SYNC_STAGE_ABSORB)) {
            continue;
        }
        switch (requests[i].kind) {
        case SYNC_REQUEST_SYNC:
            remember_sync(checkpointer, requests[i].segment);
            break;
        case SYNC_REQUEST_FORGET:
            sync_forget(checkpointer->backend, &checkpointer->pending, requests[i].segment);
            break;
        case SYNC_REQUEST_UNLINK:
            remember_unlink(checkpointer, requests[i].segment);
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

/* Syncs every segment that was written before this call. If it raises, the rest stay pending. */
static void sync_pending(Checkpointer *checkpointer)
{
    absorb(checkpointer);

    /* Absorbing changes the table, and later requests are the next checkpoint's: list it first. */
    size_t count = 0;
    ChainKey *keys =
        ARENA_NEW_ARRAY(checkpointer->backend->arena, ChainKey, checkpointer->pending.entry_count);
    ChainScan scan = {.table = &checkpointer->pending};
    for (const ChainEntry *entry; (entry = chain_table_next(&scan)) != NULL;) {
        keys[count++] = entry->key;
    }

    for (size_t i = 0; i < count; i++) {
        if (i % FILES_BETWEEN_ABSORBS == 0) {
            absorb(checkpointer);
        }
        PendingSync *sync = chain_table_find(&checkpointer->pending, keys[i]);
        if (sync == NULL) {
            continue;
        }
        if (!sync->is_cancelled) {
            sync_segments(checkpointer->backend, sync);
        }
        chain_table_remove(&checkpointer->pending, &sync->entry);
    }
}

/* Unlinks the segments of the oldest `count` requests. */
static void unlink_dropped(Checkpointer *checkpointer, int count)
{
    if (count == 0) {
        return;
    }
    for (int i = 0; i < count; i++) {
        if (i % FILES_BETWEEN_ABSORBS == 0) {
            absorb(checkpointer);
        }
        /* A system table's number can come back. A failure leaves an orphan for the next start. */
        Segment segment = checkpointer->unlinks[i];
        if (!file_exists(checkpointer->backend, segment.file)) {
            int directory = checkpointer->backend->engine->storage->directory;
            unlinkat(directory, disk_segment_name(segment).text, 0);
        }
    }
    checkpointer->unlink_count -= count;
    memmove(checkpointer->unlinks, checkpointer->unlinks + count,
            checkpointer->unlink_count * sizeof(Segment));
}

static void flush_files(Checkpointer *checkpointer)
{
    BufferPool *pool = checkpointer->backend->engine->storage->pool;
    for (uint32_t i = 1; i <= pool->frame_count; i++) {
        if (buffer_pool_flush(checkpointer->backend, &pool->headers[i])) {
            absorb(checkpointer);
        }
    }
    sync_pending(checkpointer);
    system_file_sync_folder(checkpointer->backend, "base");
}

static void checkpoint_with_log(Checkpointer *checkpointer, Log *log)
{
    Backend *backend = checkpointer->backend;
    LogPosition redo = log_begin_checkpoint(log);
    assert(redo >= checkpointer->completed_redo);
    checkpointer->attempted_redo = redo;

    /* Before the pages are written, so that every block that it counts is among them. */
    TextBuffer contents = recovery_gather_checkpoint(backend, redo);
    flush_files(checkpointer);

    /* The copy may know of commits from after the redo point, which must not be lost now. */
    int error = log_flush(backend->engine, log_end(log));
    if (error != 0) {
        log_raise(backend, error);
    }
    recovery_write_checkpoint(backend, &contents);
    checkpointer->completed_redo = redo;
    log_recycle(backend, redo);
}

static CheckpointOutcome checkpoint(Checkpointer *checkpointer)
{
    Backend *backend = checkpointer->backend;
    ErrorTrap trap;
    error_trap_push(backend, &trap);
    if (setjmp(trap.jump_buffer) != 0) {
        CheckpointOutcome failure = {.has_failed = true};
        snprintf(failure.sqlstate, sizeof(failure.sqlstate), "%s", backend->error.sqlstate);
        snprintf(failure.message, sizeof(failure.message), "%s", backend->error.message);
        return failure;
    }

    checkpointer->attempt_time = clock_now();
    int unlink_count = checkpointer->unlink_count;
    if (backend->engine->storage->log != NULL) {
        checkpoint_with_log(checkpointer, backend->engine->storage->log);
    } else {
        flush_files(checkpointer);
    }
    unlink_dropped(checkpointer, unlink_count);
    error_trap_pop(backend, &trap);
    return (CheckpointOutcome){0};
}

static bool is_checkpoint_due(const Checkpointer *checkpointer, bool is_stopping)
{
    const Log *log = checkpointer->backend->engine->storage->log;
    int64_t waited = (clock_now() - checkpointer->attempt_time) / NANOSECONDS_PER_MILLISECOND;
    bool has_unlinks = checkpointer->unlink_count > 0;
    if (log == NULL) {
        return has_unlinks && !is_stopping && waited >= CHECKPOINT_MILLISECONDS;
    }
    if (log_end(log) == checkpointer->completed_redo && !has_unlinks) {
        return false;
    }
    return is_stopping || waited >= CHECKPOINT_MILLISECONDS ||
           log_end(log) - checkpointer->attempted_redo >= CHECKPOINT_LOG_BYTES;
}

static void do_routine_work(Checkpointer *checkpointer, bool is_stopping)
{
    const Engine *engine = checkpointer->backend->engine;
    if (engine->storage->log != NULL) {
        log_sync_written(engine->storage->log);
    }
    if (is_checkpoint_due(checkpointer, is_stopping)) {
        CheckpointOutcome outcome = checkpoint(checkpointer);
        if (outcome.has_failed) {
            /* Nothing is lost: the log stays until a later one succeeds. */
            fprintf(stderr, "WARNING:  checkpoint failed: %s\n", outcome.message);
        }
    }
}

static CheckpointerOrders await_orders(Checkpointer *checkpointer)
{
    CheckpointerOrders *orders = &checkpointer->orders;
    pthread_mutex_lock(&checkpointer->mutex);
    if (!orders->is_woken) {
        shared_memory_wait(&checkpointer->ordered, &checkpointer->mutex, NAP_MILLISECONDS);
    }
    CheckpointerOrders taken = *orders;
    checkpointer->requests_taken += taken.wants_checkpoint ? 1 : 0;
    orders->is_woken = false;
    orders->wants_checkpoint = false;
    pthread_mutex_unlock(&checkpointer->mutex);
    return taken;
}

static void *run(void *argument)
{
    Checkpointer *checkpointer = argument;
    Backend *backend = checkpointer->backend;
    CheckpointerOrders orders;
    do {
        orders = await_orders(checkpointer);
        int64_t start = clock_now();
        absorb(checkpointer);

        CheckpointOutcome outcome = {0};
        if (orders.wants_checkpoint) {
            outcome = checkpoint(checkpointer);
        }
        if (orders.may_checkpoint) {
            do_routine_work(checkpointer, orders.wants_stop);
        }
        arena_reset(backend->arena);
        counters_add_to_server(backend->engine, COUNTER_CHECKPOINTER_NANOSECONDS,
                               clock_now() - start);
        if (orders.wants_checkpoint) {
            pthread_mutex_lock(&checkpointer->mutex);
            checkpointer->last_outcome = outcome;
            checkpointer->requests_answered = checkpointer->requests_taken;
            pthread_cond_broadcast(&checkpointer->answered);
            pthread_mutex_unlock(&checkpointer->mutex);
        }
    } while (!orders.wants_stop);
    return NULL;
}

/* Sets one of the orders, and returns the number of the answer that will cover it. */
static uint64_t give_order(Checkpointer *checkpointer, bool *order)
{
    pthread_mutex_lock(&checkpointer->mutex);
    *order = true;
    checkpointer->orders.is_woken = true;
    uint64_t ticket = checkpointer->requests_taken + 1;
    pthread_cond_signal(&checkpointer->ordered);
    pthread_mutex_unlock(&checkpointer->mutex);
    return ticket;
}

static void stop(void *resource)
{
    Checkpointer *checkpointer = resource;
    give_order(checkpointer, &checkpointer->orders.wants_stop);
    pthread_join(checkpointer->thread, NULL);
    backend_destroy(checkpointer->backend);
}

void checkpointer_start(Backend *boot)
{
    Engine *engine = boot->engine;
    Checkpointer *checkpointer = ARENA_NEW(engine->arena, Checkpointer);
    pthread_mutex_init(&checkpointer->mutex, NULL);
    pthread_cond_init(&checkpointer->ordered, NULL);
    pthread_cond_init(&checkpointer->answered, NULL);
    checkpointer->backend = backend_create(engine, -1);
    checkpointer->pending =
        chain_table_create(checkpointer->backend->connection_arena, sizeof(PendingSync));
    checkpointer->attempt_time = clock_now();
    engine->storage->checkpointer = checkpointer;

    /* Signals are for the program's own threads. The new one inherits this mask. */
    sigset_t all_signals;
    sigset_t previous;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_SETMASK, &all_signals, &previous);
    int error = pthread_create(&checkpointer->thread, NULL, run, checkpointer);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (error != 0) {
        backend_destroy(checkpointer->backend);
        error_raise(boot, SQLSTATE_INSUFFICIENT_RESOURCES, "could not start the checkpointer: %s",
                    strerror(error));
    }
    arena_on_reset(engine->arena, stop, checkpointer);
}

void checkpointer_allow_checkpoints(const Engine *engine, LogPosition redo)
{
    Checkpointer *checkpointer = engine->storage->checkpointer;
    checkpointer->completed_redo = redo;
    checkpointer->attempted_redo = redo;
    give_order(checkpointer, &checkpointer->orders.may_checkpoint);
}

void checkpointer_wake(const Engine *engine)
{
    Checkpointer *checkpointer = engine->storage->checkpointer;
    give_order(checkpointer, &checkpointer->orders.is_woken);
}

void storage_checkpoint(Backend *backend)
{
    Checkpointer *checkpointer = backend->engine->storage->checkpointer;
    uint64_t ticket = give_order(checkpointer, &checkpointer->orders.wants_checkpoint);
    pthread_mutex_lock(&checkpointer->mutex);
    while (checkpointer->requests_answered < ticket) {
        shared_memory_wait(&checkpointer->answered, &checkpointer->mutex,
                           INTERRUPT_POLL_MILLISECONDS);
        pthread_mutex_unlock(&checkpointer->mutex);
        backend_check_interrupts(backend);
        pthread_mutex_lock(&checkpointer->mutex);
    }
    CheckpointOutcome outcome = checkpointer->last_outcome;
    pthread_mutex_unlock(&checkpointer->mutex);
    if (outcome.has_failed) {
        error_raise(backend, outcome.sqlstate, "checkpoint request failed: %s", outcome.message);
    }
}
