#include "bench/report/findings.h"

#include "bench/report/table.h"
#include "engine/base/text_buffer.h"

#include <math.h>
#include <string.h>

/* Two connections differ by this much through the places of their memory alone. */
static const double MARGIN_WITHIN_A_SWEEP = 0.03;

static const Estimate *time_at(const Curve *curve, int size)
{
    return curve_estimate(curve, size, METRIC_TIME);
}

static bool is_slower(const Estimate *one, const Estimate *other)
{
    return one != NULL && other != NULL && one->value > other->value &&
           !statistics_are_alike(*one, *other, MARGIN_WITHIN_A_SWEEP);
}

/* "2.50x slower than". A time less its control can be zero or below, and then has no ratio. */
static const char *compare_times(Arena *arena, const Estimate *one, const Estimate *other)
{
    if (!is_slower(one, other) && !is_slower(other, one)) {
        return "no different from";
    }
    const char *direction = one->value > other->value ? "slower" : "faster";
    if (one->value <= 0 || other->value <= 0) {
        return arena_format(arena, "%s than", direction);
    }
    double ratio = fmax(one->value / other->value, other->value / one->value);
    return arena_format(arena, "%sx %s than", table_format_number(arena, ratio), direction);
}

static void describe_time(TextBuffer *text, const Sweep *sweep, const Curve *curve, int first,
                          int last)
{
    const char *label = sweep->experiment->axis_label;
    const Estimate *before = time_at(curve, first);
    const Estimate *after = time_at(curve, last);
    if (is_slower(after, before) || is_slower(before, after)) {
        text_buffer_format(text, "At %.0f %s it is %s at %.0f. ", sweep->sizes[last], label,
                           compare_times(text->arena, after, before), sweep->sizes[first]);
    } else {
        text_buffer_format(text, "From %.0f to %.0f %s, any change is inside the noise. ",
                           sweep->sizes[first], sweep->sizes[last], label);
    }
}

static void describe_growing_steps(TextBuffer *text, const Sweep *sweep, const Curve *curve)
{
    TextBuffer steps = text_buffer(text->arena);
    int count = 0;
    for (int metric = 0; metric < metric_count(); metric++) {
        Growth growth = curve_fit_counter(sweep, curve, metric);
        if (growth != GROWTH_CONSTANT && strstr(steps.data, metric_step(metric)) == NULL) {
            text_buffer_format(&steps, "%s%s%s", count++ == 0 ? "" : ", ", metric_step(metric),
                               growth == GROWTH_QUADRATIC ? " (quadratic)" : "");
        }
    }
    if (count == 0) {
        text_buffer_append(text, "No counted step grows. ");
    } else {
        text_buffer_format(text, "The %s %s. ",
                           count == 1 ? "step that still grows is" : "steps that still grow are",
                           steps.data);
    }
}

/* The fastest of the other curves at that size, or NULL. */
static const Curve *find_rival(const Sweep *sweep, const Curve *curve, int size)
{
    const Curve *rival = NULL;
    list_for_each (const Curve, other, &sweep->curves) {
        if (other != curve && time_at(other, size) != NULL &&
            (rival == NULL || time_at(other, size)->value < time_at(rival, size)->value)) {
            rival = other;
        }
    }
    return rival;
}

/* Against the fastest of the others, and against its base, which shows what its own idea gives. */
static void describe_rank(TextBuffer *text, const Sweep *sweep, const Curve *curve, int size)
{
    const Curve *rival = find_rival(sweep, curve, size);
    if (rival == NULL) {
        return;
    }
    const Estimate *own = time_at(curve, size);
    text_buffer_format(text, "At %.0f it is ", sweep->sizes[size]);
    list_for_each (const Curve, base, &sweep->curves) {
        if (base->variant == curve->variant->base && base != rival && time_at(base, size) != NULL) {
            text_buffer_format(text, "%s its base, %s, and ",
                               compare_times(text->arena, own, time_at(base, size)),
                               base->variant->name);
        }
    }
    const Estimate *other = time_at(rival, size);
    const char *remark = is_slower(other, own) ? ", the next best" : " (inside the noise)";
    text_buffer_format(text, "%s %s%s. ", compare_times(text->arena, own, other),
                       rival->variant->name, is_slower(own, other) ? "" : remark);
}

/* An idea's price: a variant that it beats at the last size, but that beats it at a smaller one. */
static void describe_price(TextBuffer *text, const Sweep *sweep, const Curve *curve, int last)
{
    for (int size = 0; size < last; size++) {
        list_for_each (const Curve, other, &sweep->curves) {
            if (is_slower(time_at(curve, size), time_at(other, size)) &&
                is_slower(time_at(other, last), time_at(curve, last))) {
                text_buffer_format(
                    text, "It loses at %.0f, where it is %s %s. ", sweep->sizes[size],
                    compare_times(text->arena, time_at(curve, size), time_at(other, size)),
                    other->variant->name);
                return;
            }
        }
    }
}

const char *findings_describe(Arena *arena, const Sweep *sweep, const Curve *curve)
{
    TextBuffer text = text_buffer(arena);
    int first;
    int last;
    bool has_range = curve_find_range(sweep, curve, METRIC_TIME, &first, &last);
    if (last < 0) {
        return "It was not measured.";
    }
    bool has_interval = time_at(curve, last)->low < time_at(curve, last)->high;
    if (!has_interval) {
        text_buffer_append(&text, "One round cannot tell a difference in time from noise. ");
    } else if (has_range) {
        describe_time(&text, sweep, curve, first, last);
    }
    if (has_range && curve_estimate(curve, last, FIRST_COUNTER_METRIC) != NULL) {
        describe_growing_steps(&text, sweep, curve);
    }
    if (has_interval) {
        describe_rank(&text, sweep, curve, last);
        describe_price(&text, sweep, curve, last);
    }
    return text.length == 0 ? "One size cannot show growth."
                            : arena_copy_substring(arena, text.data, text.length - 1);
}
