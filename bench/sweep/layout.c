#include "bench/sweep/layout.h"

#include "bench/base/tool.h"
#include "bench/database/database.h"
#include "bench/sweep/instructions.h"
#include "bench/sweep/lineup.h"
#include "engine/base/sqlstate.h"
#include "engine/base/text_buffer.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char STRATEGY_PREFIX[] = "execlab.";

/* In seconds. On a fresh database, one pass is often a whole script of thousands of statements. */
static const double REPEATED_PASS_LIMIT = 10;
static const double FRESH_PASS_LIMIT = 600;
static const double CALLGRIND_SLOWDOWN = 100;

/* A scratch engine says which settings exist, and which of them are the server's. */
typedef struct Layout {
    Arena *arena;
    Sweep *sweep;
    Link *probe;
} Layout;

static int compare_sizes(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static void choose_sizes(Arena *arena, Sweep *sweep)
{
    const List *sizes = &sweep->experiment->sizes;
    if (sweep->options->sizes.count > 0) {
        sizes = &sweep->options->sizes;
    } else if (sweep->options->is_quick && sweep->experiment->quick_sizes.count > 0) {
        sizes = &sweep->experiment->quick_sizes;
    }
    sweep->sizes = ARENA_NEW_ARRAY(arena, double, sizes->count);
    for (int i = 0; i < sizes->count; i++) {
        sweep->sizes[i] = (double)definition_parse_number(sizes->items[i], 0, "--sizes");
    }
    qsort(sweep->sizes, sizes->count, sizeof(double), compare_sizes);
    for (int i = 0; i < sizes->count; i++) {
        if (i == 0 || sweep->sizes[i] != sweep->sizes[i - 1]) {
            sweep->sizes[sweep->size_count++] = sweep->sizes[i];
        }
    }
}

static void place_setting(const Layout *layout, Curve *curve, Point *point,
                          const Definition *setting)
{
    bool is_accepted = database_set(layout->probe, setting);
    bool is_server =
        !is_accepted && strcmp(layout->probe->sqlstate, SQLSTATE_CANT_CHANGE_RUNTIME_PARAM) == 0;
    bool is_strategy = strncasecmp(setting->name, STRATEGY_PREFIX, strlen(STRATEGY_PREFIX)) == 0;

    /*
     * PostgreSQL has no strategies, and a running server's settings are its owner's business. A
     * build is started with all that execlab does not know to be a connection's.
     */
    if (curve->peer != NULL) {
        if (!is_strategy && !is_accepted && curve->peer->programs != NULL) {
            list_append(layout->arena, &point->engine_settings, setting);
        } else if (!is_strategy && !is_server) {
            list_append(layout->arena, &point->connection_settings, setting);
        }
        return;
    }
    if (!is_accepted && !is_server) {
        tool_fail("%s: %s", setting->origin, layout->probe->message);
    }
    list_append(layout->arena, is_server ? &point->engine_settings : &point->connection_settings,
                setting);
}

static bool uses_unsafe_strategy(const Layout *layout)
{
    Result result;
    if (!link_query(layout->probe,
                    "SELECT FROM execlab_strategies WHERE NOT safe AND "
                    "value = current_setting(setting)",
                    layout->arena, &result)) {
        tool_fail("%s", layout->probe->message);
    }
    return result.row_count > 0;
}

static int64_t choose_time_limit(const Sweep *sweep)
{
    double seconds =
        sweep->experiment->mode == MODE_REPEAT ? REPEATED_PASS_LIMIT : FRESH_PASS_LIMIT;
    if (sweep->options->time_limit > 0) {
        seconds = sweep->options->time_limit;
    } else if (sweep->experiment->time_limit > 0) {
        seconds = sweep->experiment->time_limit;
    }
    return (int64_t)(seconds * 1e9 * (instructions_are_under_callgrind() ? CALLGRIND_SLOWDOWN : 1));
}

static const Point *create_point(const Layout *layout, Curve *curve, int size)
{
    Arena *arena = layout->arena;
    const Sweep *sweep = layout->sweep;
    const Experiment *experiment = sweep->experiment;
    Point *point = ARENA_NEW(arena, Point);
    *point = (Point){
        .arena = arena,
        .sweep = sweep,
        .curve = curve,
        .size = size,
        .measurement = &curve->measurements[size],
        .time_limit = choose_time_limit(sweep),
    };
    const Definition *axis =
        definition_create(arena, experiment->axis,
                          arena_format(arena, "%.0f%s", sweep->sizes[size], experiment->unit),
                          study_origin(experiment, "axis"));

    list_append_all(arena, &point->variables, &experiment->variables);
    if (sweep->options->is_quick) {
        list_append_all(arena, &point->variables, &experiment->quick_variables);
    }
    list_append_all(arena, &point->variables, &curve->variant->variables);
    list_append_all(arena, &point->variables, &sweep->options->variables);

    link_query(layout->probe, "RESET ALL", NULL, NULL);
    if (curve->variant->engine_preset != NULL) {
        list_append(arena, &point->engine_settings, curve->settings.items[0]);
    }
    list_for_each (const Definition, setting, &curve->settings) {
        place_setting(layout, curve, point, setting);
    }
    if (experiment->axis_is_setting) {
        place_setting(layout, curve, point, axis);
    } else {
        list_append(arena, &point->variables, axis);
    }
    curve->is_marked_unsafe = curve->peer == NULL && uses_unsafe_strategy(layout);
    return point;
}

static void check_shown_counters(Arena *arena, const Experiment *experiment)
{
    TextBuffer names = text_buffer(arena);
    for (int metric = FIRST_COUNTER_METRIC; metric < metric_count(); metric++) {
        text_buffer_format(&names, "%s%s", names.length == 0 ? "" : ", ", metric_name(metric));
    }
    list_for_each (const Definition, shown, &experiment->shown) {
        int metric = metric_find(shown->name);
        if (metric < FIRST_COUNTER_METRIC && metric != METRIC_PG_INSTRUCTIONS) {
            tool_fail("%s: there is no counter \"%s\"; the counters are %s", shown->origin,
                      shown->name, names.data);
        }
    }
}

List layout_points(Arena *arena, Sweep *sweep)
{
    check_shown_counters(arena, sweep->experiment);
    Database *scratch = database_open_execlab(arena, &(List){0}, false);
    Layout layout = {arena, sweep, database_connect(scratch)};
    choose_sizes(arena, sweep);

    List points = {0};
    sweep->curves = lineup_choose(arena, sweep, layout.probe);
    list_for_each (Curve, curve, &sweep->curves) {
        for (int size = 0; size < sweep->size_count; size++) {
            list_append(arena, &points, create_point(&layout, curve, size));
        }
    }
    arena_destroy(scratch->arena);
    return points;
}
