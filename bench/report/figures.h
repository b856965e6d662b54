/* figures.h: the tables and captions that every form of report is made of. */
#pragma once

#include "bench/report/table.h"
#include "bench/sweep/sweep.h"

/* What gets a table and a plot: time, instructions and locks held if counted, and `show`. */
int figures_shown_metrics(const Sweep *sweep, int metrics[METRIC_COUNT]);

/* Times are shown in microseconds. */
double figures_shown_value(int metric, double value);

/* "Microseconds per operation" */
const char *figures_metric_label(Arena *arena, int metric);

/* "partitions/update-range: a one-row UPDATE on range partitions" */
const char *figures_heading(Arena *arena, const Sweep *sweep);

/* The variant's name, marked if it is declared unsafe. */
const char *figures_curve_name(Arena *arena, const Curve *curve);

/* "locks_acquired, run_state_bytes", or "none", or "-" if that is not known. */
const char *figures_growing_counters(Arena *arena, const Sweep *sweep, const Curve *curve);

typedef enum TableDetail {
    DETAIL_BARE,
    DETAIL_GROWTH,    /* The time's table also names the counters that still grow. */
    DETAIL_INTERVALS, /* Each figure has its 95% interval on a line below. */
} TableDetail;

/* Each appends its Tables, with their captions, if the sweep has measured what they need. */
void figures_add_metrics(Arena *arena, List *tables, const Sweep *sweep, TableDetail detail);
void figures_add_latencies(Arena *arena, List *tables, const Sweep *sweep);
void figures_add_phases(Arena *arena, List *tables, const Sweep *sweep);
void figures_add_functions(Arena *arena, List *tables, const Sweep *sweep);
void figures_add_counters(Arena *arena, List *tables, const Sweep *sweep);

/* In a ladder each variant adds one idea to its base. The legend explains its further columns. */
bool figures_form_ladder(const Sweep *sweep);
const char *figures_ladder_legend(Arena *arena, const Sweep *sweep);
