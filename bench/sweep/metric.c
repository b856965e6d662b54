#include "bench/sweep/metric.h"

#include <pthread.h>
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

static char phase_metric_names[PHASE_COUNT][NAME_SIZE];

static void name_phase_metrics(void)
{
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        snprintf(phase_metric_names[phase], NAME_SIZE, "ns_in_%s", phase_name(phase));
    }
}

const char *metric_name(int metric)
{
    static pthread_once_t are_named = PTHREAD_ONCE_INIT;
    if (metric_is_phase(metric)) {
        pthread_once(&are_named, name_phase_metrics);
        return phase_metric_names[metric - FIRST_PHASE_METRIC];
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
