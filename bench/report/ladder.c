#include "bench/report/ladder.h"

#include "bench/sweep/pg_estimate.h"
#include "engine/base/text_buffer.h"

#include <string.h>

/* A curve that rises by less has a slope that is mostly noise, and gives no gain. */
static const double LEAST_RISE = 1.15;

typedef struct Slope {
    bool is_known;
    bool rises;
    double per_added;
} Slope;

static Slope slope_of(const Sweep *sweep, const Curve *curve, int metric)
{
    int first;
    int last;
    if (curve == NULL || !curve_find_range(sweep, curve, metric, &first, &last)) {
        return (Slope){0};
    }
    double before = curve_estimate(curve, first, metric)->value;
    double after = curve_estimate(curve, last, metric)->value;
    return (Slope){
        .is_known = true,
        .rises = before > 0 && after > before * LEAST_RISE,
        .per_added = (after - before) / (sweep->sizes[last] - sweep->sizes[first]),
    };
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
bool ladder_is_shown(const Sweep *sweep)
{
    bool has_execlab = false;
    list_for_each (const Curve, curve, &sweep->curves) {
        has_execlab |= curve->peer == NULL;
    }
    return sweep->experiment->is_ladder && has_execlab;
}

static bool shows_gains(const Sweep *sweep, int metric)
{
    return ladder_is_shown(sweep) && (metric == METRIC_TIME || metric == METRIC_INSTRUCTIONS ||
                                      metric == METRIC_PG_INSTRUCTIONS);
}

int ladder_add_headings(Table *table, const Sweep *sweep, int metric)
{
    if (!shows_gains(sweep, metric)) {
        return 0;
    }
    table_add(table, "gain");
    table_add(table, "thread");
    if (metric != METRIC_TIME) {
        return 2;
    }
    table_add(table, "PG est.");
    return 3;
}

void ladder_add_cells(Table *table, const Sweep *sweep, const Curve *curve, int metric)
{
    if (!shows_gains(sweep, metric)) {
        return;
    }
    Slope own = slope_of(sweep, curve, metric);
    Slope base = slope_of(sweep, base_of(sweep, curve), metric);
    if (own.rises && base.rises) {
        table_add(table, "%sx", table_format_number(table->arena, base.per_added / own.per_added));
    } else {
        table_add(table, "%s", own.is_known && base.rises ? "flat" : "-");
    }

    const char *reported = curve->variant->thread_gain;
    table_add(table, "%s", reported != NULL ? reported : "-");

    if (metric == METRIC_TIME) {
        Slope estimate = slope_of(sweep, curve, METRIC_PG_INSTRUCTIONS);
        table_add(table, "%s",
                  estimate.is_known ? table_format_number(table->arena, estimate.per_added) : "-");
    }
}

const char *ladder_legend(Arena *arena, const Sweep *sweep)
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
