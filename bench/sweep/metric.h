/* metric.h: what a sweep measures for each operation: time, instructions, and every counter. */
#pragma once

#include "bench/database/link.h"

enum {
    METRIC_TIME,
    METRIC_INSTRUCTIONS,
    FIRST_COUNTER_METRIC,
    MOST_METRICS = FIRST_COUNTER_METRIC + MOST_COUNTERS,
};

int metric_count(void);

/* As in the CSV. The second gives -1 for an unknown name. */
const char *metric_name(int metric);
int metric_find(const char *name);

/* Whether it is in nanoseconds, and so is noisy where the others are exact. */
bool metric_is_time(int metric);

/* The step whose work a counter counts: "taking locks". */
const char *metric_step(int metric);
