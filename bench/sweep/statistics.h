/* statistics.h: a few noisy measurements as one figure with a 95% interval, and its growth. */
#pragma once

#include <stdbool.h>

typedef struct Estimate {
    double value;
    double low;
    double high;
} Estimate;

/* The median, since a shared machine makes outliers. Sorts the samples: one or more. */
Estimate statistics_estimate(double *samples, int count);

/* Whether the intervals overlap or lie within `margin` (a share) of each other, as noise would. */
bool statistics_are_alike(Estimate left, Estimate right, double margin);

typedef enum Growth {
    GROWTH_CONSTANT,
    GROWTH_LINEAR,
    GROWTH_QUADRATIC,
} Growth;

/* How a counter grows with ascending sizes. Size 0 is left out if it can be, as another design. */
Growth statistics_fit_growth(const double *sizes, const double *values, int count);

const char *statistics_growth_name(Growth growth);
