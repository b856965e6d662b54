/* sweep_tables.h: the tables and captions that every form of report is made of. */
#pragma once

#include "bench/report/table.h"
#include "bench/sweep/sweep.h"

/* Whether any point has it, or has it other than 0. */
bool sweep_has_metric(const Sweep *sweep, int metric, bool needs_nonzero);

/* What gets a table and a plot: time, instructions and locks held if counted, and the study's
 * `show`. */
typedef struct ShownMetrics {
    int metrics[MOST_METRICS];
    int count;
} ShownMetrics;

ShownMetrics sweep_shown_metrics(const Sweep *sweep);

/* Times are shown in microseconds. */
double sweep_shown_value(int metric, double value);

/* "Microseconds per operation" */
const char *sweep_metric_label(Arena *arena, int metric);

/* "partitions/update-range: a one-row UPDATE on range partitions" */
const char *sweep_heading(Arena *arena, const Sweep *sweep);

/* "Microseconds per operation, by partitions (median of 21 rounds, ...)." */
const char *sweep_caption(Arena *arena, const Sweep *sweep, int metric);

/* The variant's name, marked if it is declared unsafe. */
const char *sweep_curve_name(Arena *arena, const Curve *curve);

/* "locks_acquired, run_state_bytes", or "none", or "-" if that is not known. */
const char *sweep_growing_counters(Arena *arena, const Sweep *sweep, const Curve *curve);

typedef enum TableDetail {
    DETAIL_BARE,
    DETAIL_GROWTH,    /* The time's table also names the counters that still grow. */
    DETAIL_INTERVALS, /* Each figure has its 95% interval on a line below. */
} TableDetail;

/* A cell with the figure, or with why there is none. */
void sweep_add_figure(Table *table, const Measurement *measurement, int metric, TableDetail detail);

/* A row for each variant: the figure at each size, the ratio, and the cost of each one added. */
Table sweep_metric_table(Arena *arena, const Sweep *sweep, int metric, TableDetail detail);
