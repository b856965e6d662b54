#include "bench/sweep/metric.h"

#include <stdio.h>
#include <string.h>

static const char *const NAMES[FIRST_PHASE_METRIC] = {
    [METRIC_TIME] = "ns_per_op",
    [METRIC_INSTRUCTIONS] = "instructions",
    [METRIC_PG_INSTRUCTIONS] = "pg_instructions",
    [METRIC_TIME_RATIO] = "time_ratio",
    [METRIC_RATIO_TO_ABOVE] = "ratio_to_above",
    [METRIC_YARDSTICK] = "yardstick_ns",
    [METRIC_LOCKS_HELD] = "locks_held",
    [METRIC_LATENCY_P50] = "latency_p50_ns",
    [METRIC_LATENCY_P99] = "latency_p99_ns",
    [METRIC_LATENCY_P999] = "latency_p999_ns",
    [METRIC_LATENCY_MAX] = "latency_max_ns",
    [METRIC_BACKGROUND_TIME] = "background_ns",
    [METRIC_BACKGROUND_RATE] = "background_per_second",
};

/* For the main thread only, since the names of the phases' metrics are made in place. */
const char *metric_name(int metric)
{
    static char phase_names[PHASE_COUNT][NAME_SIZE];
    if (metric_is_phase(metric)) {
        Phase phase = metric - FIRST_PHASE_METRIC;
        snprintf(phase_names[phase], NAME_SIZE, "ns_in_%s", phase_name(phase));
        return phase_names[phase];
    }
    return metric < FIRST_PHASE_METRIC ? NAMES[metric]
                                       : counter_name(metric - FIRST_COUNTER_METRIC);
}

int metric_find(const char *name)
{
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        if (strcmp(metric_name(metric), name) == 0) {
            return metric;
        }
    }
    return -1;
}

bool metric_is_time(int metric)
{
    const char *last_word = strrchr(metric_name(metric), '_');
    return metric == METRIC_TIME || metric_is_phase(metric) ||
           (last_word != NULL && strcmp(last_word, "_ns") == 0);
}

bool metric_is_phase(int metric)
{
    return metric >= FIRST_PHASE_METRIC && metric < FIRST_COUNTER_METRIC;
}

bool metric_is_count(int metric)
{
    return metric == METRIC_LOCKS_HELD ||
           (metric >= FIRST_COUNTER_METRIC && !metric_is_time(metric));
}
