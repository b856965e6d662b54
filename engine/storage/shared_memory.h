/* shared_memory.h: memory for all connections, and waiting on it. In PostgreSQL: shmem.c. */
#pragma once

#include "engine/base/backend.h"

#include <pthread.h>

/* Zeroed and the engine's. It costs nothing until touched; a large one comes in huge pages. */
void *shared_memory_reserve(Backend *boot, size_t size);

/* Zeroed, from calloc, for code that may hold a lock: it stops the process rather than raise. */
void *shared_memory_allocate(size_t size);

/* Waits for a signal, or for that long. */
void shared_memory_wait(pthread_cond_t *signal, pthread_mutex_t *mutex, int milliseconds);

/* How often a waiting connection looks for a cancel, which cannot signal anything. */
enum {
    INTERRUPT_POLL_MILLISECONDS = 10
};

#define NANOSECONDS_PER_MILLISECOND INT64_C(1000000)

/* For a few instructions' work, at the price of one atomic operation. A zeroed one is free. */
typedef struct Spinlock {
    atomic_bool is_taken;
} Spinlock;

/* Waits before another try: first not at all, then by yielding, then by sleeping. */
void spinlock_back_off(int failed_tries);

static inline void spinlock_acquire(Spinlock *lock)
{
    int tries = 0;
    while (UNLIKELY(atomic_exchange_explicit(&lock->is_taken, true, memory_order_acquire))) {
        spinlock_back_off(++tries);
    }
}

static inline void spinlock_release(Spinlock *lock)
{
    atomic_store_explicit(&lock->is_taken, false, memory_order_release);
}
