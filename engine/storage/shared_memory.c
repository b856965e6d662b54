/* shared_memory.c: memory for all connections, and waits. In PostgreSQL: shmem.c and s_lock.c. */
#include "engine/storage/shared_memory.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    HUGE_PAGE_BYTES = 2 * 1024 * 1024,
    TRIES_BEFORE_YIELDING = 50,
    TRIES_BEFORE_SLEEPING = 60,
    SLEEP_MICROSECONDS = 50,
};

typedef struct Mapping {
    void *address;
    size_t size;
} Mapping;

static void unmap(void *resource)
{
    const Mapping *mapping = resource;
    munmap(mapping->address, mapping->size);
}

void *shared_memory_reserve(Backend *boot, size_t size)
{
    /* A huge page must be whole and aligned, so the mapping has room for one more at each end. */
    bool is_large = size >= HUGE_PAGE_BYTES / 4;
    Mapping *mapping = ARENA_NEW(boot->engine->arena, Mapping);
    mapping->size = size + (is_large ? 2 * HUGE_PAGE_BYTES : 0);
    mapping->address =
        mmap(NULL, mapping->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping->address == MAP_FAILED) {
        error_raise(boot, SQLSTATE_OUT_OF_MEMORY, "could not map %zu bytes of shared memory", size);
    }
    arena_on_reset(boot->engine->arena, unmap, mapping);
    if (!is_large) {
        return mapping->address;
    }

    /* Only a wish: where it is refused, the memory is merely slower. */
    madvise(mapping->address, mapping->size, MADV_HUGEPAGE);
    return (char *)mapping->address + -(uintptr_t)mapping->address % HUGE_PAGE_BYTES;
}

void *shared_memory_allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (memory == NULL) {
        error_panic("out of memory");
    }
    return memory;
}

void shared_memory_wait(pthread_cond_t *signal, pthread_mutex_t *mutex, int milliseconds)
{
    const int64_t second = 1000 * NANOSECONDS_PER_MILLISECOND;
    int64_t deadline = clock_now() + milliseconds * NANOSECONDS_PER_MILLISECOND;
    struct timespec until = {.tv_sec = deadline / second, .tv_nsec = deadline % second};
    pthread_cond_clockwait(signal, mutex, CLOCK_MONOTONIC, &until);
}

void spinlock_back_off(int failed_tries)
{
    if (failed_tries >= TRIES_BEFORE_SLEEPING) {
        usleep(SLEEP_MICROSECONDS);
    } else if (failed_tries >= TRIES_BEFORE_YIELDING) {
        sched_yield();
    }
}
