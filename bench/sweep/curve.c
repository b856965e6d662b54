/* curve.c: questions about a measured curve. */
#include "bench/sweep/sweep.h"

const Estimate *curve_estimate(const Curve *curve, int size, int metric)
{
    const Measurement *measurement = &curve->measurements[size];
    return measurement->has[metric] ? &measurement->metrics[metric] : NULL;
}

bool curve_find_range(const Sweep *sweep, const Curve *curve, int metric, int *first, int *last)
{
    *first = *last = -1;
    for (int size = 0; size < sweep->size_count; size++) {
        if (curve_estimate(curve, size, metric) != NULL) {
            *first = *first < 0 ? size : *first;
            *last = size;
        }
    }
    return *first < *last;
}

Growth curve_fit_counter(const Sweep *sweep, const Curve *curve, int metric)
{
    if (metric < FIRST_COUNTER_METRIC || metric_is_time(metric)) {
        return GROWTH_CONSTANT;
    }
    Arena *arena = arena_create(NULL);
    double *sizes = ARENA_NEW_ARRAY(arena, double, sweep->size_count);
    double *values = ARENA_NEW_ARRAY(arena, double, sweep->size_count);
    int count = 0;
    for (int size = 0; size < sweep->size_count; size++) {
        const Estimate *estimate = curve_estimate(curve, size, metric);
        if (estimate != NULL) {
            sizes[count] = sweep->sizes[size];
            values[count++] = estimate->value;
        }
    }
    Growth growth = statistics_fit_growth(sizes, values, count);
    arena_destroy(arena);
    return growth;
}
