#include "bench/sweep/yardstick.h"

#include "bench/base/random.h"
#include "engine/base/backend.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    TABLE_LENGTH = 1 << 21,
    STEPS_IN_WORK = 100,
};

/* A thread that gets less of a processor than this had to share it. */
static const double WHOLE_PROCESSOR = 0.9;

struct Yardstick {
    uint64_t *table;
    uint64_t state;
    int measurement_count;
    int crowded_count;
};

Yardstick *yardstick_create(Arena *arena)
{
    Yardstick *yardstick = ARENA_NEW(arena, Yardstick);
    yardstick->table = ARENA_NEW_ARRAY(arena, uint64_t, TABLE_LENGTH);
    return yardstick;
}

/* Branchy library code with a cache miss now and then, as an executor is. */
static void work(Yardstick *yardstick)
{
    for (int step = 0; step < STEPS_IN_WORK; step++) {
        uint64_t *entry = &yardstick->table[random_next(&yardstick->state) % TABLE_LENGTH];
        char digits[32];
        snprintf(digits, sizeof(digits), "%" PRIu64, *entry ^ yardstick->state);
        *entry = strtoull(digits, NULL, 10);
    }
}

static int64_t read_processor_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

/* The fourth field of /proc/loadavg is "running/all", and counts this thread too. */
static long count_other_running_threads(void)
{
    char running[16] = "1";
    FILE *file = fopen("/proc/loadavg", "r");
    if (file == NULL) {
        return 0;
    }
    bool is_read = fscanf(file, "%*s %*s %*s %15[0-9]", running) == 1;
    fclose(file);
    return is_read ? strtol(running, NULL, 10) - 1 : 0;
}

double yardstick_measure(Yardstick *yardstick, int64_t nanoseconds)
{
    int64_t processor_start = read_processor_time();
    int64_t start = clock_now();
    int64_t elapsed = 0;
    int count = 0;
    for (; elapsed < nanoseconds; count++) {
        work(yardstick);
        elapsed = clock_now() - start;
    }

    double share = (double)(read_processor_time() - processor_start) / (double)elapsed;
    bool are_half_taken = 2 * count_other_running_threads() >= sysconf(_SC_NPROCESSORS_ONLN);
    yardstick->crowded_count += share < WHOLE_PROCESSOR || are_half_taken;
    yardstick->measurement_count++;
    return (double)elapsed / count;
}

bool yardstick_was_crowded(const Yardstick *yardstick)
{
    return yardstick->crowded_count > 1 &&
           3 * yardstick->crowded_count >= yardstick->measurement_count;
}
