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

/*
 * The medians of the phases would not add up, and their means would follow outliers. So each is a
 * mean over the same rounds: the half whose sums are the most typical. Returns a weight for each.
 */
static double *choose_typical_rounds(Arena *arena, const Sweep *sweep, const Sample *samples)
{
    int count = sweep->rounds.count;
    double *sums = ARENA_NEW_ARRAY(arena, double, count);
    int clocked_count = 0;
    for (int round = 0; round < count; round++) {
        for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
            sums[round] += samples[round].metrics[FIRST_PHASE_METRIC + phase];
        }
        clocked_count += !isnan(sums[round]);
    }
    double *weights = ARENA_NEW_ARRAY(arena, double, count);
    int left_out = (clocked_count + 1) / 4;
    for (int round = 0; round < count; round++) {
        int rank = 0;
        for (int other = 0; other < count; other++) {
            rank += sums[other] < sums[round] || (sums[other] == sums[round] && other < round);
        }
        weights[round] = rank >= left_out && rank < clocked_count - left_out;
    }
    return weights;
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
    double *typical = choose_typical_rounds(arena, sweep, measurement->samples);
    double *operations = ARENA_NEW_ARRAY(arena, double, rounds->count);
    for (int round = 0; round < rounds->count; round++) {
        operations[round] = (double)measurement->samples[round].operations;
    }
    for (int metric = 0; metric < metric_count(); metric++) {
        const double *values = gather(arena, sweep, measurement, metric);
        if (metric_is_phase(metric)) {
            set_estimate(measurement, metric, statistics_mean(rounds, values, typical));
        } else if (metric_is_count(metric)) {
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

const Curve *curve_find_fastest(const Sweep *sweep, int size, const Curve *except)
{
    const Curve *fastest = NULL;
    double least = INFINITY;
    list_for_each (const Curve, curve, &sweep->curves) {
        const Estimate *time = curve_estimate(curve, size, METRIC_TIME);
        if (curve != except && time != NULL && time->value < least) {
            fastest = curve;
            least = time->value;
        }
    }
    return fastest;
}
