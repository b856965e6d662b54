#include "bench/sweep/statistics.h"

#include <math.h>
#include <stdlib.h>

enum {
    FEWEST_FOR_ORDER_INTERVAL = 6
};

/* A counter that rises by no more than this, and by no more than this share, is constant. */
static const double NEGLIGIBLE_RISE = 2;
static const double NEGLIGIBLE_SHARE = 0.1;

static int compare_samples(const void *left, const void *right)
{
    double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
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

/*
 * Too few for their order to give 95%, so Student's t has to do. Noise multiplies a time, so it is
 * applied to the logarithms, unless a sample is not positive.
 */
static Estimate estimate_from_few(const double *samples, int count, double median)
{
    static const double T_BY_FREEDOM[] = {0, 12.706, 4.303, 3.182, 2.776};
    if (samples[0] == samples[count - 1]) {
        return (Estimate){median, median, median};
    }
    bool is_positive = samples[0] > 0;
    double values[FEWEST_FOR_ORDER_INTERVAL];
    double mean = 0;
    for (int i = 0; i < count; i++) {
        values[i] = is_positive ? log(samples[i]) : samples[i];
        mean += values[i] / count;
    }
    double variance = 0;
    for (int i = 0; i < count; i++) {
        variance += (values[i] - mean) * (values[i] - mean) / (count - 1);
    }
    double margin = T_BY_FREEDOM[count - 1] * sqrt(variance / count);
    double low = is_positive ? exp(mean - margin) : mean - margin;
    double high = is_positive ? exp(mean + margin) : mean + margin;
    return (Estimate){median, samples[0] == 0 ? 0 : fmin(low, median), fmax(high, median)};
}

Estimate statistics_estimate(double *samples, int count)
{
    qsort(samples, count, sizeof(double), compare_samples);
    double median = (samples[(count - 1) / 2] + samples[count / 2]) / 2;
    if (count < FEWEST_FOR_ORDER_INTERVAL) {
        return estimate_from_few(samples, count, median);
    }
    int outside = count_outside_interval(count);
    return (Estimate){median, samples[outside], samples[count - 1 - outside]};
}

bool statistics_are_alike(Estimate left, Estimate right, double margin)
{
    double slack = margin * fmin(fabs(left.value), fabs(right.value));
    return left.low <= right.high + slack && right.low <= left.high + slack;
}

/* What the curve a + b * size^power through the first and last point gives at `size`. */
static double interpolate(const double *sizes, const double *values, int last, double size,
                          double power)
{
    double share = (pow(size, power) - pow(sizes[0], power)) /
                   (pow(sizes[last], power) - pow(sizes[0], power));
    return values[0] + share * (values[last] - values[0]);
}

Growth statistics_fit_growth(const double *sizes, const double *values, int count)
{
    if (count > 2 && sizes[0] == 0) {
        return statistics_fit_growth(sizes + 1, values + 1, count - 1);
    }
    int last = count - 1;
    if (count < 2 ||
        values[last] - values[0] <= fmax(NEGLIGIBLE_RISE, NEGLIGIBLE_SHARE * values[0])) {
        return GROWTH_CONSTANT;
    }

    /* Work that sets in only past some size bends the curve without being quadratic. */
    if (count > 2 && values[0] == 0) {
        bool is_steep = statistics_fit_growth(sizes + 1, values + 1, last) == GROWTH_QUADRATIC;
        return is_steep ? GROWTH_QUADRATIC : GROWTH_LINEAR;
    }

    /* Two points cannot show a bend, but one curve through zero can be steeper than any line. */
    if (count == 2) {
        bool is_steep = sizes[0] > 0 && values[0] > NEGLIGIBLE_RISE &&
                        values[1] / values[0] > pow(sizes[1] / sizes[0], 1.8);
        return is_steep ? GROWTH_QUADRATIC : GROWTH_LINEAR;
    }
    double middle = interpolate(sizes, values, last, sizes[last - 1], 1.5);
    return values[last - 1] < middle ? GROWTH_QUADRATIC : GROWTH_LINEAR;
}

const char *statistics_growth_name(Growth growth)
{
    static const char *const NAMES[] = {
        [GROWTH_CONSTANT] = "constant",
        [GROWTH_LINEAR] = "linear",
        [GROWTH_QUADRATIC] = "quadratic",
    };
    return NAMES[growth];
}
