/* sweep.h: each variant of an experiment at each size, and the estimates from their samples. */
#pragma once

#include "bench/study/study.h"
#include "bench/sweep/metric.h"
#include "bench/sweep/statistics.h"

/* A PostgreSQL beside execlab: one that is running, or an installation to start one from. */
typedef struct Peer {
    const char *name;     /* NULL for that of --postgres, which serves the study's own variants. */
    const char *conninfo; /* Never printed, since it may hold a password. */
    const char *programs;
    const char *version; /* Once it has been reached. */
} Peer;

/* What the command line adds to a study. A zeroed field leaves the study's own choice. */
typedef struct SweepOptions {
    List sizes; /* Definition, as are the next three. */
    List variants;
    List settings;
    List variables;
    List peers;
    bool is_quick;
    bool counts_instructions; /* By hardware, or because this process is under callgrind. */
    const char *profile_folder;
    uint64_t seed;
    int rounds;
    int clients;
    double budget; /* In seconds, as is the next. */
    double time_limit;
} SweepOptions;

/* What one run of a workload gave. */
typedef struct Sample {
    int64_t operations;
    double metrics[METRIC_COUNT]; /* NAN for what was not measured. */
} Sample;

/* One variant at one size: what it is to run under, and what was measured. */
typedef struct Point {
    Arena *arena;
    const struct Sweep *sweep;
    struct Curve *curve;
    int size;             /* Its place in the sweep's sizes. */
    List engine_settings; /* Definition, as are the next two. */
    List connection_settings;
    List variables;
    int64_t time_limit; /* Nanoseconds for one pass. */

    struct Workload *workload; /* These three are of one generation. */
    struct Workload *control;
    struct Background *background;

    Sample *samples;        /* By round. */
    bool has[METRIC_COUNT]; /* None if it failed, or the sweep was interrupted before it. */
    Estimate metrics[METRIC_COUNT];
    const char *failure; /* "cannot run: ..." or "passed the time limit ...", or NULL. */
    bool is_too_slow;
    bool is_settled; /* No comparison with it is in doubt, so it gets no further rounds. */
    List profile;    /* FunctionCost, with --instructions. */
} Point;

typedef struct Curve {
    const Variant *variant;
    Peer *peer;            /* NULL for execlab. */
    List settings;         /* Definition: an engine started with these is as it was timed. */
    bool is_marked_unsafe; /* One of them is declared so. That is no verdict on races. */
    Point *points;         /* By size. */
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
    bool is_served; /* execlab is reached over a socket, as its peers are. */
    const struct Effort *effort;
    int planned_rounds; /* Every point gets these. Those that are undecided then get more. */
    Rounds rounds;      /* Those that were begun. */
    bool was_busy;      /* Other programs were using the processors. */
} Sweep;

/* layout.c: a sweep with nothing measured yet. Fails the program on a mistake. */
Sweep *layout_sweep(Arena *arena, const Study *study, const Experiment *experiment,
                    const SweepOptions *options);

/*
 * sweeper.c: measures it. Fails the program if the check fails, or if no variant can run at some
 * size. An interrupt keeps what was measured.
 */
void sweeper_run(Arena *arena, Sweep *sweep);

/* A sample in which nothing is measured. */
Sample sample_create(void);

/* Turns the samples of each of the curve's points into its estimates. `above` may be NULL. */
void curve_summarize(const Sweep *sweep, const Curve *curve, const Curve *above);

/* A curve's figure, or NULL if that was not measured. */
const Estimate *curve_estimate(const Curve *curve, int size, int metric);

/* How a count grows over the sizes that were measured. Any other metric counts as constant. */
Growth curve_fit_counter(const Sweep *sweep, const Curve *curve, int metric);

/* The first and the last size at which a metric was measured, or -1, and its values there. */
typedef struct CurveSpan {
    int first;
    int last;
    bool is_known; /* Those sizes differ. Otherwise the values are 0, and the slope is NAN. */
    double before;
    double after;
    double per_added;
} CurveSpan;

CurveSpan curve_span(const Sweep *sweep, const Curve *curve, int metric);

/* Whether any point has it, or has it other than 0. */
bool sweep_has_metric(const Sweep *sweep, int metric, bool needs_nonzero);

/* The curve with the least of the metric at that size, other than `except`. Or NULL. */
const Curve *curve_find_least(const Sweep *sweep, int size, int metric, const Curve *except);

/* The time of one point over that of another, paired by round. NAN unless both were measured. */
Estimate point_ratio(const Point *one, const Point *other);

/* "pg13 at 1000", for messages. */
const char *point_describe(const Point *point);

/* Whether the two can run on one database: they differ only in their connections' settings. */
bool point_can_share_database(const Point *left, const Point *right);

/* Its variables (Definition), after pgbench's automatic ones, so that the study's own win. */
List point_client_variables(const Point *point, Arena *arena, int client_number);
