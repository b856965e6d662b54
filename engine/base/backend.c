#include "engine/base/backend.h"

#include <pthread.h>
#include <time.h>

/* Room for the deepest run of calls that make no check. */
enum {
    STACK_RESERVE = 256 * 1024
};

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

int64_t clock_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

void backend_process_interrupts(Backend *backend)
{
    Interrupt pending = INTERRUPT_CANCEL;
    if (atomic_load(&backend->interrupt) == INTERRUPT_CANCEL &&
        atomic_compare_exchange_strong(&backend->interrupt, &pending, INTERRUPT_NONE)) {
        error_raise(backend, SQLSTATE_QUERY_CANCELED, "canceling statement due to user request");
    }
    if (atomic_load(&backend->interrupt) == INTERRUPT_SHUTDOWN) {
        error_raise(backend, SQLSTATE_ADMIN_SHUTDOWN,
                    "terminating connection due to administrator command");
    }

    /* This runs for every row, and the coarse clock costs a fifth of the exact one. */
    int64_t deadline = backend->statement_deadline;
    if (deadline != 0 && read_clock(CLOCK_MONOTONIC_COARSE) >= deadline) {
        backend->statement_deadline = 0;
        error_raise(backend, SQLSTATE_QUERY_CANCELED,
                    "canceling statement due to statement timeout");
    }
}

size_t backend_stack_room(void)
{
    /* A fact about the thread rather than about any engine, and slow to ask for. */
    static _Thread_local void *lowest_address;
    if (UNLIKELY(lowest_address == NULL)) {
        pthread_attr_t attributes;
        size_t size;
        pthread_getattr_np(pthread_self(), &attributes);
        pthread_attr_getstack(&attributes, &lowest_address, &size);
        pthread_attr_destroy(&attributes);
    }
    return (uintptr_t)__builtin_frame_address(0) - (uintptr_t)lowest_address;
}

void backend_check_stack(Backend *backend)
{
    if (UNLIKELY(backend_stack_room() < STACK_RESERVE)) {
        error_raise(backend, SQLSTATE_STATEMENT_TOO_COMPLEX, "stack depth limit exceeded");
    }
}
