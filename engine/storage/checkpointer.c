/* checkpointer.c: when and how checkpoints are made. In PostgreSQL: checkpointer.c and xlog.c. */
#include "engine/storage/checkpointer.h"

#include "engine/storage/buffer_pool.h"
#include "engine/storage/checkpoint_file.h"
#include "engine/storage/pending_syncs.h"
#include "engine/storage/shared_memory.h"
#include "engine/storage/storage_state.h"
#include "engine/storage/system_file.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

enum {
    NAP_MILLISECONDS =
        200, /* Also how long a commit may go unsynced with synchronous_commit off. */
    CHECKPOINT_MILLISECONDS = 5 * 60 * 1000,
    CHECKPOINT_LOG_BYTES = 32 * LOG_SEGMENT_BYTES,
};

typedef struct Outcome {
    bool has_failed;
    char sqlstate[6];
    char message[256];
} Outcome;

/* What other threads ask for. */
typedef struct Orders {
    bool may_checkpoint;
    bool is_woken;
    bool wants_checkpoint;
    bool wants_stop;
} Orders;

typedef struct Checkpointer {
    pthread_t thread;
    bool is_running;

    pthread_mutex_t mutex;
    pthread_cond_t ordered;
    pthread_cond_t answered;
    Orders orders;
    uint64_t requests_taken; /* Those that it takes up together count as one. */
    uint64_t requests_answered;
    Outcome last_outcome;

    /* The thread's own. */
    Backend *backend;
    PendingSyncs pending;
    LogPosition completed_redo;
    LogPosition attempted_redo;
    int64_t attempt_time;
} Checkpointer;

static void write_dirty_pages(Checkpointer *checkpointer)
{
    BufferPool *pool = checkpointer->backend->engine->storage->pool;
    for (uint32_t i = 1; i <= pool->frame_count; i++) {
        if (buffer_pool_flush(checkpointer->backend, &pool->headers[i])) {
            pending_syncs_absorb(&checkpointer->pending);
        }
    }
}

static void flush_files(Checkpointer *checkpointer)
{
    write_dirty_pages(checkpointer);
    pending_syncs_sync(&checkpointer->pending);
    system_file_sync_folder(checkpointer->backend, "base");
}

/* Afterwards the files hold every change before the redo point, so the older log can go. */
static void checkpoint_with_log(Checkpointer *checkpointer, Log *log)
{
    Backend *backend = checkpointer->backend;
    LogPosition redo = log_begin_checkpoint(log);
    checkpointer->attempted_redo = redo;

    /* Before the pages are written, so that every block that it counts is among them. */
    TextBuffer contents = checkpoint_file_gather(backend, redo);
    flush_files(checkpointer);

    /* It may know of commits from after the redo point, which must not be lost now. */
    int error = log_flush(backend->engine, log_end(log));
    if (error != 0) {
        log_raise(backend, error);
    }
    checkpoint_file_write(backend, &contents);
    checkpointer->completed_redo = redo;
    log_recycle(backend, redo);
}

static Outcome checkpoint(Checkpointer *checkpointer)
{
    Backend *backend = checkpointer->backend;
    ErrorTrap trap;
    error_trap_push(backend, &trap);
    if (setjmp(trap.jump_buffer) != 0) {
        Outcome failure = {.has_failed = true};
        snprintf(failure.sqlstate, sizeof(failure.sqlstate), "%s", backend->error.sqlstate);
        snprintf(failure.message, sizeof(failure.message), "%s", backend->error.message);
        return failure;
    }

    checkpointer->attempt_time = clock_now();
    int unlink_count = checkpointer->pending.unlink_count;
    if (backend->engine->storage->log != NULL) {
        checkpoint_with_log(checkpointer, backend->engine->storage->log);
    } else {
        flush_files(checkpointer);
    }
    pending_syncs_unlink(&checkpointer->pending, unlink_count);
    error_trap_pop(backend, &trap);
    return (Outcome){0};
}

static bool is_checkpoint_due(const Checkpointer *checkpointer, bool is_stopping)
{
    const Log *log = checkpointer->backend->engine->storage->log;
    int64_t waited = (clock_now() - checkpointer->attempt_time) / NANOSECONDS_PER_MILLISECOND;
    bool has_unlinks = checkpointer->pending.unlink_count > 0;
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
        Outcome outcome = checkpoint(checkpointer);
        if (outcome.has_failed) {
            /* Nothing is lost: the log stays until a later one succeeds. */
            fprintf(stderr, "WARNING:  checkpoint failed: %s\n", outcome.message);
        }
    }
}

static Orders await_orders(Checkpointer *checkpointer)
{
    Orders *orders = &checkpointer->orders;
    pthread_mutex_lock(&checkpointer->mutex);
    if (!orders->is_woken) {
        shared_memory_wait(&checkpointer->ordered, &checkpointer->mutex, NAP_MILLISECONDS);
    }
    Orders taken = *orders;
    checkpointer->requests_taken += taken.wants_checkpoint ? 1 : 0;
    orders->is_woken = false;
    orders->wants_checkpoint = false;
    pthread_mutex_unlock(&checkpointer->mutex);
    return taken;
}

static void answer(Checkpointer *checkpointer, const Outcome *outcome)
{
    pthread_mutex_lock(&checkpointer->mutex);
    checkpointer->last_outcome = *outcome;
    checkpointer->requests_answered = checkpointer->requests_taken;
    pthread_cond_broadcast(&checkpointer->answered);
    pthread_mutex_unlock(&checkpointer->mutex);
}

static void *run(void *argument)
{
    Checkpointer *checkpointer = argument;
    Backend *backend = checkpointer->backend;
    Orders orders;
    do {
        orders = await_orders(checkpointer);
        int64_t start = clock_now();
        pending_syncs_absorb(&checkpointer->pending);

        Outcome outcome = {0};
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
            answer(checkpointer, &outcome);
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
    if (checkpointer->is_running) {
        give_order(checkpointer, &checkpointer->orders.wants_stop);
        pthread_join(checkpointer->thread, NULL);
    }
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
    checkpointer->pending = pending_syncs_create(checkpointer->backend);
    checkpointer->attempt_time = clock_now();
    engine->storage->checkpointer = checkpointer;
    arena_on_reset(engine->arena, stop, checkpointer);

    /* Signals are for the program's own threads. The new one inherits this mask. */
    sigset_t all_signals;
    sigset_t previous;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_SETMASK, &all_signals, &previous);
    int error = pthread_create(&checkpointer->thread, NULL, run, checkpointer);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (error != 0) {
        error_raise(boot, SQLSTATE_INSUFFICIENT_RESOURCES, "could not start the checkpointer: %s",
                    strerror(error));
    }
    checkpointer->is_running = true;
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

static bool await_answer(Checkpointer *checkpointer, uint64_t ticket, Outcome *outcome)
{
    pthread_mutex_lock(&checkpointer->mutex);
    if (checkpointer->requests_answered < ticket) {
        shared_memory_wait(&checkpointer->answered, &checkpointer->mutex,
                           INTERRUPT_POLL_MILLISECONDS);
    }
    bool is_answered = checkpointer->requests_answered >= ticket;
    *outcome = checkpointer->last_outcome;
    pthread_mutex_unlock(&checkpointer->mutex);
    return is_answered;
}

void storage_checkpoint(Backend *backend)
{
    Checkpointer *checkpointer = backend->engine->storage->checkpointer;
    uint64_t ticket = give_order(checkpointer, &checkpointer->orders.wants_checkpoint);
    Outcome outcome;
    while (!await_answer(checkpointer, ticket, &outcome)) {
        backend_check_interrupts(backend);
    }
    if (outcome.has_failed) {
        error_raise(backend, outcome.sqlstate, "checkpoint request failed: %s", outcome.message);
    }
}
