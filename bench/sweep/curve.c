/* curve.c: questions about a measured curve. */
#include "bench/sweep/sweep.h"

bool sweep_measured_range(const Sweep *sweep, const Curve *curve, int *first, int *last)
{
    *first = -1;
    for (int size = 0; size < sweep->size_count; size++) {
        if (curve->measurements[size].round_count > 0) {
            *first = *first < 0 ? size : *first;
            *last = size;
        }
    }
    return *first >= 0;
}

Growth sweep_fit_counter(const Sweep *sweep, const Curve *curve, int counter)
{
    Arena *arena = arena_create(NULL);
    double *sizes = ARENA_NEW_ARRAY(arena, double, sweep->size_count);
    double *values = ARENA_NEW_ARRAY(arena, double, sweep->size_count);
    int count = 0;
    for (int size = 0; size < sweep->size_count; size++) {
        const Measurement *measurement = &curve->measurements[size];
        if (measurement->has_counters) {
            sizes[count] = sweep->sizes[size];
            values[count++] = measurement->counters[counter].value;
        }
    }
    Growth growth = statistics_fit_growth(sizes, values, count);
    arena_destroy(arena);
    return growth;
}
