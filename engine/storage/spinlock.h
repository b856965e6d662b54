/* spinlock.h: a lock for a few instructions' work, at the price of one atomic operation. */
#pragma once

#include "engine/base/identifiers.h"

#include <stdatomic.h>

/* A zeroed one is free. */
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
