/* metric.h: what a sweep measures at each point. docs/bench.md says what each one is. */
#pragma once

#include "engine/base/phase_clock.h"

enum {
    METRIC_TIME,
    METRIC_INSTRUCTIONS,
    METRIC_PG_INSTRUCTIONS,
    METRIC_TIME_RATIO,
    METRIC_RATIO_TO_ABOVE,
    METRIC_YARDSTICK,
    METRIC_LOCKS_HELD,
    METRIC_LATENCY_P50,
    METRIC_LATENCY_P99,
    METRIC_LATENCY_P999,
    METRIC_LATENCY_MAX,
    METRIC_BACKGROUND_TIME,
    METRIC_BACKGROUND_RATE,
    FIRST_PHASE_METRIC,
    FIRST_COUNTER_METRIC = FIRST_PHASE_METRIC + PHASE_COUNT,
    METRIC_COUNT = FIRST_COUNTER_METRIC + COUNTER_COUNT,
};

/* As in the CSV. The second gives -1 for an unknown name. */
const char *metric_name(int metric);
int metric_find(const char *name);

/* Whether it is in nanoseconds. */
bool metric_is_time(int metric);

bool metric_is_phase(int metric);

/* Whether it counts work, and so is free of the machine's noise: a counter, or locks_held. */
bool metric_is_count(int metric);
