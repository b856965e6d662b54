/* lock_wait.c: sleeping in a lock's queue, with its timeouts. In PostgreSQL: ProcSleep. */
#include "engine/base/injection.h"
#include "engine/base/phase_clock.h"
#include "engine/storage/shared_memory.h"
#include "engine/transaction/lock_state.h"

bool lock_is_blocked(const Backend *backend)
{
    return atomic_load(&backend->locks->locker->awaited) != NULL;
}

/* Returns whether the lock has been granted. */
static bool sleep_briefly(Backend *backend, LockTag tag, int64_t until_next_timeout)
{
    bool is_soon = until_next_timeout < INTERRUPT_POLL_MILLISECONDS;
    int milliseconds = is_soon ? (int)until_next_timeout : INTERRUPT_POLL_MILLISECONDS;
    BackendLocks *own = backend->locks;
    LockPartition *partition = lock_table_partition(own->manager, tag);
    pthread_mutex_lock(&partition->mutex);
    if (lock_is_blocked(backend)) {
        shared_memory_wait(&own->locker->granted, &partition->mutex, milliseconds);
    }
    bool is_granted = !lock_is_blocked(backend);
    pthread_mutex_unlock(&partition->mutex);
    return is_granted;
}

static void raise_if_deadlocked(Backend *backend)
{
    /* The check holds every mutex, so it needs an arena that cannot raise. */
    Arena *arena = arena_create(NULL);
    const char *cycle = deadlock_check(backend->locks->manager, backend->locks->locker, arena);
    ErrorReport report = {
        .sqlstate = SQLSTATE_DEADLOCK_DETECTED,
        .message = "deadlock detected",
        .detail = cycle == NULL ? NULL : arena_copy_string(backend->arena, cycle),
    };
    arena_destroy(arena);
    if (report.detail != NULL) {
        error_raise_report(backend, &report);
    }
}

static void wait_or_raise(Backend *backend, LockTag tag, bool suspects_deadlock)
{
    const Settings *settings = &backend->settings;
    int64_t check_time = suspects_deadlock ? 0 : settings->deadlock_timeout;
    int64_t give_up_time = settings->lock_timeout > 0 ? settings->lock_timeout : INT64_MAX;
    int64_t start = clock_now();
    for (;;) {
        backend_check_interrupts(backend);
        int64_t waited = (clock_now() - start) / NANOSECONDS_PER_MILLISECOND;
        if (waited >= check_time) {
            /* Once is enough: a cycle that closes later is found by the waiter that closes it. */
            raise_if_deadlocked(backend);
            check_time = INT64_MAX;
        }
        if (waited >= give_up_time) {
            error_raise(backend, SQLSTATE_LOCK_NOT_AVAILABLE,
                        "canceling statement due to lock timeout");
        }
        int64_t next_timeout = check_time < give_up_time ? check_time : give_up_time;
        if (sleep_briefly(backend, tag, next_timeout - waited)) {
            return;
        }
    }
}

static void give_up(BackendLocks *own, LockTag tag)
{
    LockPartition *partition = lock_table_partition(own->manager, tag);
    pthread_mutex_lock(&partition->mutex);
    lock_table_leave_queue(own->manager, own->locker);
    pthread_mutex_unlock(&partition->mutex);
}

void lock_wait(Backend *backend, LockTag tag, bool suspects_deadlock)
{
    ErrorTrap trap;
    error_trap_push(backend, &trap);
    if (setjmp(trap.jump_buffer) != 0) {
        /* A lock that was granted at the last moment goes with the others, in the abort. */
        give_up(backend->locks, tag);
        error_raise_report(backend, &backend->error);
    }
    Phase phase = phase_enter(backend, PHASE_WAIT);
    wait_or_raise(backend, tag, suspects_deadlock);
    phase_enter(backend, phase);
    error_trap_pop(backend, &trap);
    injection_point(backend, INJECTION_AFTER_LOCK_WAIT);
}
