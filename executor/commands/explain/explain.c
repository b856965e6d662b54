#include "executor/commands/explain/explain.h"

#include "engine/base/phase_clock.h"
#include "engine/storage/buffer.h"
#include "executor/commands/explain/explain_writer.h"
#include "executor/run/run.h"
#include "planner/parse/parse_nodes.h"

#include <inttypes.h>
#include <strings.h>

typedef struct ExplainOptions {
    bool analyze;
    bool work;
    bool verbose;
    bool buffers;
    bool summary;
    bool has_summary;
    bool timing;
    bool has_timing;
} ExplainOptions;

/* COSTS and TIMING are accepted for the sake of scripts: a node shows neither. */
static void read_option(Backend *backend, const PgQuery__DefElem *option, ExplainOptions *options)
{
    static const char *const ONLY_OFF[] = {"wal", "settings", "memory", "generic_plan",
                                           "serialize"};
    const char *name = option->defname;
    if (strcmp(name, "analyze") == 0) {
        options->analyze = node_option_boolean(backend, option);
    } else if (strcmp(name, "work") == 0) {
        options->work = node_option_boolean(backend, option);
    } else if (strcmp(name, "verbose") == 0) {
        options->verbose = node_option_boolean(backend, option);
    } else if (strcmp(name, "buffers") == 0) {
        options->buffers = node_option_boolean(backend, option);
    } else if (strcmp(name, "summary") == 0) {
        options->summary = node_option_boolean(backend, option);
        options->has_summary = true;
    } else if (strcmp(name, "timing") == 0) {
        options->timing = node_option_boolean(backend, option);
        options->has_timing = true;
    } else if (strcmp(name, "costs") == 0) {
        node_option_boolean(backend, option);
    } else if (strcmp(name, "format") == 0) {
        if (strcasecmp(node_option_string(backend, option), "text") != 0) {
            error_unsupported(backend, "EXPLAIN in a format other than text");
        }
    } else if (!name_is_among(name, ONLY_OFF, ARRAY_LENGTH(ONLY_OFF))) {
        error_raise_at(backend, option->location, SQLSTATE_SYNTAX_ERROR,
                       "unrecognized EXPLAIN option \"%s\"", name);
    } else if (node_option_boolean(backend, option)) {
        error_unsupported(backend, "EXPLAIN option \"%s\"", name);
    }
}

static ExplainOptions read_options(Backend *backend, const PgQuery__ExplainStmt *statement)
{
    ExplainOptions options = {.timing = true};
    for (size_t i = 0; i < statement->n_options; i++) {
        read_option(backend, statement->options[i]->def_elem, &options);
    }
    if ((options.work || (options.has_timing && options.timing)) && !options.analyze) {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE, "EXPLAIN option %s requires ANALYZE",
                    options.work ? "WORK" : "TIMING");
    }
    if (!options.has_summary) {
        options.summary = options.analyze;
    }
    return options;
}

void explain_check_options(Backend *backend, const PgQuery__Node *explain)
{
    read_options(backend, explain->explain_stmt);
}

static void add_counters(Backend *backend, Arena *arena, List *lines)
{
    list_append(arena, lines, "Work:");
    for (Counter counter = 0; counter < FIRST_SERVER_COUNTER; counter++) {
        uint64_t amount = counters_current(backend, counter);
        if (amount > 0) {
            list_append(arena, lines,
                        arena_format(arena, "  %s: %" PRIu64, counter_name(counter), amount));
        }
    }
}

static void add_phases(Arena *arena, const PhaseClock *clock, List *lines)
{
    list_append(arena, lines, "Phases:");
    for (Phase phase = PHASE_PLAN; phase < PHASE_COUNT; phase++) {
        if (phase > PHASE_RUN && clock->readings[phase] == 0) {
            continue;
        }
        const char *name = phase == PHASE_RESULT_RELATIONS ? "result relations" : phase_name(phase);
        list_append(
            arena, lines,
            arena_format(arena, "  %s: %.3f us", name, (double)clock->nanoseconds[phase] / 1e3));
    }
}

static void add_summary(Arena *arena, const PhaseClock *clock, bool has_run, List *lines)
{
    int64_t executing = 0;
    for (Phase phase = PHASE_PLAN + 1; phase < PHASE_COUNT; phase++) {
        executing += clock->nanoseconds[phase];
    }
    list_append(arena, lines,
                arena_format(arena, "Planning Time: %.3f ms",
                             (double)clock->nanoseconds[PHASE_PLAN] / 1e6));
    if (has_run) {
        list_append(arena, lines,
                    arena_format(arena, "Execution Time: %.3f ms", (double)executing / 1e6));
    }
}

/* EXPLAIN's own clock, in place of any that a sweep has set, until its arena ends. */
typedef struct Timing {
    Arena *arena;
    Backend *backend;
    PhaseClock clock;
    PhaseClock *outer;
} Timing;

static void stop_timing(void *resource)
{
    const Timing *timing = resource;
    timing->backend->phase_clock = timing->outer;
}

static Timing *start_timing(Backend *backend, Arena *owner)
{
    Arena *arena = arena_create_child(owner);
    Timing *timing = ARENA_NEW(arena, Timing);
    *timing = (Timing){arena, backend, {.phase = PHASE_PLAN}, backend->phase_clock};
    arena_on_reset(arena, stop_timing, timing);
    timing->clock.last_reading = clock_now();
    backend->phase_clock = &timing->clock;
    return timing;
}

typedef struct BufferUse {
    uint64_t latched;
    uint64_t read;
    uint64_t added;
} BufferUse;

/* The use of the pool since *last, which it brings up to date. NULL if there was none. */
static const char *take_buffer_use(Backend *backend, Arena *arena, BufferUse *last)
{
    static const char *const NAMES[] = {"hit", "read", "written"};
    BufferUse now = {
        .latched = buffer_latches_taken(backend),
        .read = counters_total(backend, COUNTER_PAGES_READ),
        .added = counters_total(backend, COUNTER_PAGES_ADDED),
    };
    uint64_t read = now.read - last->read;
    uint64_t added = now.added - last->added;
    uint64_t amounts[] = {now.latched - last->latched - read - added, read, added};
    *last = now;

    TextBuffer text = text_buffer(arena);
    for (int i = 0; i < ARRAY_LENGTH(amounts); i++) {
        if (amounts[i] > 0) {
            text_buffer_format(&text, " %s=%" PRIu64, NAMES[i], amounts[i]);
        }
    }
    return text.length == 0 ? NULL : arena_format(arena, "  Buffers: shared%s", text.data);
}

/* The top node's details end at its first child or subquery, whose lines have no colon. */
static void add_to_top_node(Arena *arena, const char *detail, List *lines)
{
    int place = 1;
    while (place < lines->count && strncmp(lines->items[place], "  ->", strlen("  ->")) != 0 &&
           strchr(lines->items[place], ':') != NULL) {
        place++;
    }
    list_append(arena, lines, NULL);
    memmove(&lines->items[place + 1], &lines->items[place],
            (lines->count - 1 - place) * sizeof(void *));
    lines->items[place] = (void *)detail;
}

List explain_run(Backend *backend, Arena *arena, const PgQuery__Node *explain,
                 CachedStatement *cached, const Value *parameters)
{
    ExplainOptions options = read_options(backend, explain->explain_stmt);
    BufferUse use = {0};
    take_buffer_use(backend, arena, &use);
    Timing *timing = start_timing(backend, arena);
    Execution *execution = run_start(backend, arena, cached, parameters);
    const char *start_buffers = take_buffer_use(backend, arena, &use);
    for (bool has_more = options.analyze; has_more;) {
        has_more = run_next_row(execution) != NULL;
    }
    phase_enter(backend, PHASE_END);
    const char *run_buffers = take_buffer_use(backend, arena, &use);
    PhaseClock clock = timing->clock;
    arena_destroy(timing->arena);

    /* Describing the plan may plan and lock partitions that running it did not. */
    List work = {0};
    if (options.work) {
        add_counters(backend, arena, &work);
    }
    List lines = {0};
    explain_plan(execution, options.analyze, options.verbose, &lines);
    if (options.buffers && run_buffers != NULL) {
        add_to_top_node(arena, run_buffers, &lines);
    }
    if (options.buffers && start_buffers != NULL) {
        list_append(arena, &lines, "Planning:");
        list_append(arena, &lines, start_buffers);
    }
    list_append_all(arena, &lines, &work);
    if (options.work && options.timing) {
        add_phases(arena, &clock, &lines);
    }
    if (options.summary) {
        add_summary(arena, &clock, options.analyze, &lines);
    }
    return lines;
}
