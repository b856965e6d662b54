#include "bench/sweep/layout.h"

#include "bench/base/program.h"
#include "bench/database/database.h"
#include "engine/base/sqlstate.h"
#include "engine/base/text_buffer.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char PRESET_SETTING[] = "execlab.preset";
static const char STRATEGY_PREFIX[] = "execlab.";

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

static const Variant *create_variant(Arena *arena, const char *name, Server server)
{
    Variant variant = {.name = name, .server = server};
    return arena_copy(arena, &variant, sizeof(variant));
}

static const Variant *find_variant(const Layout *layout, const Definition *named)
{
    const Study *study = layout->sweep->study;
    const Variant *variant = study_find_variant(study, named->name);
    if (variant != NULL) {
        return variant;
    }
    if (strcmp(named->name, "postgres") == 0) {
        return create_variant(layout->arena, named->name, SERVER_POSTGRES);
    }
    if (database_set(layout->probe, &(Definition){PRESET_SETTING, named->name, named->origin})) {
        Variant preset = {.name = named->name, .engine_preset = named->name};
        return arena_copy(layout->arena, &preset, sizeof(preset));
    }

    TextBuffer names = text_buffer(layout->arena);
    list_for_each (const Variant, known, &study->variants) {
        text_buffer_format(&names, "%s, ", known->name);
    }
    program_fail("%s: there is no variant \"%s\"; name one of %sor a preset (%s)", named->origin,
                 named->name, names.data, strstr(layout->probe->message, "Available"));
}

/* A variant is named twice to see the noise, and its rows must then be told apart. */
static const Variant *number_if_repeated(Arena *arena, const List *names, int place,
                                         const Variant *variant)
{
    int count = 0;
    for (int i = 0; i <= place; i++) {
        count += strcmp(((const Definition *)names->items[i])->name, variant->name) == 0;
    }
    if (count == 1) {
        return variant;
    }
    Variant *copy = arena_copy(arena, variant, sizeof(Variant));
    copy->name = arena_format(arena, "%s#%d", variant->name, count);
    return copy;
}

static List choose_variants(const Layout *layout)
{
    const Sweep *sweep = layout->sweep;
    bool is_named = sweep->options->variants.count > 0;
    List variants = {0};
    const List *names = is_named ? &sweep->options->variants : &sweep->experiment->variants;
    for (int i = 0; i < names->count; i++) {
        const Variant *variant = find_variant(layout, names->items[i]);
        list_append(layout->arena, &variants, number_if_repeated(layout->arena, names, i, variant));
    }
    if (variants.count == 0) {
        list_append_all(layout->arena, &variants, &sweep->study->variants);
    }
    if (variants.count == 0) {
        list_append(layout->arena, &variants,
                    create_variant(layout->arena, "best", SERVER_EXECLAB));
    }

    List chosen = {0};
    bool has_postgres = false;
    list_for_each (const Variant, variant, &variants) {
        has_postgres |= variant->server == SERVER_POSTGRES;
        if (variant->server == SERVER_EXECLAB || sweep->options->postgres != NULL) {
            list_append(layout->arena, &chosen, variant);
        } else if (is_named) {
            program_fail("variant \"%s\" needs --postgres CONNINFO", variant->name);
        }
    }
    if (sweep->options->postgres != NULL && !has_postgres) {
        list_append(layout->arena, &chosen,
                    find_variant(layout, &(Definition){.name = "postgres"}));
    }
    return chosen;
}

static void place_setting(const Layout *layout, Curve *curve, Point *point,
                          const Definition *setting)
{
    bool is_accepted = database_set(layout->probe, setting);
    bool is_server =
        !is_accepted && strcmp(layout->probe->sqlstate, SQLSTATE_CANT_CHANGE_RUNTIME_PARAM) == 0;
    bool is_strategy = strncasecmp(setting->name, STRATEGY_PREFIX, strlen(STRATEGY_PREFIX)) == 0;

    /* PostgreSQL has no strategies, and its server settings are its owner's business. */
    if (curve->variant->server == SERVER_POSTGRES) {
        if (!is_strategy && !is_server) {
            list_append(layout->arena, &point->connection_settings, setting);
        }
        return;
    }
    if (!is_accepted && !is_server) {
        program_fail("%s: %s", setting->origin, layout->probe->message);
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
        program_fail("%s", layout->probe->message);
    }
    return result.row_count > 0;
}

static const Point *create_point(const Layout *layout, Curve *curve, int size)
{
    Arena *arena = layout->arena;
    const Sweep *sweep = layout->sweep;
    const Experiment *experiment = sweep->experiment;
    Point *point = ARENA_NEW(arena, Point);
    *point = (Point){.sweep = sweep, .curve = curve, .size = size};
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
    curve->is_marked_unsafe =
        curve->variant->server == SERVER_EXECLAB && uses_unsafe_strategy(layout);
    return point;
}

/* Later definitions win: the study's, then the variant's, then the command line's. */
static Curve *create_curve(Arena *arena, const Sweep *sweep, const Variant *variant)
{
    Curve *curve = ARENA_NEW(arena, Curve);
    curve->variant = variant;
    curve->measurements = ARENA_NEW_ARRAY(arena, Measurement, sweep->size_count);
    if (variant->engine_preset != NULL) {
        list_append(
            arena, &curve->settings,
            definition_create(arena, PRESET_SETTING, variant->engine_preset, variant->name));
    }
    list_append_all(arena, &curve->settings, &sweep->experiment->settings);
    list_append_all(arena, &curve->settings, &variant->settings);
    list_append_all(arena, &curve->settings, &sweep->options->settings);
    return curve;
}

static void check_shown_counters(Arena *arena, const Experiment *experiment)
{
    TextBuffer names = text_buffer(arena);
    for (int metric = FIRST_COUNTER_METRIC; metric < metric_count(); metric++) {
        text_buffer_format(&names, "%s%s", names.length == 0 ? "" : ", ", metric_name(metric));
    }
    list_for_each (const Definition, shown, &experiment->shown) {
        if (metric_find(shown->name) < FIRST_COUNTER_METRIC) {
            program_fail("%s: there is no counter \"%s\"; the counters are %s", shown->origin,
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
    List variants = choose_variants(&layout);
    list_for_each (const Variant, variant, &variants) {
        Curve *curve = create_curve(arena, sweep, variant);
        list_append(arena, &sweep->curves, curve);
        for (int size = 0; size < sweep->size_count; size++) {
            list_append(arena, &points, create_point(&layout, curve, size));
        }
    }
    arena_destroy(scratch->arena);
    return points;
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

bool layout_can_share_database(const Point *left, const Point *right)
{
    return !left->sweep->experiment->runs_on_setup_connection && left->size == right->size &&
           left->curve->variant->server == right->curve->variant->server &&
           are_same_definitions(&left->engine_settings, &right->engine_settings) &&
           are_same_definitions(&left->variables, &right->variables);
}

const char *layout_describe(Arena *arena, const Point *point)
{
    return arena_format(arena, "%s at %.0f", point->curve->variant->name,
                        point->sweep->sizes[point->size]);
}
