#include "bench/report/sweep_tables.h"

#include "engine/base/text_buffer.h"

static bool is_measured(const Sweep *sweep, int metric, bool needs_nonzero)
{
    list_for_each (const Curve, curve, &sweep->curves) {
        for (int size = 0; size < sweep->size_count; size++) {
            const Estimate *estimate = curve_estimate(curve, size, metric);
            if (estimate != NULL && (estimate->value != 0 || !needs_nonzero)) {
                return true;
            }
        }
    }
    return false;
}

ShownMetrics sweep_shown_metrics(const Sweep *sweep)
{
    ShownMetrics shown = {.metrics = {METRIC_TIME}, .count = 1};
    if (is_measured(sweep, METRIC_INSTRUCTIONS, false)) {
        shown.metrics[shown.count++] = METRIC_INSTRUCTIONS;
    }
    list_for_each (const Definition, counter, &sweep->experiment->shown) {
        if (shown.count < MOST_METRICS) {
            shown.metrics[shown.count++] = metric_find(counter->name);
        }
    }
    return shown;
}

double sweep_shown_value(int metric, double value)
{
    return metric_is_time(metric) ? value / 1000 : value;
}

const char *sweep_metric_label(Arena *arena, int metric)
{
    if (metric_is_time(metric)) {
        return metric == METRIC_TIME ? "Microseconds per operation"
                                     : "The checkpointer's microseconds per operation";
    }
    return arena_format(arena, "%s per operation",
                        metric == METRIC_INSTRUCTIONS ? "Instructions" : metric_name(metric));
}

const char *sweep_heading(Arena *arena, const Sweep *sweep)
{
    return arena_format(arena, "%s/%s: %s", sweep->study->name, sweep->experiment->name,
                        sweep->experiment->title);
}

const char *sweep_caption(Arena *arena, const Sweep *sweep, int metric)
{
    const char *what = arena_format(arena, "%s, by %s", sweep_metric_label(arena, metric),
                                    sweep->experiment->axis_label);
    if (metric != METRIC_TIME) {
        return arena_format(arena, "%s.", what);
    }
    return arena_format(arena, "%s (median of %d round%s, %d client%s %s).", what, sweep->rounds,
                        sweep->rounds == 1 ? "" : "s", sweep->clients,
                        sweep->clients == 1 ? "" : "s",
                        sweep->options->postgres != NULL ? "over a socket" : "in process");
}

const char *sweep_curve_name(Arena *arena, const Curve *curve)
{
    return arena_format(arena, "%s%s", curve->variant->name,
                        curve->is_marked_unsafe ? " (unsafe)" : "");
}

static const char *show(Arena *arena, int metric, double value)
{
    return table_format_number(arena, sweep_shown_value(metric, value));
}

static void add_figure(Table *table, const Estimate *estimate, int metric, TableDetail detail)
{
    Arena *arena = table->arena;
    if (estimate == NULL) {
        table_add(table, "-");
    } else if (detail == DETAIL_INTERVALS && estimate->low < estimate->high) {
        table_add(table, "%s\n[%s, %s]", show(arena, metric, estimate->value),
                  show(arena, metric, estimate->low), show(arena, metric, estimate->high));
    } else {
        table_add(table, "%s", show(arena, metric, estimate->value));
    }
}

static void add_ratio_and_slope(Table *table, const Sweep *sweep, const Curve *curve, int metric)
{
    int first;
    int last;
    if (!curve_find_range(sweep, curve, metric, &first, &last)) {
        table_add(table, "-");
        table_add(table, "-");
        return;
    }
    double before = curve_estimate(curve, first, metric)->value;
    double after = curve_estimate(curve, last, metric)->value;
    if (before > 0 && after >= 0) {
        table_add(table, "%sx", table_format_number(table->arena, after / before));
    } else {
        table_add(table, "-");
    }
    double slope = (after - before) / (sweep->sizes[last] - sweep->sizes[first]);
    table_add(table, "%s", table_format_number(table->arena, slope));
}

const char *sweep_growing_counters(Arena *arena, const Sweep *sweep, const Curve *curve)
{
    TextBuffer names = text_buffer(arena);
    for (int metric = 0; metric < metric_count(); metric++) {
        Growth growth = curve_fit_counter(sweep, curve, metric);
        if (growth != GROWTH_CONSTANT) {
            text_buffer_format(&names, "%s%s%s", names.length == 0 ? "" : ", ", metric_name(metric),
                               growth == GROWTH_QUADRATIC ? " (quadratic)" : "");
        }
    }
    int first;
    int last;
    bool is_known = curve_find_range(sweep, curve, FIRST_COUNTER_METRIC, &first, &last);
    return names.length > 0 ? names.data : is_known ? "none" : "-";
}

Table sweep_metric_table(Arena *arena, const Sweep *sweep, int metric, TableDetail detail)
{
    bool names_growth = detail == DETAIL_GROWTH && metric == METRIC_TIME;
    Table table = {.arena = arena, .first_number = 1, .end_of_numbers = sweep->size_count + 3};
    table_begin_row(&table);
    table_add(&table, "variant");
    for (int size = 0; size < sweep->size_count; size++) {
        table_add(&table, "%.0f", sweep->sizes[size]);
    }
    table_add(&table, "ratio to %.0f", sweep->sizes[0]);
    table_add(&table, "%sper added", metric_is_time(metric) ? "ns " : "");
    if (names_growth) {
        table_add(&table, "counters that still grow");
    }

    list_for_each (const Curve, curve, &sweep->curves) {
        table_begin_row(&table);
        table_add(&table, "%s", sweep_curve_name(arena, curve));
        for (int size = 0; size < sweep->size_count; size++) {
            add_figure(&table, curve_estimate(curve, size, metric), metric, detail);
        }
        add_ratio_and_slope(&table, sweep, curve, metric);
        if (names_growth) {
            table_add(&table, "%s", sweep_growing_counters(arena, sweep, curve));
        }
    }
    return table;
}

static void add_growth(Table *table, const Sweep *sweep, const Curve *curve, int metric)
{
    int first;
    int last;
    if (!curve_find_range(sweep, curve, metric, &first, &last)) {
        table_add(table, "-");
        return;
    }
    table_add(table, "%s\n%s", statistics_growth_name(curve_fit_counter(sweep, curve, metric)),
              show(table->arena, metric, curve_estimate(curve, last, metric)->value));
}

Table sweep_growth_table(Arena *arena, const Sweep *sweep)
{
    Table table = {.arena = arena, .first_number = 1, .end_of_numbers = sweep->curves.count + 1};
    table_begin_row(&table);
    table_add(&table, "counter");
    list_for_each (const Curve, curve, &sweep->curves) {
        table_add(&table, "%s", curve->variant->name);
    }
    for (int metric = FIRST_COUNTER_METRIC; metric < metric_count(); metric++) {
        if (metric_is_time(metric) || !is_measured(sweep, metric, true)) {
            continue;
        }
        table_begin_row(&table);
        table_add(&table, "%s", metric_name(metric));
        list_for_each (const Curve, curve, &sweep->curves) {
            add_growth(&table, sweep, curve, metric);
        }
    }
    return table;
}
