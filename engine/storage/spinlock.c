/* spinlock.c: waiting for a spinlock or a latch. In PostgreSQL: s_lock.c. */
#include "engine/storage/spinlock.h"

#include <sched.h>
#include <unistd.h>

enum {
    TRIES_BEFORE_YIELDING = 50,
    TRIES_BEFORE_SLEEPING = 60,
    SLEEP_MICROSECONDS = 50,
};

void spinlock_back_off(int failed_tries)
{
    if (failed_tries >= TRIES_BEFORE_SLEEPING) {
        usleep(SLEEP_MICROSECONDS);
    } else if (failed_tries >= TRIES_BEFORE_YIELDING) {
        sched_yield();
    }
}
