/*
 * sweep.c: the order in which points are measured. Every round visits every point once, in seeded
 * random order, so that a drift in the machine's speed falls on all alike.
 */
#include "bench/base/program.h"
#include "bench/base/random.h"
#include "bench/sweep/instructions.h"
#include "bench/sweep/workload.h"

#include <math.h>

typedef struct Effort {
    int repeated_rounds;
    int fresh_rounds;
    int64_t slice_nanoseconds;
    int warm_up_slices;
} Effort;

static const Effort FULL_EFFORT = {21, 3, 40000000, 200};
static const Effort CALLGRIND_EFFORT = {1, 1, 500000000, 10};
static const Effort QUICK_EFFORT = {6, 3, 15000000, 20};

enum {
    LEAD_IN_DIVISOR = 4, /* A point runs untimed for this share of a slice, to refill the caches. */
    PASSES_TO_SETTLE = 7, /* plan_cache_mode = auto has made up its mind after six. */
    WARM_UP_STREAM = 1 << 20,
};

/* A point as it is being measured. */
typedef struct Trial {
    const Point *point;
    Stage *stage;
    Workload *workload;
    Workload *control;
    Sample *samples;
    int sample_count;
} Trial;

typedef struct Sweeper {
    Arena *arena; /* Holds the databases. */
    Sweep *sweep;
    const Effort *effort;
    Trial *trials; /* By curve, then by size. */
    int trial_count;
    List stages;
} Sweeper;

static void show_progress(const Sweeper *sweeper, const char *doing, const Point *point)
{
    program_progress("%s/%s: %s, %s", sweeper->sweep->study->name, sweeper->sweep->experiment->name,
                     doing, layout_describe(sweeper->arena, point));
}

static void create_workloads(const Sweeper *sweeper, Trial *trial)
{
    const Experiment *experiment = sweeper->sweep->experiment;
    const List *settings = &trial->point->connection_settings;
    int clients = sweeper->sweep->clients;
    trial->workload =
        workload_create(trial->stage, trial->point, settings, experiment->run, clients);
    if (experiment->control != NULL) {
        trial->control =
            workload_create(trial->stage, trial->point, settings, experiment->control, clients);
    }
}

/*
 * Runs until the table stops growing, under the default strategies since a baseline would take
 * minutes. One that grows for good, as under TRUNCATE, is warm once the rate stops falling.
 */
static void warm_up(const Sweeper *sweeper, Stage *stage)
{
    const Sweep *sweep = sweeper->sweep;
    Workload *workload =
        workload_create(stage, stage->point, &(List){0}, sweep->experiment->run, 1);
    int pages_added = metric_find("pages_added");
    double first_rate = 0;
    for (int slice = 0; slice < sweeper->effort->warm_up_slices; slice++) {
        Ration ration = {
            .nanoseconds = 2 * sweeper->effort->slice_nanoseconds,
            .seed = random_derive(sweep->options->seed, WARM_UP_STREAM + slice),
        };
        Sample sample = workload_run(workload, ration);
        double rate = sample.metrics[pages_added];
        first_rate = slice == 0 ? rate : first_rate;
        bool is_steady = slice >= PASSES_TO_SETTLE && rate > 0.9 * first_rate;
        bool is_known_warm = rate == 0 || is_steady;
        bool is_taken_warm = isnan(rate) && slice >= sweeper->effort->warm_up_slices / 5;
        if (is_known_warm || is_taken_warm || program_is_interrupted()) {
            return;
        }
    }
}

static Stage *find_or_set_up_stage(Sweeper *sweeper, const Point *point)
{
    list_for_each (Stage, stage, &sweeper->stages) {
        if (layout_can_share_database(stage->point, point)) {
            return stage;
        }
    }
    Stage *stage = stage_set_up(sweeper->arena, point);
    if (stage != NULL) {
        list_append(sweeper->arena, &sweeper->stages, stage);
        warm_up(sweeper, stage);
    }
    return stage;
}

static void prepare_repeated_trials(Sweeper *sweeper)
{
    for (int i = 0; i < sweeper->trial_count && !program_is_interrupted(); i++) {
        Trial *trial = &sweeper->trials[i];
        show_progress(sweeper, "setting up", trial->point);
        trial->stage = find_or_set_up_stage(sweeper, trial->point);
        if (trial->stage != NULL) {
            create_workloads(sweeper, trial);
            bool has_plans = sweeper->sweep->experiment->language == LANGUAGE_PGBENCH &&
                             sweeper->sweep->experiment->protocol == PROTOCOL_PREPARED;
            workload_run(trial->workload, (Ration){.passes = has_plans ? PASSES_TO_SETTLE : 1});
        }
    }
}

static Sample measure(Workload *workload, Ration ration)
{
    if (ration.passes == 0) {
        workload_run(workload, (Ration){.nanoseconds = ration.nanoseconds / LEAD_IN_DIVISOR,
                                        .seed = ~ration.seed});
    }
    return workload_run(workload, ration);
}

static void record_sample(Trial *trial, Ration ration)
{
    ration.counts_instructions = trial->point->sweep->options->counts_instructions;
    Sample sample = measure(trial->workload, ration);
    if (trial->control != NULL) {
        Sample control = measure(trial->control, ration);
        sample.metrics[METRIC_TIME] -= control.metrics[METRIC_TIME];
        sample.metrics[METRIC_INSTRUCTIONS] -= control.metrics[METRIC_INSTRUCTIONS];
    }
    if (!program_is_interrupted()) {
        trial->samples[trial->sample_count++] = sample;
    }
}

static void run_on_fresh_database(Sweeper *sweeper, Trial *trial, uint64_t seed)
{
    trial->stage = stage_set_up(sweeper->arena, trial->point);
    if (trial->stage == NULL) {
        return;
    }
    create_workloads(sweeper, trial);
    const Sweep *sweep = sweeper->sweep;
    double passes = sweep->experiment->mode == MODE_ROUNDS ? sweep->sizes[trial->point->size] : 1;
    record_sample(trial, (Ration){.passes = (int64_t)fmax(passes, 1), .seed = seed});
    stage_check(trial->stage);
    arena_destroy(trial->stage->database->arena);
}

static const int *random_order(Arena *arena, int count, uint64_t *state)
{
    int *order = ARENA_NEW_ARRAY(arena, int, count);
    for (int i = 1; i < count; i++) {
        int other = (int)(random_next(state) % (uint64_t)(i + 1));
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

/*
 * Every curve gets the same sets of keys, but each in another round. Otherwise one that shares its
 * database would find its rows in the processor's cache, left there by the curve before.
 */
static void run_trial(Sweeper *sweeper, int curve, int size, int round)
{
    const Sweep *sweep = sweeper->sweep;
    Trial *trial = &sweeper->trials[curve * sweep->size_count + size];
    uint64_t seed = random_derive(sweep->options->seed, (round + curve) % sweep->rounds);
    show_progress(sweeper, arena_format(sweeper->arena, "round %d of %d", round + 1, sweep->rounds),
                  trial->point);
    if (sweep->experiment->mode == MODE_REPEAT) {
        record_sample(trial,
                      (Ration){.nanoseconds = sweeper->effort->slice_nanoseconds, .seed = seed});
    } else {
        run_on_fresh_database(sweeper, trial, seed);
    }
}

/* A curve's points follow one another, so that a drift does not bend the curve. */
static void run_round(Sweeper *sweeper, int round)
{
    const Sweep *sweep = sweeper->sweep;
    uint64_t order_state = random_derive(sweep->options->seed, round);
    const int *curves = random_order(sweeper->arena, sweep->curves.count, &order_state);
    for (int i = 0; i < sweep->curves.count; i++) {
        const int *sizes = random_order(sweeper->arena, sweep->size_count, &order_state);
        for (int j = 0; j < sweep->size_count && !program_is_interrupted(); j++) {
            run_trial(sweeper, curves[i], sizes[j], round);
        }
    }
}

static void summarize(Arena *arena, const Trial *trial)
{
    Measurement *measurement = &trial->point->curve->measurements[trial->point->size];
    int count = trial->sample_count;
    double *values = ARENA_NEW_ARRAY(arena, double, count);
    for (int metric = 0; metric < metric_count(); metric++) {
        for (int i = 0; i < count; i++) {
            values[i] = trial->samples[i].metrics[metric];
        }
        measurement->has[metric] = !isnan(values[0]);
        if (measurement->has[metric]) {
            measurement->metrics[metric] = statistics_estimate(values, count);
        }
    }

    if (measurement->metrics[metric_find("pages_read")].high > 0) {
        program_warn("%s read pages from disk while timed; raise shared_buffers",
                     layout_describe(arena, trial->point));
    }
}

static const Effort *choose_effort(const SweepOptions *options)
{
    if (instructions_are_under_callgrind()) {
        return &CALLGRIND_EFFORT;
    }
    return options->is_quick ? &QUICK_EFFORT : &FULL_EFFORT;
}

Sweep *sweep_plan(Arena *arena, const Study *study, const Experiment *experiment,
                  const SweepOptions *options)
{
    const Effort *effort = choose_effort(options);
    int rounds = experiment->mode == MODE_REPEAT ? effort->repeated_rounds : effort->fresh_rounds;
    Sweep *sweep = ARENA_NEW(arena, Sweep);
    *sweep = (Sweep){
        .study = study,
        .experiment = experiment,
        .options = options,
        .clients = options->clients > 0 ? options->clients : experiment->clients,
        .rounds = options->rounds > 0 ? options->rounds : rounds,
    };
    sweep->points = layout_points(arena, sweep);
    return sweep;
}

void sweep_run(Arena *arena, Sweep *sweep)
{
    Sweeper sweeper = {.sweep = sweep, .effort = choose_effort(sweep->options)};
    sweeper.arena = arena_create_child(arena);
    sweeper.trials = ARENA_NEW_ARRAY(sweeper.arena, Trial, sweep->points.count);
    list_for_each (const Point, point, &sweep->points) {
        Sample *samples = ARENA_NEW_ARRAY(sweeper.arena, Sample, sweep->rounds);
        sweeper.trials[sweeper.trial_count++] = (Trial){.point = point, .samples = samples};
    }

    if (sweep->experiment->mode == MODE_REPEAT) {
        prepare_repeated_trials(&sweeper);
    }
    int round = 0;
    while (round < sweep->rounds && !program_is_interrupted()) {
        run_round(&sweeper, round++);
    }
    sweep->rounds = round;
    list_for_each (Stage, stage, &sweeper.stages) {
        stage_check(stage);
    }
    for (int i = 0; i < sweeper.trial_count; i++) {
        if (sweeper.trials[i].sample_count > 0) {
            summarize(sweeper.arena, &sweeper.trials[i]);
        }
    }
    arena_destroy(sweeper.arena);
    program_clear_progress();
}
