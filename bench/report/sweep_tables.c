#include "bench/report/sweep_tables.h"

#include "bench/report/findings.h"
#include "bench/report/ladder.h"
#include "bench/sweep/pg_estimate.h"
#include "engine/base/text_buffer.h"

bool sweep_has_metric(const Sweep *sweep, int metric, bool needs_nonzero)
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
    static const int IF_MEASURED[] = {METRIC_INSTRUCTIONS, METRIC_LOCKS_HELD};
    for (int i = 0; i < ARRAY_LENGTH(IF_MEASURED); i++) {
        if (sweep_has_metric(sweep, IF_MEASURED[i], false)) {
            shown.metrics[shown.count++] = IF_MEASURED[i];
        }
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
    switch (metric) {
    case METRIC_TIME:
        return "Microseconds per operation";
    case METRIC_INSTRUCTIONS:
        return "Instructions per operation";
    case METRIC_PG_INSTRUCTIONS:
        return "Estimated PostgreSQL instructions per operation";
    case METRIC_LOCKS_HELD:
        return "Relation locks held in one pass";
    default:
        return arena_format(arena, "%s%s per operation", metric_name(metric),
                            metric_is_time(metric) ? " in microseconds" : "");
    }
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
    if (metric == METRIC_PG_INSTRUCTIONS) {
        return arena_format(arena, "%s. %s", what, pg_estimate_caveat(arena, sweep));
    }
    if (metric != METRIC_TIME) {
        return arena_format(arena, "%s.", what);
    }
    int count = sweep->rounds.count;
    const char *rounds = count > sweep->planned_rounds
                             ? arena_format(arena, "%d to %d rounds", sweep->planned_rounds, count)
                             : arena_format(arena, "%d round%s", count, count == 1 ? "" : "s");
    return arena_format(arena, "%s (median of %s, %d client%s %s).", what, rounds, sweep->clients,
                        sweep->clients == 1 ? "" : "s",
                        sweep->is_served ? "over a socket" : "in process");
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

static const char *show_interval(Arena *arena, int metric, Estimate estimate, TableDetail detail)
{
    if (estimate.low == estimate.high) {
        return "";
    }
    return arena_format(arena, "%c[%s, %s]", detail == DETAIL_INTERVALS ? '\n' : ' ',
                        show(arena, metric, estimate.low), show(arena, metric, estimate.high));
}

void sweep_add_figure(Table *table, const Measurement *measurement, int metric, TableDetail detail)
{
    Estimate estimate = measurement->metrics[metric];
    if (measurement->failure != NULL && !measurement->has[metric]) {
        table_add(table, "%s", measurement->is_too_slow ? "too slow" : "failed");
    } else if (!measurement->has[metric]) {
        table_add(table, "-");
    } else {
        table_add(table, "%s%s", show(table->arena, metric, estimate.value),
                  detail == DETAIL_INTERVALS ? show_interval(table->arena, metric, estimate, detail)
                                             : "");
    }
}

/* If the curve lacks an end, the ratio is of the sizes that it has, and says so. */
static void add_ratio_and_slope(Table *table, const Sweep *sweep, const Curve *curve, int metric,
                                TableDetail detail)
{
    Arena *arena = table->arena;
    int first;
    int last;
    if (!curve_find_range(sweep, curve, metric, &first, &last)) {
        table_add(table, "-");
        table_add(table, "-");
        return;
    }
    double before = curve_estimate(curve, first, metric)->value;
    double after = curve_estimate(curve, last, metric)->value;
    const char *range =
        first == 0 && last == sweep->size_count - 1
            ? ""
            : arena_format(arena, " (%.0f to %.0f)", sweep->sizes[last], sweep->sizes[first]);
    if (before <= 0 || after < 0) {
        table_add(table, "-");
    } else if (metric == METRIC_TIME) {
        Estimate ratio = *curve_estimate(curve, last, METRIC_TIME_RATIO);
        table_add(table, "%sx%s%s", table_format_number(arena, ratio.value),
                  show_interval(arena, METRIC_TIME_RATIO, ratio, detail), range);
    } else {
        table_add(table, "%sx%s", table_format_number(arena, after / before), range);
    }
    double slope = (after - before) / (sweep->sizes[last] - sweep->sizes[first]);
    table_add(table, "%s", table_format_number(arena, slope));
}

static void add_verdict(Table *table, const Sweep *sweep, const Curve *curve, const Curve *above)
{
    int last = sweep->size_count - 1;
    if (above == NULL || curve_estimate(above, last, METRIC_TIME) == NULL ||
        curve_estimate(curve, last, METRIC_TIME) == NULL) {
        table_add(table, "-");
        return;
    }
    table_add(table, "%s",
              findings_compare(table->arena, sweep, &curve->measurements[last],
                               &above->measurements[last]));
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
    bool has_verdicts = metric == METRIC_TIME && sweep->curves.count > 1;
    Table table = {.arena = arena, .first_number = 1, .end_of_numbers = sweep->size_count + 3};
    table_begin_row(&table);
    table_add(&table, "variant");
    for (int size = 0; size < sweep->size_count; size++) {
        table_add(&table, "%.0f", sweep->sizes[size]);
    }
    table_add(&table, "ratio to %.0f", sweep->sizes[0]);
    table_add(&table, "%sper added", metric_is_time(metric) ? "ns " : "");
    table.end_of_numbers += ladder_add_headings(&table, sweep, metric);
    if (has_verdicts) {
        table_add(&table, "at %.0f, to row above", sweep->sizes[sweep->size_count - 1]);
    }
    if (names_growth) {
        table_add(&table, "counters that still grow");
    }

    const Curve *above = NULL;
    list_for_each (const Curve, curve, &sweep->curves) {
        if (metric == METRIC_LOCKS_HELD && curve->peer == NULL) {
            continue;
        }
        table_begin_row(&table);
        table_add(&table, "%s", sweep_curve_name(arena, curve));
        for (int size = 0; size < sweep->size_count; size++) {
            sweep_add_figure(&table, &curve->measurements[size], metric, detail);
        }
        add_ratio_and_slope(&table, sweep, curve, metric, detail);
        ladder_add_cells(&table, sweep, curve, metric);
        if (has_verdicts) {
            add_verdict(&table, sweep, curve, above);
        }
        above = curve;
        if (names_growth) {
            table_add(&table, "%s", sweep_growing_counters(arena, sweep, curve));
        }
    }
    return table;
}
