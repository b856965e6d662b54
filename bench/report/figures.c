#include "bench/report/figures.h"

#include "bench/report/findings.h"
#include "bench/sweep/instructions.h"
#include "bench/sweep/pg_estimate.h"
#include "engine/base/text_buffer.h"

#include <string.h>

/* A curve that rises by less has a slope that is mostly noise, and gives no gain. */
static const double LEAST_RISE = 1.15;

static const int MOST_FUNCTIONS = 8;

int figures_shown_metrics(const Sweep *sweep, int metrics[METRIC_COUNT])
{
    static const int USUAL[] = {METRIC_TIME, METRIC_INSTRUCTIONS, METRIC_LOCKS_HELD};
    int count = 0;
    for (int i = 0; i < ARRAY_LENGTH(USUAL); i++) {
        if (USUAL[i] == METRIC_TIME || sweep_has_metric(sweep, USUAL[i], false)) {
            metrics[count++] = USUAL[i];
        }
    }
    list_for_each (const Definition, counter, &sweep->experiment->shown) {
        if (count < METRIC_COUNT) {
            metrics[count++] = metric_find(counter->name);
        }
    }
    return count;
}

double figures_shown_value(int metric, double value)
{
    return metric_is_time(metric) ? value / 1000 : value;
}

const char *figures_metric_label(Arena *arena, int metric)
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

const char *figures_heading(Arena *arena, const Sweep *sweep)
{
    return arena_format(arena, "%s/%s: %s", sweep->study->name, sweep->experiment->name,
                        sweep->experiment->title);
}

static const char *describe_table(Arena *arena, const Sweep *sweep, int metric)
{
    const char *what = arena_format(arena, "%s, by %s", figures_metric_label(arena, metric),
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

const char *figures_curve_name(Arena *arena, const Curve *curve)
{
    return arena_format(arena, "%s%s", curve->variant->name,
                        curve->is_marked_unsafe ? " (unsafe)" : "");
}

static const char *show(Arena *arena, int metric, double value)
{
    return table_format_number(arena, figures_shown_value(metric, value));
}

static const char *show_interval(Arena *arena, int metric, Estimate estimate, TableDetail detail)
{
    if (estimate.low == estimate.high) {
        return "";
    }
    return arena_format(arena, "%c[%s, %s]", detail == DETAIL_INTERVALS ? '\n' : ' ',
                        show(arena, metric, estimate.low), show(arena, metric, estimate.high));
}

/* A cell with the figure, or with why there is none. */
static void add_figure(Table *table, const Point *point, int metric, TableDetail detail)
{
    Estimate estimate = point->metrics[metric];
    if (point->failure != NULL && !point->has[metric]) {
        table_add(table, "%s", point->is_too_slow ? "too slow" : "failed");
    } else if (!point->has[metric]) {
        table_add(table, "-");
    } else {
        table_add(table, "%s%s", show(table->arena, metric, estimate.value),
                  detail == DETAIL_INTERVALS ? show_interval(table->arena, metric, estimate, detail)
                                             : "");
    }
}

static bool rises(CurveSpan span)
{
    return span.before > 0 && span.after > span.before * LEAST_RISE;
}

/* NULL if the variant has no base, or if that was not swept. */
static const Curve *base_of(const Sweep *sweep, const Curve *curve)
{
    const Variant *base = curve->variant->base;
    list_for_each (const Curve, other, &sweep->curves) {
        if (base != NULL && strcmp(other->variant->name, base->name) == 0) {
            return other;
        }
    }
    return NULL;
}

/* Real servers alone have neither bases nor counters. */
bool figures_form_ladder(const Sweep *sweep)
{
    bool has_execlab = false;
    list_for_each (const Curve, curve, &sweep->curves) {
        has_execlab |= curve->peer == NULL;
    }
    return sweep->experiment->is_ladder && has_execlab;
}

/* An idea's gain is the factor by which it cuts its base's cost of one more of the size. */
static void add_gain(Table *table, const Sweep *sweep, const Curve *curve, int metric)
{
    const Curve *base = base_of(sweep, curve);
    CurveSpan without = base != NULL ? curve_span(sweep, base, metric) : (CurveSpan){0};
    CurveSpan with = curve_span(sweep, curve, metric);
    if (rises(without) && rises(with)) {
        table_add(table, "%sx",
                  table_format_number(table->arena, without.per_added / with.per_added));
    } else {
        table_add(table, "%s", with.is_known && rises(without) ? "flat" : "-");
    }
    const char *reported = curve->variant->thread_gain;
    table_add(table, "%s", reported != NULL ? reported : "-");
    if (metric == METRIC_TIME) {
        table_add_number(table, curve_span(sweep, curve, METRIC_PG_INSTRUCTIONS).per_added);
    }
}

const char *figures_ladder_legend(Arena *arena, const Sweep *sweep)
{
    TextBuffer text = text_buffer(arena);
    text_buffer_format(&text, "Each gain is in the cost per added, on the row above");
    const Curve *above = NULL;
    list_for_each (const Curve, curve, &sweep->curves) {
        const Curve *base = base_of(sweep, curve);
        if (base != NULL && base != above) {
            text_buffer_format(&text, "; for %s, on %s", curve->variant->name, base->variant->name);
        }
        above = curve;
    }
    text_buffer_format(&text, ". PG est. is pg_instructions per added. %s",
                       pg_estimate_caveat(arena, sweep));
    return text.data;
}

/* If the curve lacks an end, the ratio is of the sizes that it has, and says so. */
static void add_ratio_and_slope(Table *table, const Sweep *sweep, const Curve *curve, int metric,
                                TableDetail detail)
{
    Arena *arena = table->arena;
    CurveSpan span = curve_span(sweep, curve, metric);
    const char *range = "";
    if (span.is_known && span.last - span.first < sweep->size_count - 1) {
        range = arena_format(arena, " (%.0f to %.0f)", sweep->sizes[span.last],
                             sweep->sizes[span.first]);
    }
    if (span.before <= 0 || span.after < 0) {
        table_add(table, "-");
    } else if (metric == METRIC_TIME) {
        Estimate ratio = *curve_estimate(curve, span.last, METRIC_TIME_RATIO);
        table_add(table, "%sx%s%s", table_format_number(arena, ratio.value),
                  show_interval(arena, METRIC_TIME_RATIO, ratio, detail), range);
    } else {
        table_add(table, "%sx%s", table_format_number(arena, span.after / span.before), range);
    }
    table_add_number(table, span.per_added);
}

static const char *judge_last_size(Arena *arena, const Curve *curve, const Curve *above, int last)
{
    if (above == NULL || !above->points[last].has[METRIC_TIME] ||
        !curve->points[last].has[METRIC_TIME]) {
        return "-";
    }
    return findings_compare(arena, &curve->points[last], &above->points[last]);
}

const char *figures_growing_counters(Arena *arena, const Sweep *sweep, const Curve *curve)
{
    TextBuffer names = text_buffer(arena);
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        Growth growth = curve_fit_counter(sweep, curve, metric);
        if (growth != GROWTH_CONSTANT) {
            text_buffer_format(&names, "%s%s%s", names.length == 0 ? "" : ", ", metric_name(metric),
                               growth == GROWTH_QUADRATIC ? " (quadratic)" : "");
        }
    }
    if (names.length > 0) {
        return names.data;
    }
    return curve_span(sweep, curve, FIRST_COUNTER_METRIC).is_known ? "none" : "-";
}

/* Leaves out a table that has only its heading. */
static void add_table(List *tables, Table table, const char *caption)
{
    table.caption = caption;
    if (table.rows.count > 1) {
        list_append(table.arena, tables, arena_copy(table.arena, &table, sizeof(table)));
    }
}

static Table create_metric_table(Arena *arena, const Sweep *sweep, int metric, bool has_gains)
{
    Table table = table_create(arena, "variant", 1, 0);
    for (int size = 0; size < sweep->size_count; size++) {
        table_add(&table, "%.0f", sweep->sizes[size]);
    }
    table_add(&table, "ratio to %.0f", sweep->sizes[0]);
    table_add(&table, "%sper added", metric_is_time(metric) ? "ns " : "");
    List *headings = table.rows.items[0];
    if (has_gains) {
        definition_split_list(
            arena, metric == METRIC_TIME ? "gain, thread, PG est." : "gain, thread", headings);
    }
    table.end_of_numbers = headings->count;
    return table;
}

/* A row for each variant: the figure at each size, the ratio, and the cost of each one added. */
static Table fill_metric_table(Arena *arena, const Sweep *sweep, int metric, TableDetail detail)
{
    bool names_growth = detail == DETAIL_GROWTH && metric == METRIC_TIME;
    bool has_verdicts = metric == METRIC_TIME && sweep->curves.count > 1;
    bool has_gains =
        figures_form_ladder(sweep) && (metric == METRIC_TIME || metric == METRIC_INSTRUCTIONS ||
                                       metric == METRIC_PG_INSTRUCTIONS);
    Table table = create_metric_table(arena, sweep, metric, has_gains);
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
        table_begin_row(&table, figures_curve_name(arena, curve));
        for (int size = 0; size < sweep->size_count; size++) {
            add_figure(&table, &curve->points[size], metric, detail);
        }
        add_ratio_and_slope(&table, sweep, curve, metric, detail);
        if (has_gains) {
            add_gain(&table, sweep, curve, metric);
        }
        if (has_verdicts) {
            table_add(&table, "%s", judge_last_size(arena, curve, above, sweep->size_count - 1));
        }
        above = curve;
        if (names_growth) {
            table_add(&table, "%s", figures_growing_counters(arena, sweep, curve));
        }
    }
    return table;
}

void figures_add_metrics(Arena *arena, List *tables, const Sweep *sweep, TableDetail detail)
{
    int metrics[METRIC_COUNT];
    int count = figures_shown_metrics(sweep, metrics);
    for (int i = 0; i < count; i++) {
        const char *caption = describe_table(arena, sweep, metrics[i]);
        if (detail == DETAIL_INTERVALS && metrics[i] == METRIC_TIME && figures_form_ladder(sweep)) {
            caption = arena_format(arena, "%s %s", caption, figures_ladder_legend(arena, sweep));
        }
        add_table(tables, fill_metric_table(arena, sweep, metrics[i], detail), caption);
    }
}

void figures_add_latencies(Arena *arena, List *tables, const Sweep *sweep)
{
    if (sweep->experiment->background == NULL) {
        return;
    }
    Table table = table_create(arena, "variant, n, 50%, 99%, 99.9%, longest, background, a second",
                               1, INT32_MAX);
    list_for_each (const Point, point, &sweep->points) {
        table_begin_row(&table, figures_curve_name(arena, point->curve));
        table_add(&table, "%.0f", sweep->sizes[point->size]);
        for (int metric = METRIC_LATENCY_P50; metric <= METRIC_BACKGROUND_RATE; metric++) {
            add_figure(&table, point, metric, DETAIL_BARE);
        }
    }
    add_table(tables, table,
              "The latency of a pass in microseconds, in the median round; then a pass of the "
              "background script, and how many it ran.");
}

static Table start_table_of_curves(Arena *arena, const Sweep *sweep, const char *heading)
{
    Table table = table_create(arena, heading, 1, INT32_MAX);
    list_for_each (const Curve, curve, &sweep->curves) {
        table_add(&table, "%s", curve->variant->name);
    }
    return table;
}

static void add_phases_at(Arena *arena, List *tables, const Sweep *sweep, int size)
{
    Table table = start_table_of_curves(arena, sweep, "phase");
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        int metric = FIRST_PHASE_METRIC + (int)phase;
        if (sweep_has_metric(sweep, metric, true)) {
            table_begin_row(&table, phase_name(phase));
            list_for_each (const Curve, curve, &sweep->curves) {
                add_figure(&table, &curve->points[size], metric, DETAIL_BARE);
            }
        }
    }
    add_table(tables, table,
              arena_format(arena, "Microseconds per operation at %.0f %s.", sweep->sizes[size],
                           sweep->experiment->axis_label));
}

void figures_add_phases(Arena *arena, List *tables, const Sweep *sweep)
{
    add_phases_at(arena, tables, sweep, sweep->size_count - 1);
    if (sweep->size_count > 1) {
        add_phases_at(arena, tables, sweep, 0);
    }
}

void figures_add_functions(Arena *arena, List *tables, const Sweep *sweep)
{
    list_for_each (const Curve, curve, &sweep->curves) {
        CurveSpan span = curve_span(sweep, curve, METRIC_INSTRUCTIONS);
        if (!span.is_known || curve->points[span.first].profile.count == 0) {
            continue;
        }
        double first = sweep->sizes[span.first];
        double last = sweep->sizes[span.last];
        List gains = instructions_subtract_profiles(arena, &curve->points[span.last].profile,
                                                    &curve->points[span.first].profile);
        Table table = table_create(arena, "function, more instructions, per added", 1, INT32_MAX);
        for (int i = 0; i < gains.count && i < MOST_FUNCTIONS; i++) {
            const FunctionCost *gain = gains.items[i];
            table_begin_row(&table, gain->name);
            table_add_number(&table, gain->instructions);
            table_add_number(&table, gain->instructions / (last - first));
        }
        add_table(tables, table,
                  arena_format(arena, "The functions of %s that grow most from %.0f to %.0f.",
                               curve->variant->name, first, last));
    }
}

static void add_growth(Table *table, const Sweep *sweep, const Curve *curve, int metric)
{
    static const char *const NAMES[] = {[GROWTH_CONSTANT] = "constant",
                                        [GROWTH_LINEAR] = "linear",
                                        [GROWTH_QUADRATIC] = "quadratic"};
    CurveSpan span = curve_span(sweep, curve, metric);
    if (!span.is_known) {
        table_add(table, "-");
        return;
    }
    table_add(table, "%s\n%s", NAMES[curve_fit_counter(sweep, curve, metric)],
              table_format_number(table->arena, span.after));
}

void figures_add_counters(Arena *arena, List *tables, const Sweep *sweep)
{
    Table table = start_table_of_curves(arena, sweep, "counter");
    for (int metric = 0; metric < METRIC_COUNT && sweep->size_count > 1; metric++) {
        if (metric_is_count(metric) && sweep_has_metric(sweep, metric, true)) {
            table_begin_row(&table, metric_name(metric));
            list_for_each (const Curve, curve, &sweep->curves) {
                add_growth(&table, sweep, curve, metric);
            }
        }
    }
    add_table(tables, table, "The fit, and the count for one operation at the largest size.");
}
