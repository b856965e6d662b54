#include "bench/sweep/statistics.h"

#include "engine/base/identifiers.h"

#include <math.h>
#include <stdlib.h>

static const int FEWEST_FOR_ORDER_INTERVAL = 6;

/* Less than this is no finding: moving the same code or data in memory can do as much. */
static const double SMALLEST_DIFFERENCE = 1.03;

/* A counter that rises by no more than this, or by no more than this share, is constant. */
static const double NEGLIGIBLE_RISE = 2;
static const double NEGLIGIBLE_SHARE = 0.1;

static const Estimate UNKNOWN = {NAN, NAN, NAN};

static int compare_samples(const void *left, const void *right)
{
    double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

void statistics_sort(double *samples, int count)
{
    qsort(samples, count, sizeof(double), compare_samples);
}

static double sort_for_median(double *samples, int count)
{
    statistics_sort(samples, count);
    return (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}

/* How many samples to leave out at each end, by the binomial distribution, for 95% or more. */
static int count_outside_interval(int count)
{
    double probability = pow(0.5, count);
    double tail = probability;
    int outside = 0;
    for (;; outside++) {
        probability *= (double)(count - outside) / (outside + 1);
        tail += probability;
        if (tail > 0.025) {
            return outside;
        }
    }
}

/* Student's t for 95%. Past the table, the formula is right to 1%. */
static double students_t(int freedom)
{
    static const double BY_FREEDOM[] = {0, 12.706, 4.303, 3.182, 2.776, 2.571, 2.447};
    return freedom < ARRAY_LENGTH(BY_FREEDOM) ? BY_FREEDOM[freedom] : 1.96 + 2.8 / freedom;
}

/* Student's interval for the mean of two or more samples, or for that of their logarithms. */
static Estimate estimate_mean(const double *samples, int count, bool takes_logarithms)
{
    double mean = 0;
    for (int i = 0; i < count; i++) {
        mean += (takes_logarithms ? log(samples[i]) : samples[i]) / count;
    }
    double variance = 0;
    for (int i = 0; i < count; i++) {
        double deviation = (takes_logarithms ? log(samples[i]) : samples[i]) - mean;
        variance += deviation * deviation / (count - 1);
    }
    double margin = students_t(count - 1) * sqrt(variance / count);
    if (takes_logarithms) {
        return (Estimate){exp(mean), exp(mean - margin), exp(mean + margin)};
    }
    return (Estimate){mean, mean - margin, mean + margin};
}

/* Widens the estimate to Student's interval of the sorted samples. Noise multiplies a time. */
static Estimate widen_to_spread(Estimate estimate, const double *samples, int count)
{
    if (samples[0] == samples[count - 1]) {
        return estimate;
    }
    Estimate spread = estimate_mean(samples, count, samples[0] > 0);
    double low = samples[0] == 0 ? 0 : spread.low;
    return (Estimate){estimate.value, fmin(estimate.low, low), fmax(estimate.high, spread.high)};
}

Estimate statistics_estimate(double *samples, int count)
{
    double median = sort_for_median(samples, count);
    if (count < FEWEST_FOR_ORDER_INTERVAL) {
        return widen_to_spread((Estimate){median, median, median}, samples, count);
    }
    int outside = count_outside_interval(count);
    return (Estimate){median, samples[outside], samples[count - 1 - outside]};
}

Estimate statistics_median(const Rounds *rounds, const double *values)
{
    double samples[MOST_ROUNDS];
    double medians[MOST_ROUNDS];
    int count = 0;
    int generation_count = 0;
    for (int round = 0, first = 0; round < rounds->count; round++) {
        if (!isnan(values[round])) {
            samples[count++] = values[round];
        }
        bool ends_generation = round == rounds->count - 1 ||
                               rounds->generations[round + 1] != rounds->generations[round];
        if (ends_generation && count > first) {
            medians[generation_count++] = sort_for_median(samples + first, count - first);
            first = count;
        }
    }

    Estimate estimate = count > 0 ? statistics_estimate(samples, count) : UNKNOWN;
    if (generation_count < count) {
        statistics_sort(medians, generation_count);
        estimate = widen_to_spread(estimate, medians, generation_count);
    }
    return estimate;
}

/* A time less its control can be 0 or below. Differences, scaled, then stand in for the ratios. */
Estimate statistics_ratio(const Rounds *rounds, const double *numerators,
                          const double *denominators)
{
    bool are_positive = true;
    for (int round = 0; round < rounds->count; round++) {
        are_positive = are_positive && !(numerators[round] <= 0 || denominators[round] <= 0);
    }
    double scale = fabs(statistics_median(rounds, denominators).value);
    double ratios[MOST_ROUNDS];
    for (int round = 0; round < rounds->count; round++) {
        ratios[round] = are_positive ? numerators[round] / denominators[round]
                                     : 1 + (numerators[round] - denominators[round]) / scale;
    }
    return statistics_median(rounds, ratios);
}

Estimate statistics_mean(const Rounds *rounds, const double *values, const double *weights)
{
    double samples[MOST_ROUNDS];
    int count = 0;
    double total = 0;
    double total_weight = 0;
    for (int round = 0; round < rounds->count; round++) {
        if (!isnan(values[round])) {
            samples[count++] = values[round];
            total += values[round] * weights[round];
            total_weight += weights[round];
        }
    }

    double median = count > 0 ? sort_for_median(samples, count) : NAN;
    Estimate estimate = {median, median, median};
    if (count > 0 && samples[0] != samples[count - 1]) {
        Estimate spread = estimate_mean(samples, count, false);
        double mean = total / total_weight;
        estimate = (Estimate){mean, fmin(mean, fmax(spread.low, 0)), fmax(mean, spread.high)};
    }
    return estimate;
}

static bool is_within(Estimate ratio, int percent)
{
    double limit = 1 + percent / 100.0;
    return ratio.low >= 1 / limit && ratio.high <= limit;
}

Verdict statistics_judge(Estimate ratio)
{
    if (!(ratio.low < ratio.high)) {
        return VERDICT_TOO_NOISY; /* One round has no interval. */
    }
    if (ratio.low > SMALLEST_DIFFERENCE || ratio.high < 1 / SMALLEST_DIFFERENCE) {
        return VERDICT_DIFFERENT;
    }
    return is_within(ratio, PERCENT_SAME_IN_SWEEP) ? VERDICT_SAME : VERDICT_TOO_NOISY;
}

Estimate statistics_divide(Estimate numerator, Estimate denominator)
{
    return (Estimate){numerator.value / denominator.value, numerator.low / denominator.high,
                      numerator.high / denominator.low};
}

Verdict statistics_judge_across(Estimate ratio, Estimate drift)
{
    double margin = 1 + PERCENT_SAME_BETWEEN_SWEEPS / 100.0;
    if (ratio.low > fmax(drift.high, 1) * margin || ratio.high < fmin(drift.low, 1) / margin) {
        return VERDICT_DIFFERENT;
    }

    /* A slower build on a machine that has become faster must not pass for the same. */
    Estimate corrected = {ratio.value, ratio.low / drift.value, ratio.high / drift.value};
    bool is_same = is_within(ratio, PERCENT_SAME_BETWEEN_SWEEPS) &&
                   is_within(corrected, PERCENT_SAME_BETWEEN_SWEEPS);
    return is_same ? VERDICT_SAME : VERDICT_TOO_NOISY;
}

/*
 * The power of the size that leads from the first point to the second. A count that is still well
 * below the size may just have passed a threshold, after which any power can appear; that gives 0.
 */
static double exponent(const double *sizes, const double *values)
{
    if (sizes[0] == 0 || values[0] <= fmax(NEGLIGIBLE_RISE, sizes[0] / 2)) {
        return 0;
    }
    return log(values[1] / values[0]) / log(sizes[1] / sizes[0]);
}

/* Whether the middle one of three points lies below a + b * size^1.5 through the other two. */
static bool bends_upward(const double *sizes, const double *values)
{
    double share =
        (pow(sizes[1], 1.5) - pow(sizes[0], 1.5)) / (pow(sizes[2], 1.5) - pow(sizes[0], 1.5));
    return values[1] < values[0] + share * (values[2] - values[0]);
}

/* Whether the parabola through the last three points can be a count of work at smaller sizes. */
static bool parabola_holds(const double *all_sizes, const double *all_values, int count)
{
    const double *sizes = all_sizes + count - 3;
    const double *values = all_values + count - 3;
    double first_slope = (values[1] - values[0]) / (sizes[1] - sizes[0]);
    double last_slope = (values[2] - values[1]) / (sizes[2] - sizes[1]);
    double square = (last_slope - first_slope) / (sizes[2] - sizes[0]);
    double linear = first_slope - square * (sizes[0] + sizes[1]);
    double constant = values[0] - (linear + square * sizes[0]) * sizes[0];
    double tolerance = 1 + NEGLIGIBLE_SHARE * values[0];
    if (count > 3) {
        double predicted = constant + (linear + square * sizes[-1]) * sizes[-1];
        if (fabs(predicted - values[-1]) > NEGLIGIBLE_RISE + values[-1] / 4) {
            return false;
        }
    }
    bool rises_from_start = -linear / (2 * square) <= fmax(sizes[0] / 4, 1);
    bool shows_at_start = square * sizes[0] * sizes[0] >= 0.25;
    bool outgrows_size = values[2] > 1.5 * sizes[2];
    return rises_from_start && shows_at_start && outgrows_size && constant >= -tolerance;
}

/*
 * Work that sets in past a threshold bends a curve upward just as quadratic work does. So a bend
 * is not enough: the smaller sizes must show the quadratic term too.
 */
Growth statistics_fit_growth(const double *sizes, const double *values, int count)
{
    if (count > 2 && sizes[0] == 0) {
        return statistics_fit_growth(sizes + 1, values + 1, count - 1);
    }
    if (count < 2 ||
        values[count - 1] - values[0] <= fmax(NEGLIGIBLE_RISE, NEGLIGIBLE_SHARE * values[0])) {
        return GROWTH_CONSTANT;
    }
    if (count == 2) {
        return fabs(exponent(sizes, values) - 2) < 0.2 ? GROWTH_QUADRATIC : GROWTH_LINEAR;
    }

    int third_last = count - 3;
    bool is_steeper = exponent(sizes + third_last, values + third_last) > 2.2 &&
                      exponent(sizes + third_last + 1, values + third_last + 1) > 2.2;
    bool is_parabola = bends_upward(sizes + third_last, values + third_last) &&
                       parabola_holds(sizes, values, count);
    return is_steeper || is_parabola ? GROWTH_QUADRATIC : GROWTH_LINEAR;
}
