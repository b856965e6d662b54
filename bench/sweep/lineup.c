/*
 * lineup.c: a name is looked for among the servers of the command line, then in the study, then
 * among the presets. A row must be what its name says, so a study's variant that is named after a
 * preset starts from that preset.
 */
#include "bench/sweep/lineup.h"

#include "bench/base/tool.h"
#include "bench/database/database.h"
#include "bench/sweep/instructions.h"
#include "engine/base/text_buffer.h"

#include <string.h>
#include <strings.h>

static const char PRESET_SETTING[] = "execlab.preset";

typedef struct Lineup {
    Arena *arena;
    const Sweep *sweep;
    Link *probe;
    List names; /* Definition: those added so far. */
    List curves;
} Lineup;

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

static bool is_preset(const Lineup *lineup, const char *name)
{
    return database_set(lineup->probe, &(Definition){PRESET_SETTING, name, NULL});
}

static void warn(const char *name, const char *what)
{
    if (!instructions_are_under_callgrind()) {
        tool_warn("the variant %s %s", name, what);
    }
}

static Variant find_variant(const Lineup *lineup, const Definition *named)
{
    const Study *study = lineup->sweep->study;
    const char *name = named->name;
    const Variant *known = study_find_variant(study, name);
    if (find_peer(lineup->sweep, name) != NULL &&
        (known == NULL || known->server != SERVER_POSTGRES)) {
        if (known != NULL || is_preset(lineup, name)) {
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
    if (is_preset(lineup, name)) {
        return (Variant){.name = name};
    }

    TextBuffer names = text_buffer(lineup->arena);
    list_for_each (const Variant, variant, &study->variants) {
        text_buffer_format(&names, "%s, ", variant->name);
    }
    tool_fail("%s: there is no variant \"%s\"; name one of %sor a preset (%s)", named->origin, name,
              names.data, strstr(lineup->probe->message, "Available"));
}

static void start_from_preset(const Lineup *lineup, Variant *variant)
{
    const Variant *root = variant;
    while (root->base != NULL) {
        root = root->base;
    }
    if (definition_find(&root->settings, PRESET_SETTING) == NULL && is_preset(lineup, root->name)) {
        variant->engine_preset = root->name;
    }
}

static void warn_of_misleading_name(const Lineup *lineup, const Curve *curve)
{
    const Variant *variant = curve->variant;
    const char *preset = definition_find(&curve->settings, PRESET_SETTING);
    if (is_preset(lineup, variant->name)) {
        preset = preset != NULL ? preset : "best";
        if (strcasecmp(preset, variant->name) != 0) {
            warn(variant->name, arena_format(lineup->arena, "runs under the preset %s", preset));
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
static const char *number_if_repeated(Lineup *lineup, const Definition *named)
{
    list_append(lineup->arena, &lineup->names, named);
    int count = 0;
    list_for_each (const Definition, earlier, &lineup->names) {
        count += strcmp(earlier->name, named->name) == 0;
    }
    return count == 1 ? named->name : arena_format(lineup->arena, "%s#%d", named->name, count);
}

static void add_curve(Lineup *lineup, const Definition *named)
{
    Arena *arena = lineup->arena;
    const Sweep *sweep = lineup->sweep;
    Variant *variant = ARENA_NEW(arena, Variant);
    *variant = find_variant(lineup, named);
    Curve *curve = ARENA_NEW(arena, Curve);
    curve->variant = variant;
    curve->measurements = ARENA_NEW_ARRAY(arena, Measurement, sweep->size_count);
    if (variant->server == SERVER_EXECLAB) {
        start_from_preset(lineup, variant);
    } else if ((curve->peer = find_server_of(sweep, variant)) == NULL) {
        if (sweep->options->variants.count > 0) {
            tool_fail("variant \"%s\" needs --postgres CONNINFO", variant->name);
        }
        return;
    }
    curve->settings = gather_settings(arena, sweep, variant);
    if (curve->peer == NULL) {
        warn_of_misleading_name(lineup, curve);
        warn_of_undone_strategies(&variant->settings,
                                  variant->base != NULL ? variant->base->settings.count : 0);
    }
    variant->name = number_if_repeated(lineup, named);

    /* Only a server that this program starts can be put under callgrind. */
    if (!instructions_are_under_callgrind() || curve->peer == NULL ||
        curve->peer->programs != NULL) {
        list_append(arena, &lineup->curves, curve);
    }
}

static void add_curve_named(Lineup *lineup, const char *name)
{
    add_curve(lineup, definition_create(lineup->arena, name, NULL, name));
}

static bool is_in_lineup(const Lineup *lineup, const Peer *peer)
{
    list_for_each (const Curve, curve, &lineup->curves) {
        if (curve->peer == peer) {
            return true;
        }
    }
    return false;
}

List lineup_choose(Arena *arena, const Sweep *sweep, Link *probe)
{
    Lineup lineup = {.arena = arena, .sweep = sweep, .probe = probe};
    warn_of_undone_strategies(&sweep->experiment->settings, 0);
    warn_of_undone_strategies(&sweep->options->settings, 0);
    const List *names = sweep->options->variants.count > 0 ? &sweep->options->variants
                                                           : &sweep->experiment->variants;
    if (names->count > 0) {
        list_for_each (const Definition, named, names) {
            add_curve(&lineup, named);
        }
    } else if (sweep->study->variants.count > 0) {
        list_for_each (const Variant, variant, &sweep->study->variants) {
            add_curve_named(&lineup, variant->name);
        }
    } else {
        add_curve_named(&lineup, "best");
    }

    list_for_each (const Peer, peer, &sweep->options->peers) {
        if (!is_in_lineup(&lineup, peer)) {
            add_curve_named(&lineup, peer->name != NULL ? peer->name : "postgres");
        }
    }
    if (lineup.names.count == 0) {
        tool_fail("every variant of %s needs --postgres CONNINFO", sweep->experiment->name);
    }
    return lineup.curves;
}
