/*
 * layout.c: a variant's name is looked for among the servers of the command line, then in the
 * study, then among the presets. A row must be what its name says, so a study's variant that is
 * named after a preset starts from that preset.
 */
#include "bench/base/io.h"
#include "bench/base/tool.h"
#include "bench/database/database.h"
#include "bench/sweep/instructions.h"
#include "bench/sweep/sweep.h"
#include "engine/base/settings_table.h"
#include "engine/base/sqlstate.h"
#include "engine/base/text_buffer.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const char PRESET_SETTING[] = "execlab.preset";
static const char STRATEGY_PREFIX[] = "execlab.";

/* In seconds. On a fresh database, one pass is often a whole script of thousands of statements. */
static const double REPEATED_PASS_LIMIT = 10;
static const double FRESH_PASS_LIMIT = 600;
static const double CALLGRIND_SLOWDOWN = 100;

typedef struct Layout {
    Arena *arena;
    Sweep *sweep;
    Link *probe; /* A scratch engine knows the presets, and which settings are the server's. */
    List names;  /* Of the variants that have been added so far. */
} Layout;

/* The peer of that name. NULL names that of --postgres. */
static Peer *find_peer(const Sweep *sweep, const char *name)
{
    list_for_each (Peer, peer, &sweep->options->peers) {
        if (peer->name == NULL ? name == NULL : name != NULL && strcmp(peer->name, name) == 0) {
            return peer;
        }
    }
    return NULL;
}

static Peer *find_server_of(const Sweep *sweep, const Variant *variant)
{
    for (; variant != NULL; variant = variant->base) {
        Peer *peer = find_peer(sweep, variant->name);
        if (peer != NULL) {
            return peer;
        }
    }
    return find_peer(sweep, NULL);
}

static bool is_preset(const Layout *layout, const char *name)
{
    return database_set(layout->probe, &(Definition){PRESET_SETTING, name, NULL});
}

static void warn(const char *name, const char *what)
{
    if (!instructions_are_under_callgrind()) {
        tool_warn("the variant %s %s", name, what);
    }
}

static Variant find_variant(const Layout *layout, const char *name, const char *origin)
{
    const Study *study = layout->sweep->study;
    const Variant *known = study_find_variant(study, name);
    if (find_peer(layout->sweep, name) != NULL &&
        (known == NULL || known->server != SERVER_POSTGRES)) {
        if (known != NULL || is_preset(layout, name)) {
            warn(name, "is now the PostgreSQL of that name, in place of execlab's own");
        }
        return (Variant){.name = name, .server = SERVER_POSTGRES};
    }
    if (known != NULL) {
        return *known;
    }
    if (strcmp(name, "postgres") == 0) {
        return (Variant){.name = name, .server = SERVER_POSTGRES};
    }
    if (is_preset(layout, name)) {
        return (Variant){.name = name};
    }

    TextBuffer names = text_buffer(layout->arena);
    list_for_each (const Variant, variant, &study->variants) {
        text_buffer_format(&names, "%s, ", variant->name);
    }
    tool_fail("%s: there is no variant \"%s\"; name one of %sor a preset (%s)", origin, name,
              names.data, strstr(layout->probe->message, "Available"));
}

/* The preset that the variant, or the first of its bases, is named after and does not set. */
static const char *find_engine_preset(const Layout *layout, const Variant *root)
{
    while (root->base != NULL) {
        root = root->base;
    }
    bool sets_one = definition_find(&root->settings, PRESET_SETTING) != NULL;
    return !sets_one && is_preset(layout, root->name) ? root->name : NULL;
}

static void warn_of_misleading_name(const Layout *layout, const Curve *curve)
{
    const Variant *variant = curve->variant;
    const char *preset = definition_find(&curve->settings, PRESET_SETTING);
    if (is_preset(layout, variant->name)) {
        preset = preset != NULL ? preset : "best";
        if (strcasecmp(preset, variant->name) != 0) {
            warn(variant->name, arena_format(layout->arena, "runs under the preset %s", preset));
        }
    } else if (variant->settings.count + variant->variables.count == 0 && variant->base == NULL) {
        warn(variant->name, "sets nothing, so it measures the defaults");
    }
}

/* Only within one level: to replace what a base or an earlier level has set is a preset's job. */
static void warn_of_undone_strategies(const List *settings, int inherited_count)
{
    if (!instructions_are_under_callgrind()) {
        database_warn_of_undone_strategies(settings, inherited_count, false);
    }
}

/* Later definitions win: the study's, then the variant's, then the command line's. */
static List gather_settings(Arena *arena, const Sweep *sweep, const Variant *variant)
{
    List settings = {0};
    if (variant->engine_preset != NULL) {
        list_append(
            arena, &settings,
            definition_create(arena, PRESET_SETTING, variant->engine_preset, variant->name));
    }
    list_append_all(arena, &settings, &sweep->experiment->settings);
    list_append_all(arena, &settings, &variant->settings);
    list_append_all(arena, &settings, &sweep->options->settings);
    return settings;
}

/* A variant is named twice to see the noise, and its rows must then be told apart. */
static const char *number_if_repeated(Layout *layout, const char *name)
{
    list_append(layout->arena, &layout->names, name);
    int count = 0;
    list_for_each (const char, earlier, &layout->names) {
        count += strcmp(earlier, name) == 0;
    }
    return count == 1 ? name : arena_format(layout->arena, "%s#%d", name, count);
}

/* `origin` is where the name was written, or NULL for one that is known to exist. */
static void add_curve(Layout *layout, const char *name, const char *origin)
{
    Arena *arena = layout->arena;
    const Sweep *sweep = layout->sweep;
    Variant *variant = ARENA_NEW(arena, Variant);
    *variant = find_variant(layout, name, origin);
    Curve *curve = ARENA_NEW(arena, Curve);
    curve->variant = variant;
    curve->points = ARENA_NEW_ARRAY(arena, Point, sweep->size_count);
    if (variant->server == SERVER_EXECLAB) {
        variant->engine_preset = find_engine_preset(layout, variant);
    } else if ((curve->peer = find_server_of(sweep, variant)) == NULL) {
        if (sweep->options->variants.count > 0) {
            tool_fail("variant \"%s\" needs --postgres CONNINFO", variant->name);
        }
        return;
    }
    curve->settings = gather_settings(arena, sweep, variant);
    if (curve->peer == NULL) {
        warn_of_misleading_name(layout, curve);
        warn_of_undone_strategies(&variant->settings,
                                  variant->base != NULL ? variant->base->settings.count : 0);
    }
    variant->name = number_if_repeated(layout, name);

    /* Only a server that this program starts can be put under callgrind. */
    if (!instructions_are_under_callgrind() || curve->peer == NULL ||
        curve->peer->programs != NULL) {
        list_append(arena, &layout->sweep->curves, curve);
    }
}

static bool has_curve_on(const Layout *layout, const Peer *peer)
{
    list_for_each (const Curve, curve, &layout->sweep->curves) {
        if (curve->peer == peer) {
            return true;
        }
    }
    return false;
}

static void choose_curves(Layout *layout)
{
    const Sweep *sweep = layout->sweep;
    warn_of_undone_strategies(&sweep->experiment->settings, 0);
    warn_of_undone_strategies(&sweep->options->settings, 0);
    const List *names = sweep->options->variants.count > 0 ? &sweep->options->variants
                                                           : &sweep->experiment->variants;
    if (names->count > 0) {
        list_for_each (const Definition, named, names) {
            add_curve(layout, named->name, named->origin);
        }
    } else if (sweep->study->variants.count > 0) {
        list_for_each (const Variant, variant, &sweep->study->variants) {
            add_curve(layout, variant->name, NULL);
        }
    } else {
        add_curve(layout, "best", NULL);
    }

    list_for_each (const Peer, peer, &sweep->options->peers) {
        if (!has_curve_on(layout, peer)) {
            add_curve(layout, peer->name != NULL ? peer->name : "postgres", NULL);
        }
    }
    if (layout->names.count == 0) {
        tool_fail("every variant of %s needs --postgres CONNINFO", sweep->experiment->name);
    }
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
        const Definition *size = sizes->items[i];
        sweep->sizes[i] = (double)definition_parse_number(size->name, 0, size->origin);
    }
    statistics_sort(sweep->sizes, sizes->count);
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
    Point *point = &curve->points[size];
    *point = (Point){
        .arena = arena,
        .sweep = sweep,
        .curve = curve,
        .size = size,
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

/* The value that a strategy has in an engine that is started with these settings. */
static const char *find_value_at_start(const Setting *strategy, const List *settings)
{
    const Setting *presets = setting_find(PRESET_SETTING);
    const char *value = setting_default(strategy);
    list_for_each (const Definition, definition, settings) {
        const Setting *setting = setting_find(definition->name);
        value = setting == strategy ? definition->value : value;
        for (int preset = 0; setting == presets && preset < PRESET_COUNT; preset++) {
            if (strcasecmp(presets->choices[preset].name, definition->value) == 0) {
                value = setting_value_in_preset(strategy, preset);
            }
        }
    }
    return value;
}

/*
 * A sweep sets a preset on a connection, which leaves the server's strategies alone. The race
 * explorer starts an engine with the curve's settings, where a preset replaces those too. So the
 * list must end with the values that were timed, or the verdict would be on another design.
 */
static void restate_server_strategies(Arena *arena, Curve *curve)
{
    for (int i = 0; setting_at(i) != NULL && curve->peer == NULL; i++) {
        const Setting *setting = setting_at(i);
        if (setting->is_server && setting->study != NULL) {
            const char *timed = find_value_at_start(setting, &curve->points[0].engine_settings);
            if (strcmp(timed, find_value_at_start(setting, &curve->settings)) != 0) {
                definition_add(arena, &curve->settings, setting->name, timed);
            }
        }
    }
}

static void check_shown_counters(Arena *arena, const Experiment *experiment)
{
    TextBuffer names = text_buffer(arena);
    for (int metric = FIRST_COUNTER_METRIC; metric < METRIC_COUNT; metric++) {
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

static const char *gather_scripts(Arena *arena, const Experiment *experiment)
{
    TextBuffer text = text_buffer(arena);
    const char *paths[] = {experiment->setup, experiment->run, experiment->control,
                           experiment->background};
    for (int i = 0; i < ARRAY_LENGTH(paths); i++) {
        if (paths[i] != NULL) {
            text_buffer_append(&text, io_read_text(arena, paths[i]));
        }
    }
    text_buffer_format(&text, ":%s %s", experiment->operations,
                       experiment->check != NULL ? experiment->check : "");
    return text.data;
}

/* Looks for :name, :'name', :"name" and :{?name}. An included script may read anything. */
static bool may_read(const char *scripts, const char *name)
{
    size_t length = strlen(name);
    for (const char *colon = strchr(scripts, ':'); colon != NULL; colon = strchr(colon + 1, ':')) {
        const char *word = colon + 1 + strspn(colon + 1, "'\"{?");
        if (strncmp(word, name, length) == 0 && !isalnum((unsigned char)word[length]) &&
            word[length] != '_') {
            return true;
        }
    }
    return strstr(scripts, "\\i ") != NULL || strstr(scripts, "\\ir ") != NULL ||
           strstr(scripts, "\\include") != NULL;
}

/* An axis or a variable that no script reads gives a curve that would pass for flat. */
static void warn_of_what_has_no_effect(Arena *arena, const Sweep *sweep)
{
    const Experiment *experiment = sweep->experiment;
    const char *scripts = gather_scripts(arena, experiment);
    bool needs_axis =
        !experiment->axis_is_setting && experiment->mode != MODE_ROUNDS && sweep->size_count > 1;
    if (needs_axis && !may_read(scripts, experiment->axis)) {
        tool_warn("%s: no script of %s reads :%s, so every size is the same",
                  study_origin(experiment, "axis"), experiment->name, experiment->axis);
    }
    const List *given =
        experiment->axis_is_setting ? &sweep->options->settings : &sweep->options->variables;
    if (definition_find(given, experiment->axis) != NULL) {
        tool_warn("%s is the axis of %s, so only --sizes changes it there", experiment->axis,
                  experiment->name);
    }
    List variables = {0};
    list_append_all(arena, &variables, &sweep->options->variables);
    list_for_each (const Curve, curve, &sweep->curves) {
        list_append_all(arena, &variables, &curve->variant->variables);
    }
    list_for_each (const Definition, variable, &variables) {
        if (!may_read(scripts, variable->name)) {
            tool_warn("%s: no script of %s reads :%s", variable->origin, experiment->name,
                      variable->name);
        }
    }
}

Sweep *layout_sweep(Arena *arena, const Study *study, const Experiment *experiment,
                    const SweepOptions *options)
{
    Sweep *sweep = ARENA_NEW(arena, Sweep);
    *sweep = (Sweep){
        .study = study,
        .experiment = experiment,
        .options = options,
        .clients = options->clients > 0 ? options->clients : experiment->clients,
        .is_served = options->peers.count > 0 && !instructions_are_under_callgrind(),
    };
    check_shown_counters(arena, experiment);
    Database *scratch = database_open_execlab(arena, &(List){0}, false);
    Layout layout = {arena, sweep, .probe = database_connect(scratch)};
    choose_sizes(arena, sweep);
    choose_curves(&layout);
    list_for_each (Curve, curve, &sweep->curves) {
        for (int size = 0; size < sweep->size_count; size++) {
            list_append(arena, &sweep->points, create_point(&layout, curve, size));
        }
        restate_server_strategies(arena, curve);
    }
    arena_destroy(scratch->arena);
    if (!instructions_are_under_callgrind()) {
        warn_of_what_has_no_effect(arena, sweep);
    }
    return sweep;
}
