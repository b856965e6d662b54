/* curve.c: a curve's estimates from its samples, and questions about them. */
#include "bench/sweep/sweep.h"

#include <math.h>

Sample sample_create(void)
{
    Sample sample = {0};
    for (int metric = 0; metric < MOST_METRICS; metric++) {
        sample.metrics[metric] = NAN;
    }
    return sample;
}

static double *gather(Arena *arena, const Sweep *sweep, const Measurement *measurement, int metric)
{
    double *values = ARENA_NEW_ARRAY(arena, double, sweep->rounds.count);
    for (int round = 0; round < sweep->rounds.count; round++) {
        values[round] =
            measurement->failure == NULL ? measurement->samples[round].metrics[metric] : NAN;
    }
    return values;
}

Estimate measurement_ratio(const Sweep *sweep, const Measurement *one, const Measurement *other)
{
    Arena *arena = arena_create(NULL);
    Estimate ratio = statistics_ratio(&sweep->rounds, gather(arena, sweep, one, METRIC_TIME),
                                      gather(arena, sweep, other, METRIC_TIME));
    arena_destroy(arena);
    return ratio;
}

static void set_estimate(Measurement *measurement, int metric, Estimate estimate)
{
    measurement->has[metric] = !isnan(estimate.value);
    measurement->metrics[metric] = estimate;
}

static void summarize_point(const Sweep *sweep, Measurement *measurement)
{
    Arena *arena = arena_create(NULL);
    const Rounds *rounds = &sweep->rounds;
    double *operations = ARENA_NEW_ARRAY(arena, double, rounds->count);
    for (int round = 0; round < rounds->count; round++) {
        operations[round] = (double)measurement->samples[round].operations;
    }
    for (int metric = 0; metric < metric_count(); metric++) {
        const double *values = gather(arena, sweep, measurement, metric);
        if (metric_is_count(metric)) {
            set_estimate(measurement, metric, statistics_mean(rounds, values, operations));
        } else {
            set_estimate(measurement, metric, statistics_median(rounds, values));
        }
    }
    arena_destroy(arena);
}

void curve_summarize(const Sweep *sweep, const Curve *curve, const Curve *above)
{
    const Measurement *first = NULL;
    for (int size = 0; size < sweep->size_count; size++) {
        Measurement *measurement = &curve->measurements[size];
        summarize_point(sweep, measurement);
        if (!measurement->has[METRIC_TIME]) {
            continue;
        }
        if (above != NULL && above->measurements[size].metrics[METRIC_TIME].value > 0) {
            set_estimate(measurement, METRIC_RATIO_TO_ABOVE,
                         measurement_ratio(sweep, measurement, &above->measurements[size]));
        }
        if (first == NULL) {
            first = measurement;
        } else if (first->metrics[METRIC_TIME].value > 0) {
            set_estimate(measurement, METRIC_TIME_RATIO,
                         measurement_ratio(sweep, measurement, first));
        }
    }
}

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
    if (!metric_is_count(metric)) {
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
    Growth growth = growth_fit(sizes, values, count);
    arena_destroy(arena);
    return growth;
}

const Curve *curve_find_least(const Sweep *sweep, int size, int metric, const Curve *except)
{
    const Curve *found = NULL;
    double least = INFINITY;
    list_for_each (const Curve, curve, &sweep->curves) {
        const Estimate *estimate = curve_estimate(curve, size, metric);
        if (curve != except && estimate != NULL && estimate->value < least) {
            found = curve;
            least = estimate->value;
        }
    }
    return found;
}
