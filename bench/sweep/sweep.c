#include "bench/sweep/sweep.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

Sample sample_create(void)
{
    Sample sample = {0};
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        sample.metrics[metric] = NAN;
    }
    return sample;
}

/* Fills `values` with the metric in each round, and returns it. */
static const double *gather(const Point *point, int metric, double *values)
{
    for (int round = 0; round < point->sweep->rounds.count; round++) {
        values[round] = point->failure == NULL ? point->samples[round].metrics[metric] : NAN;
    }
    return values;
}

Estimate point_ratio(const Point *one, const Point *other)
{
    double times[2][MOST_ROUNDS];
    return statistics_ratio(&one->sweep->rounds, gather(one, METRIC_TIME, times[0]),
                            gather(other, METRIC_TIME, times[1]));
}

static void set_estimate(Point *point, int metric, Estimate estimate)
{
    point->has[metric] = !isnan(estimate.value);
    point->metrics[metric] = estimate;
}

static void summarize_point(Point *point)
{
    const Rounds *rounds = &point->sweep->rounds;
    double operations[MOST_ROUNDS];
    for (int round = 0; round < rounds->count; round++) {
        operations[round] = (double)point->samples[round].operations;
    }
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        double values[MOST_ROUNDS];
        gather(point, metric, values);
        set_estimate(point, metric,
                     metric_is_count(metric) ? statistics_mean(rounds, values, operations)
                                             : statistics_median(rounds, values));
    }
}

void curve_summarize(const Sweep *sweep, const Curve *curve, const Curve *above)
{
    const Point *first = NULL;
    for (int size = 0; size < sweep->size_count; size++) {
        Point *point = &curve->points[size];
        summarize_point(point);
        if (!point->has[METRIC_TIME]) {
            continue;
        }
        if (above != NULL && above->points[size].metrics[METRIC_TIME].value > 0) {
            set_estimate(point, METRIC_RATIO_TO_ABOVE, point_ratio(point, &above->points[size]));
        }
        if (first == NULL) {
            first = point;
        } else if (first->metrics[METRIC_TIME].value > 0) {
            set_estimate(point, METRIC_TIME_RATIO, point_ratio(point, first));
        }
    }
}

const Estimate *curve_estimate(const Curve *curve, int size, int metric)
{
    const Point *point = &curve->points[size];
    return point->has[metric] ? &point->metrics[metric] : NULL;
}

CurveSpan curve_span(const Sweep *sweep, const Curve *curve, int metric)
{
    CurveSpan span = {.first = -1, .last = -1, .per_added = NAN};
    for (int size = 0; size < sweep->size_count; size++) {
        if (curve_estimate(curve, size, metric) != NULL) {
            span.first = span.first < 0 ? size : span.first;
            span.last = size;
        }
    }
    span.is_known = span.first < span.last;
    if (span.is_known) {
        span.before = curve_estimate(curve, span.first, metric)->value;
        span.after = curve_estimate(curve, span.last, metric)->value;
        span.per_added =
            (span.after - span.before) / (sweep->sizes[span.last] - sweep->sizes[span.first]);
    }
    return span;
}

Growth curve_fit_counter(const Sweep *sweep, const Curve *curve, int metric)
{
    if (!metric_is_count(metric)) {
        return GROWTH_CONSTANT;
    }
    Arena *arena = arena_create(NULL);
    double *sizes = ARENA_NEW_ARRAY(arena, double, sweep->size_count);
    double *values = ARENA_NEW_ARRAY(arena, double, sweep->size_count);
    int count = 0;
    for (int size = 0; size < sweep->size_count; size++) {
        const Estimate *estimate = curve_estimate(curve, size, metric);
        if (estimate != NULL) {
            sizes[count] = sweep->sizes[size];
            values[count++] = estimate->value;
        }
    }
    Growth growth = statistics_fit_growth(sizes, values, count);
    arena_destroy(arena);
    return growth;
}

const Curve *curve_find_least(const Sweep *sweep, int size, int metric, const Curve *except)
{
    const Curve *found = NULL;
    double least = INFINITY;
    list_for_each (const Curve, curve, &sweep->curves) {
        const Estimate *estimate = curve_estimate(curve, size, metric);
        if (curve != except && estimate != NULL && estimate->value < least) {
            found = curve;
            least = estimate->value;
        }
    }
    return found;
}

bool sweep_has_metric(const Sweep *sweep, int metric, bool needs_nonzero)
{
    list_for_each (const Point, point, &sweep->points) {
        if (point->has[metric] && (point->metrics[metric].value != 0 || !needs_nonzero)) {
            return true;
        }
    }
    return false;
}

const char *point_describe(const Point *point)
{
    return arena_format(point->arena, "%s at %.0f", point->curve->variant->name,
                        point->sweep->sizes[point->size]);
}

static bool are_same_definitions(const List *left, const List *right)
{
    for (int i = 0; i < left->count && left->count == right->count; i++) {
        const Definition *first = left->items[i];
        const Definition *second = right->items[i];
        if (strcmp(first->name, second->name) != 0 || strcmp(first->value, second->value) != 0) {
            return false;
        }
    }
    return left->count == right->count;
}

/* A background script may keep count of what it has changed, so it must be the only one. */
bool point_can_share_database(const Point *left, const Point *right)
{
    const Experiment *experiment = left->sweep->experiment;
    return !experiment->runs_on_setup_connection && experiment->background == NULL &&
           left->size == right->size && left->curve->peer == right->curve->peer &&
           are_same_definitions(&left->engine_settings, &right->engine_settings) &&
           are_same_definitions(&left->variables, &right->variables);
}

List point_client_variables(const Point *point, Arena *arena, int client_number)
{
    const char *seed = arena_format(arena, "%" PRIu64, point->sweep->options->seed);
    List variables = {0};
    definition_add(arena, &variables, "client_id", arena_format(arena, "%d", client_number));
    definition_add(arena, &variables, "default_seed", seed);
    definition_add(arena, &variables, "random_seed", seed);
    definition_add(arena, &variables, "scale", "1");
    list_append_all(arena, &variables, &point->variables);
    return variables;
}
