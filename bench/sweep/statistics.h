/*
 * statistics.h: noisy measurements as figures with 95% intervals, and what those allow one to say.
 *
 * Rounds are not independent: those of one generation share its databases, their places in memory
 * and a stretch of the machine's time. So an interval covers both the spread of the rounds and
 * that of the generations. Two points are compared round by round, which cancels slow drift.
 */
#pragma once

#include <stdbool.h>

typedef struct Estimate {
    double value;
    double low;
    double high;
} Estimate;

enum {
    MOST_PLANNED_ROUNDS = 1000,
    MOST_TIMES_THE_PLAN = 5, /* No point gets more rounds than this many times those planned. */
    MOST_ROUNDS = MOST_TIMES_THE_PLAN * MOST_PLANNED_ROUNDS,
};

/* A sweep's rounds. An array of values has one for each, which is NAN if it was left out. */
typedef struct Rounds {
    int count;
    int *generations; /* Ascending. */
} Rounds;

void statistics_sort(double *samples, int count);

/* The median, since a shared machine makes outliers. Sorts the samples: one or more. */
Estimate statistics_estimate(double *samples, int count);

/* These three give NAN if no round has a value. */
Estimate statistics_median(const Rounds *rounds, const double *values);
Estimate statistics_ratio(const Rounds *rounds, const double *numerators,
                          const double *denominators);

/* For counts. A median would hide an event that most rounds do not have. */
Estimate statistics_mean(const Rounds *rounds, const double *values, const double *weights);

typedef enum Verdict {
    VERDICT_TOO_NOISY,
    VERDICT_SAME,
    VERDICT_DIFFERENT,
} Verdict;

/* What "the same" means: in one sweep, and between two. */
enum {
    PERCENT_SAME_IN_SWEEP = 5,
    PERCENT_SAME_BETWEEN_SWEEPS = 20,
};

/* On a ratio of two times in one sweep. */
Verdict statistics_judge(Estimate ratio);

/* All that the ratio of two unpaired, positive figures may be. */
Estimate statistics_divide(Estimate numerator, Estimate denominator);

/* On a ratio of times from two sweeps, between which the machine alone may have given `drift`. */
Verdict statistics_judge_across(Estimate ratio, Estimate drift);

/* The order in which a counter grows with the size. */
typedef enum Growth {
    GROWTH_CONSTANT,
    GROWTH_LINEAR, /* From the start, or past a threshold. */
    GROWTH_QUADRATIC,
} Growth;

/* The sizes ascend. Size 0 is left out if it can be, since it stands for another design. */
Growth statistics_fit_growth(const double *sizes, const double *values, int count);
