/* sweep.h: measures each variant of an experiment at each size. */
#pragma once

#include "bench/study/study.h"
#include "bench/sweep/metric.h"
#include "bench/sweep/statistics.h"

/* What the command line adds to a study. A zeroed field leaves the study's own choice. */
typedef struct SweepOptions {
    List sizes;    /* Text of whole numbers. */
    List variants; /* Definition, as are the next two. */
    List settings;
    List variables;
    bool is_quick;
    bool counts_instructions; /* In this process, so by hardware or under callgrind. */
    uint64_t seed;
    int rounds;
    int clients;
    const char *postgres; /* A connection string. */
} SweepOptions;

/* One variant at one size. Each figure is for one operation. */
typedef struct Measurement {
    bool has[MOST_METRICS]; /* None if the sweep was interrupted before it. */
    Estimate metrics[MOST_METRICS];
} Measurement;

typedef struct Curve {
    const Variant *variant;
    List settings;             /* Definition: all that apply to it, but for the axis. */
    bool is_marked_unsafe;     /* One of them is declared so. That is no verdict on races. */
    Measurement *measurements; /* By size. */
} Curve;

typedef struct Sweep {
    const Study *study;
    const Experiment *experiment;
    const SweepOptions *options;
    double *sizes; /* Ascending. */
    int size_count;
    List curves;
    List points; /* Point */
    int clients;
    int rounds; /* After an interrupt, those that were begun. */
} Sweep;

/* A sweep with nothing measured yet. Fails the program on an unknown variant or setting. */
Sweep *sweep_plan(Arena *arena, const Study *study, const Experiment *experiment,
                  const SweepOptions *options);

/* Fails the program if a script or the check fails. An interrupt keeps what was measured. */
void sweep_run(Arena *arena, Sweep *sweep);

/* A curve's figure, or NULL if that was not measured. */
const Estimate *curve_estimate(const Curve *curve, int size, int metric);

/* How a counter grows over the sizes that were measured. Any other metric counts as constant. */
Growth curve_fit_counter(const Sweep *sweep, const Curve *curve, int metric);

/* The first and the last size at which the metric was measured. False unless they differ. */
bool curve_find_range(const Sweep *sweep, const Curve *curve, int metric, int *first, int *last);
