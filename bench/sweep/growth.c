/*
 * growth.c: work that sets in past a threshold bends a curve upward just as quadratic work does.
 * So a bend is not enough: the smaller sizes must show the quadratic term too.
 */
#include "bench/sweep/growth.h"

#include <math.h>
#include <stdbool.h>

/* A counter that rises by no more than this, or by no more than this share, is constant. */
static const double NEGLIGIBLE_RISE = 2;
static const double NEGLIGIBLE_SHARE = 0.1;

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

Growth growth_fit(const double *sizes, const double *values, int count)
{
    if (count > 2 && sizes[0] == 0) {
        return growth_fit(sizes + 1, values + 1, count - 1);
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

const char *growth_name(Growth growth)
{
    static const char *const NAMES[] = {
        [GROWTH_CONSTANT] = "constant",
        [GROWTH_LINEAR] = "linear",
        [GROWTH_QUADRATIC] = "quadratic",
    };
    return NAMES[growth];
}
