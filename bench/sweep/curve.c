/* curve.c: a curve's estimates from its samples, and questions about them. */
#include "bench/sweep/sweep.h"

#include <math.h>

Sample sample_create(void)
{
    Sample sample = {0};
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        sample.metrics[metric] = NAN;
    }
    return sample;
}

/* Fills `values` with the metric in each round, and returns it. */
static const double *gather(const Sweep *sweep, const Measurement *measurement, int metric,
                            double *values)
{
    for (int round = 0; round < sweep->rounds.count; round++) {
        values[round] =
            measurement->failure == NULL ? measurement->samples[round].metrics[metric] : NAN;
    }
    return values;
}

Estimate measurement_ratio(const Sweep *sweep, const Measurement *one, const Measurement *other)
{
    double times[2][MOST_ROUNDS];
    return statistics_ratio(&sweep->rounds, gather(sweep, one, METRIC_TIME, times[0]),
                            gather(sweep, other, METRIC_TIME, times[1]));
}

static void set_estimate(Measurement *measurement, int metric, Estimate estimate)
{
    measurement->has[metric] = !isnan(estimate.value);
    measurement->metrics[metric] = estimate;
}

static void summarize_point(const Sweep *sweep, Measurement *measurement)
{
    const Rounds *rounds = &sweep->rounds;
    double operations[MOST_ROUNDS];
    for (int round = 0; round < rounds->count; round++) {
        operations[round] = (double)measurement->samples[round].operations;
    }
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        double values[MOST_ROUNDS];
        gather(sweep, measurement, metric, values);
        set_estimate(measurement, metric,
                     metric_is_count(metric) ? statistics_mean(rounds, values, operations)
                                             : statistics_median(rounds, values));
    }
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

CurveSpan curve_span(const Sweep *sweep, const Curve *curve, int metric)
{
    CurveSpan span = {.first = -1, .last = -1, .per_added = NAN};
    for (int size = 0; size < sweep->size_count; size++) {
        if (curve_estimate(curve, size, metric) != NULL) {
            span.first = span.first < 0 ? size : span.first;
            span.last = size;
        }
    }
    span.is_known = span.first < span.last;
    if (span.is_known) {
        span.before = curve_estimate(curve, span.first, metric)->value;
        span.after = curve_estimate(curve, span.last, metric)->value;
        span.per_added =
            (span.after - span.before) / (sweep->sizes[span.last] - sweep->sizes[span.first]);
    }
    return span;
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

bool sweep_has_metric(const Sweep *sweep, int metric, bool needs_nonzero)
{
    list_for_each (const Curve, curve, &sweep->curves) {
        for (int size = 0; size < sweep->size_count; size++) {
            const Estimate *estimate = curve_estimate(curve, size, metric);
            if (estimate != NULL && (estimate->value != 0 || !needs_nonzero)) {
                return true;
            }
        }
    }
    return false;
}
