#include "bench/report/detail_tables.h"

#include "bench/report/sweep_tables.h"
#include "bench/sweep/profile.h"

enum {
    MOST_FUNCTIONS = 8
};

void detail_add(List *tables, const char *caption, Table table)
{
    if (table.rows.count > 1) {
        CaptionedTable captioned = {caption, table};
        list_append(table.arena, tables, arena_copy(table.arena, &captioned, sizeof(captioned)));
    }
}

/* All columns but the first hold numbers. */
static Table start_table(Arena *arena, const char *headings)
{
    List names = {0};
    definition_split_list(arena, headings, &names);
    Table table = {.arena = arena, .first_number = 1, .end_of_numbers = INT32_MAX};
    table_begin_row(&table);
    list_for_each (const char, name, &names) {
        table_add(&table, "%s", name);
    }
    return table;
}

void detail_add_latencies(Arena *arena, List *tables, const Sweep *sweep)
{
    if (sweep->experiment->background == NULL) {
        return;
    }
    Table table = start_table(arena, "variant, n, 50%, 99%, 99.9%, longest, background, a second");
    list_for_each (const Curve, curve, &sweep->curves) {
        for (int size = 0; size < sweep->size_count; size++) {
            table_begin_row(&table);
            table_add(&table, "%s", sweep_curve_name(arena, curve));
            table_add(&table, "%.0f", sweep->sizes[size]);
            for (int metric = METRIC_LATENCY_P50; metric <= METRIC_BACKGROUND_RATE; metric++) {
                sweep_add_figure(&table, &curve->measurements[size], metric, DETAIL_BARE);
            }
        }
    }
    detail_add(tables,
               "The latency of a pass in microseconds, in the median round; then a pass of the "
               "background script, and how many it ran.",
               table);
}

static Table start_table_of_curves(Arena *arena, const Sweep *sweep, const char *heading)
{
    Table table = start_table(arena, heading);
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
            table_begin_row(&table);
            table_add(&table, "%s", phase_name(phase));
            list_for_each (const Curve, curve, &sweep->curves) {
                sweep_add_figure(&table, &curve->measurements[size], metric, DETAIL_BARE);
            }
        }
    }
    detail_add(tables,
               arena_format(arena, "Microseconds per operation at %.0f %s.", sweep->sizes[size],
                            sweep->experiment->axis_label),
               table);
}

void detail_add_phases(Arena *arena, List *tables, const Sweep *sweep)
{
    add_phases_at(arena, tables, sweep, sweep->size_count - 1);
    if (sweep->size_count > 1) {
        add_phases_at(arena, tables, sweep, 0);
    }
}

static void add_functions_of(Arena *arena, List *tables, const Sweep *sweep, const Curve *curve)
{
    int first;
    int last;
    if (!curve_find_range(sweep, curve, METRIC_INSTRUCTIONS, &first, &last) ||
        curve->measurements[first].profile.count == 0) {
        return;
    }
    List gains = profile_subtract(arena, &curve->measurements[last].profile,
                                  &curve->measurements[first].profile);
    Table table = start_table(arena, "function, more instructions, per added");
    for (int i = 0; i < gains.count && i < MOST_FUNCTIONS; i++) {
        const FunctionCost *gain = gains.items[i];
        double slope = gain->instructions / (sweep->sizes[last] - sweep->sizes[first]);
        table_begin_row(&table);
        table_add(&table, "%s", gain->name);
        table_add(&table, "%s", table_format_number(arena, gain->instructions));
        table_add(&table, "%s", table_format_number(arena, slope));
    }
    detail_add(tables,
               arena_format(arena, "The functions of %s that grow most from %.0f to %.0f.",
                            curve->variant->name, sweep->sizes[first], sweep->sizes[last]),
               table);
}

void detail_add_functions(Arena *arena, List *tables, const Sweep *sweep)
{
    list_for_each (const Curve, curve, &sweep->curves) {
        add_functions_of(arena, tables, sweep, curve);
    }
}

static void add_growth(Table *table, const Sweep *sweep, const Curve *curve, int metric)
{
    int first;
    int last;
    if (!curve_find_range(sweep, curve, metric, &first, &last)) {
        table_add(table, "-");
        return;
    }
    table_add(table, "%s\n%s", growth_name(curve_fit_counter(sweep, curve, metric)),
              table_format_number(table->arena, curve_estimate(curve, last, metric)->value));
}

void detail_add_counters(Arena *arena, List *tables, const Sweep *sweep)
{
    Table table = start_table_of_curves(arena, sweep, "counter");
    for (int metric = 0; metric < metric_count() && sweep->size_count > 1; metric++) {
        if (metric_is_count(metric) && sweep_has_metric(sweep, metric, true)) {
            table_begin_row(&table);
            table_add(&table, "%s", metric_name(metric));
            list_for_each (const Curve, curve, &sweep->curves) {
                add_growth(&table, sweep, curve, metric);
            }
        }
    }
    detail_add(tables, "The fit, and the count for one operation at the largest size.", table);
}
