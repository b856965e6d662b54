/* sweep.h: measures each variant of an experiment at each size. */
#pragma once

#include "bench/database/link.h"
#include "bench/study/study.h"
#include "bench/sweep/statistics.h"

/* What the command line adds to a study. A zeroed field leaves the study's own choice. */
typedef struct SweepOptions {
    List sizes;    /* Text of whole numbers. */
    List variants; /* Definition, as are the next two. */
    List settings;
    List variables;
    bool is_quick;
    uint64_t seed;
    int rounds;
    int clients;
    const char *postgres; /* A connection string. */
} SweepOptions;

/* One variant at one size. Each figure is for one operation. */
typedef struct Measurement {
    int round_count; /* 0 if the sweep was interrupted before it. */
    Estimate nanoseconds;
    bool has_counters;
    Estimate counters[MOST_COUNTERS];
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
    int clients;
    int rounds;
} Sweep;

/* Fails the program if a script or the check fails. An interrupt keeps what was measured. */
const Sweep *sweep_run(Arena *arena, const Study *study, const Experiment *experiment,
                       const SweepOptions *options);

/* How one counter of a curve grows over the sizes that were measured. */
Growth sweep_fit_counter(const Sweep *sweep, const Curve *curve, int counter);

/* The first and the last size at which the curve was measured. Returns false if it never was. */
bool sweep_measured_range(const Sweep *sweep, const Curve *curve, int *first, int *last);
