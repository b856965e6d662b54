/* Only the explorer gives a verdict. A strategy's unsafe mark is a claim, and plays no part. */
#include "bench/races/study_verdicts.h"

#include "bench/base/io.h"
#include "bench/base/tool.h"
#include "bench/races/capture.h"
#include "bench/races/exploration.h"
#include "engine/base/sqlstate.h"
#include "engine/base/text_buffer.h"
#include "frontend/shell_word.h"

#include <string.h>

/* Something to explore under each variant, and what the report says of it. */
typedef struct RaceTarget {
    const Sweep *sweep;     /* NULL for the stock scenarios. */
    const Variant *variant; /* The one whose own variables it was made with, or NULL. */
    const char *what;
    const char *path;    /* Of its scenario; NULL for the stock ones, and if there is none. */
    const char *problem; /* Why it cannot be explored, or could not under some variant. */
    bool is_explored;
} RaceTarget;

typedef struct Inquiry {
    Arena *arena;
    const char *folder;
    List targets;
    RaceTarget *stock;
} Inquiry;

/* What the targets have shown under one variant. */
typedef struct Tally {
    List strategies;     /* Definition: those that it has in the experiment at hand. */
    const char *options; /* The same, for a command line. */
    List stock_options;  /* Each of those that the stock scenarios have run with. */
    TextBuffer races;
    int own_count;
    int missed_count;
    int own_schedules;
    int stock_schedules;
    int retries;
} Tally;

static RaceTarget *add_target(Inquiry *inquiry, RaceTarget target)
{
    RaceTarget *added = arena_copy(inquiry->arena, &target, sizeof(target));
    list_append(inquiry->arena, &inquiry->targets, added);
    return added;
}

static const char *quote_statement(Arena *arena, const char *sql)
{
    TextBuffer line = text_buffer(arena);
    char *rest = arena_copy_string(arena, sql);
    while (rest != NULL) {
        const char *word = strsep(&rest, " \t\r\n");
        text_buffer_format(&line, "%s%s", line.length > 0 && *word != '\0' ? " " : "", word);
    }
    return arena_format(arena, "\"%s\"", line.data);
}

static void add_statements(Inquiry *inquiry, const Point *point, const Variant *variant)
{
    Arena *arena = inquiry->arena;
    List statements = capture_statements(arena, point);
    list_for_each (const CapturedStatement, captured, &statements) {
        RaceTarget target = {point->sweep, variant, "the rest of the script",
                             .problem = captured->problem};
        if (captured->sql != NULL) {
            target.what = quote_statement(arena, captured->sql);
        }
        if (captured->scenario != NULL) {
            target.path = arena_format(arena, "%s/statement-%d.races", inquiry->folder,
                                       inquiry->targets.count + 1);
            FILE *file = io_begin(target.path);
            fputs(captured->scenario, file);
            io_finish(file, target.path);
        }
        add_target(inquiry, target);
    }
}

/* A variant's own variables can give it other tables or statements than the rest. */
static void add_targets(Inquiry *inquiry, const Sweep *sweep)
{
    bool has_shared = false;
    list_for_each (const Point, point, &sweep->points) {
        const Variant *variant = point->curve->variant;
        bool is_shared = variant->variables.count == 0;
        if (point->size == 0 && variant->server == SERVER_EXECLAB && !(is_shared && has_shared)) {
            add_statements(inquiry, point, is_shared ? NULL : variant);
            has_shared |= is_shared;
        }
    }
    const char *path = sweep->experiment->races;
    if (path != NULL) {
        add_target(inquiry,
                   (RaceTarget){sweep,
                                .what = arena_format(inquiry->arena, "the scenario %s", path),
                                .path = path});
    }
}

static bool applies(const RaceTarget *target, const Sweep *sweep, const Variant *variant)
{
    if (target->sweep != sweep) {
        return false;
    }
    bool is_named_file = target->path != NULL && target->path == sweep->experiment->races;
    return is_named_file || target->variant == (variant->variables.count > 0 ? variant : NULL);
}

static void add_result(Arena *arena, Tally *tally, RaceTarget *target, const Exploration *found,
                       const char *options)
{
    if (found->trouble != NULL) {
        target->problem = arena_copy_string(arena, found->trouble);
        tally->missed_count++;
        return;
    }
    target->is_explored = true;
    tally->own_count += target->sweep != NULL;
    *(target->sweep != NULL ? &tally->own_schedules : &tally->stock_schedules) +=
        found->schedule_count;
    tally->retries += found->allowed_failures.count;
    if (found->race_count > 0) {
        text_buffer_format(
            &tally->races,
            "RACE FOUND in %s, in %d of %d schedules. To see it: execlab-bench races%s%s%s. ",
            target->what, found->race_count, found->schedule_count, options, tally->options,
            found->allowed_failures.count > 0 ? " --allow 40001" : "");
    }
}

/* A design that fails with 40001 is no race, but the verdict says how often it does. */
static void explore(Arena *arena, Tally *tally, RaceTarget *target)
{
    Arena *scratch = arena_create_child(arena);
    Selection selection = {.settings = tally->strategies};
    list_append(scratch, &selection.allowed, SQLSTATE_SERIALIZATION_FAILURE);
    const char *options = " --quick";
    if (target->sweep == NULL) {
        selection.scenarios = scenario_read_built_in(scratch);
        selection.is_quick = true;
    } else {
        const Scenario *scenario = scenario_read(scratch, target->path);
        list_append(scratch, &selection.scenarios, scenario);
        list_append(scratch, &selection.depths, DEPTH_NAMES[DEPTH_PLAIN]);
        selection.is_quick = target->sweep->options->is_quick && scenario->derives;
        options =
            arena_format(arena, " --scenario %s --depth plain%s", shell_word(arena, target->path),
                         selection.is_quick ? " --quick" : "");
    }
    Exploration found = exploration_run(scratch, &selection);
    add_result(arena, tally, target, &found, options);
    arena_destroy(scratch);
}

static const char *sum_up(Tally *tally)
{
    TextBuffer *text = &tally->races;
    if (text->length == 0 && tally->stock_schedules == 0) {
        return "Not explored: the explorer could not run, for the reason below.";
    }
    if (text->length == 0 && tally->own_count > 0) {
        text_buffer_format(text,
                           "No race in %d schedules of the study's own statements (%d explored, "
                           "%d not), nor in %d of races --quick. ",
                           tally->own_schedules, tally->own_count, tally->missed_count,
                           tally->stock_schedules);
    } else if (text->length == 0) {
        text_buffer_format(text,
                           "None of the study's own statements was explored. "
                           "The %d stock schedules of races --quick pass. ",
                           tally->stock_schedules);
    }
    if (tally->retries > 0) {
        text_buffer_format(text, "%d schedules end in 40001, which a client must retry. ",
                           tally->retries);
    }
    return arena_copy_substring(text->arena, text->data, text->length - 1);
}

static void choose_strategies(Arena *arena, Tally *tally, const Curve *curve)
{
    tally->strategies = (List){0};
    tally->options = "";
    list_for_each (const Definition, setting, &curve->settings) {
        if (strchr(setting->name, '.') != NULL) {
            list_append(arena, &tally->strategies, setting);
            const char *assignment = arena_format(arena, "%s=%s", setting->name, setting->value);
            tally->options =
                arena_format(arena, "%s --set %s", tally->options, shell_word(arena, assignment));
        }
    }
}

static void explore_curve(Inquiry *inquiry, Tally *tally, const Sweep *sweep, const Curve *curve)
{
    choose_strategies(inquiry->arena, tally, curve);
    list_for_each (RaceTarget, target, &inquiry->targets) {
        if (!applies(target, sweep, curve->variant)) {
            continue;
        }
        if (target->path != NULL) {
            explore(inquiry->arena, tally, target);
        } else {
            tally->missed_count++;
        }
    }
    if (!text_list_contains(&tally->stock_options, tally->options)) {
        list_append(inquiry->arena, &tally->stock_options, tally->options);
        explore(inquiry->arena, tally, inquiry->stock);
    }
}

/* One verdict covers the variant in every experiment that has it. */
static const char *judge_variant(Inquiry *inquiry, const List *sweeps, const Variant *variant)
{
    if (variant->server != SERVER_EXECLAB) {
        return "Not explored: it is another server. See execlab-bench races --postgres.";
    }
    tool_progress("exploring races for %s", variant->name);
    Tally tally = {.races = text_buffer(inquiry->arena)};
    list_for_each (const Sweep, sweep, sweeps) {
        list_for_each (const Curve, curve, &sweep->curves) {
            if (strcmp(curve->variant->name, variant->name) == 0) {
                explore_curve(inquiry, &tally, sweep, curve);
            }
        }
    }
    return sum_up(&tally);
}

static const Definition *describe_target(Arena *arena, const RaceTarget *target)
{
    const char *name = target->sweep != NULL ? target->sweep->experiment->name : "stock";
    const char *sentence = arena_format(arena, "Explored: %s", target->what);
    if (target->problem != NULL) {
        sentence = arena_format(arena, "Not explored%s: %s: %s.",
                                target->is_explored ? " under every variant" : "", target->what,
                                target->problem);
    }
    return definition_create(arena, arena_format(arena, "(%s)", name), sentence, NULL);
}

List study_verdicts_gather(Arena *arena, const List *sweeps, const char *folder)
{
    Inquiry inquiry = {arena, .folder = folder};
    list_for_each (const Sweep, sweep, sweeps) {
        add_targets(&inquiry, sweep);
    }
    inquiry.stock = add_target(&inquiry, (RaceTarget){.what = "the stock scenarios"});

    List verdicts = {0};
    list_for_each (const Sweep, sweep, sweeps) {
        list_for_each (const Curve, curve, &sweep->curves) {
            const char *name = curve->variant->name;
            if (definition_find(&verdicts, name) == NULL) {
                const char *verdict = judge_variant(&inquiry, sweeps, curve->variant);
                definition_add(arena, &verdicts, name, verdict);
            }
        }
    }
    tool_clear_progress();
    list_for_each (const RaceTarget, target, &inquiry.targets) {
        if (target->is_explored || target->problem != NULL) {
            list_append(arena, &verdicts, describe_target(arena, target));
        }
    }
    return verdicts;
}
