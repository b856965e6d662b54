#include "bench/sweep/trial.h"

#include "bench/base/random.h"
#include "bench/base/tool.h"
#include "bench/sweep/background.h"
#include "bench/sweep/instructions.h"

#include <math.h>

enum {
    SHORT_RUN_DIVISOR = 4, /* The lead-in, and the run with clocks, take this share of a slice. */
    PASSES_TO_SETTLE = 7,  /* plan_cache_mode = auto has made up its mind after six. */
    PASSES_FOR_EACH_PARTITION = 6, /* Random keys then miss one partition in 400. */
    MOST_PASSES_TO_SETTLE = 6000,
    PASSES_UNDER_CALLGRIND = 100, /* However slow the machine is that day. */
    WARM_UP_STREAM = 1 << 20,
    SETTLE_STREAM = 1 << 21,
};

/* Once first visits to a partition are this rare, they cost less than any margin. */
static const double RARE = 0.002;

static void connect_trial(Trial *trial, Stage *stage)
{
    const Point *point = trial->point;
    const Experiment *experiment = point->sweep->experiment;
    const List *settings = &point->connection_settings;
    int clients = point->sweep->clients;
    trial->workload = workload_create(stage, point, settings, experiment->run, clients);
    if (experiment->control != NULL) {
        trial->control = workload_create(stage, point, settings, experiment->control, clients);
    }
    if (experiment->background != NULL) {
        trial->background = background_create(stage, point);
    }
}

/*
 * Runs until the table stops growing, under the default strategies since a baseline would take
 * minutes. One that grows for good, as under TRUNCATE, is warm once the rate stops falling.
 * One quiet slice proves little: the first update of a full page moves a row, and with many leaves
 * their last pages have room for all of those.
 */
static void warm_up(const Trial *trial, Stage *stage)
{
    const Point *point = trial->point;
    const Effort *effort = trial->effort;
    Workload *workload =
        workload_create(stage, point, &(List){0}, point->sweep->experiment->run, 1);
    int pages_added = metric_find("pages_added");
    double first_rate = 0;
    int quiet_slices = 0;
    for (int slice = 0; slice < effort->warm_up_slices && point_can_go_on(point); slice++) {
        Ration ration = {
            .nanoseconds = 3 * effort->slice_nanoseconds,
            .seed = random_derive(point->sweep->options->seed, WARM_UP_STREAM + slice),
        };
        double rate = workload_run(workload, ration).metrics[pages_added];
        first_rate = slice == 0 ? rate : first_rate;
        quiet_slices = rate == 0 ? quiet_slices + 1 : 0;
        bool is_steady = slice >= PASSES_TO_SETTLE && rate > 0.9 * first_rate;
        if (quiet_slices == effort->quiet_slices || is_steady) {
            return;
        }
    }
}

static Stage *find_or_set_up_stage(const Trial *trial, Arena *arena, List *stages)
{
    list_for_each (Stage, stage, stages) {
        if (point_can_share_database(stage->point, trial->point)) {
            return stage;
        }
    }
    Stage *stage = stage_set_up(arena, trial->point);
    if (stage != NULL) {
        list_append(arena, stages, stage);
        if (trial->point->curve->peer == NULL) {
            warm_up(trial, stage);
        }
    }
    return stage;
}

/* PostgreSQL has no counter to say when it is warm, so it gets time to reach each partition. */
static void settle_peer(const Trial *trial)
{
    const Sweep *sweep = trial->point->sweep;
    double passes = PASSES_FOR_EACH_PARTITION * sweep->sizes[trial->point->size];
    Ration ration = {
        .nanoseconds = (int64_t)(trial->effort->peer_settle_seconds * 1e9),
        .least_passes = PASSES_TO_SETTLE + (int64_t)fmin(passes, MOST_PASSES_TO_SETTLE),
    };
    workload_run(trial->workload, ration);
}

/* A new connection pays once for its plan, and once for each partition that it reaches. */
static void settle(const Trial *trial)
{
    const Point *point = trial->point;
    const Experiment *experiment = point->sweep->experiment;
    bool has_plans =
        experiment->language == LANGUAGE_PGBENCH && experiment->protocol == PROTOCOL_PREPARED;
    Sample sample =
        workload_run(trial->workload, (Ration){.passes = has_plans ? PASSES_TO_SETTLE : 1});
    int64_t end_time = clock_now() + (int64_t)(trial->effort->most_settle_seconds * 1e9);
    for (int run = 0; point_can_go_on(point) && clock_now() < end_time; run++) {
        if (sample.metrics[metric_find("partitions_planned")] < RARE ||
            (run > 0 && sample.metrics[metric_find("plans_built")] > RARE)) {
            return;
        }
        Ration ration = {
            .nanoseconds = trial->effort->slice_nanoseconds / SHORT_RUN_DIVISOR,
            .seed = random_derive(point->sweep->options->seed, SETTLE_STREAM + run),
        };
        sample = workload_run(trial->workload, ration);
    }
}

void trial_prepare(Trial *trial, Arena *arena, List *stages)
{
    Stage *stage = find_or_set_up_stage(trial, arena, stages);
    if (stage == NULL) {
        return;
    }
    connect_trial(trial, stage);
    if (trial->point->curve->peer != NULL) {
        settle_peer(trial);
    } else {
        settle(trial);
    }
}

/* The lead-in refills the processor's caches, which the point before has taken over. */
static Sample measure(Workload *workload, Ration ration, int64_t lead_in)
{
    if (lead_in > 0) {
        workload_run(workload, (Ration){.nanoseconds = lead_in, .seed = ~ration.seed});
    }
    return workload_run(workload, ration);
}

static Sample measure_less_control(const Trial *trial, Ration ration, int64_t lead_in)
{
    ration.background = trial->background;
    if (trial->background != NULL) {
        ration.nanoseconds = background_round_up(trial->background, ration.nanoseconds);
    }
    Sample sample = measure(trial->workload, ration, lead_in);
    if (trial->control == NULL) {
        return sample;
    }
    Sample control = measure(trial->control, ration, lead_in);
    for (int metric = 0; metric < FIRST_COUNTER_METRIC; metric++) {
        if (metric == METRIC_TIME || metric == METRIC_INSTRUCTIONS || metric_is_phase(metric)) {
            sample.metrics[metric] -= control.metrics[metric];
        }
    }
    return sample;
}

/* What would disturb the time gets a run of its own: execlab's phases, or a peer's locks. */
static void inspect(const Trial *trial, Ration ration, Sample *sample)
{
    if (trial->point->curve->peer != NULL) {
        Ration one_pass = {.passes = 1, .seed = ration.seed, .counts_locks = true};
        sample->metrics[METRIC_LOCKS_HELD] =
            workload_run(trial->workload, one_pass).metrics[METRIC_LOCKS_HELD];
        return;
    }
    ration.times_phases = true;
    Sample clocked = measure_less_control(trial, ration, 0);
    for (int metric = FIRST_PHASE_METRIC; metric < FIRST_COUNTER_METRIC; metric++) {
        sample->metrics[metric] = clocked.metrics[metric];
    }
}

static Sample measure_headline(const Trial *trial, Ration ration)
{
    ration.counts_instructions = trial->point->sweep->options->counts_instructions;
    ration.least_passes = instructions_are_under_callgrind() ? PASSES_UNDER_CALLGRIND : 0;
    return measure_less_control(trial, ration, ration.nanoseconds / SHORT_RUN_DIVISOR);
}

static void run_on_fresh_database(Trial *trial, Ration ration, bool inspects, Sample *sample)
{
    Stage *stage = stage_set_up(trial->point->arena, trial->point);
    if (stage == NULL) {
        return;
    }
    connect_trial(trial, stage);
    if (inspects) {
        inspect(trial, ration, sample);
    } else {
        *sample = measure_headline(trial, ration);
    }
    bool has_run_in_full = !inspects || trial->point->curve->peer == NULL;
    if (has_run_in_full) {
        stage_check(stage);
    }
    arena_destroy(stage->database->arena);
}

Sample trial_run(Trial *trial, uint64_t seed, bool is_first_round)
{
    const Point *point = trial->point;
    Mode mode = point->sweep->experiment->mode;
    bool inspects = !instructions_are_under_callgrind() &&
                    (is_first_round || (mode == MODE_REPEAT && point->curve->peer == NULL));
    if (mode == MODE_REPEAT) {
        int64_t slice = trial->effort->slice_nanoseconds;
        Sample sample = measure_headline(trial, (Ration){.nanoseconds = slice, .seed = seed});
        if (inspects) {
            Ration ration = {.nanoseconds = slice / SHORT_RUN_DIVISOR, .seed = seed + 1};
            inspect(trial, ration, &sample);
        }
        return sample;
    }

    double passes = mode == MODE_ROUNDS ? fmax(point->sweep->sizes[point->size], 1) : 1;
    Ration ration = {.passes = (int64_t)passes, .seed = seed};
    Sample sample = sample_create();
    run_on_fresh_database(trial, ration, false, &sample);
    if (inspects) {
        run_on_fresh_database(trial, ration, true, &sample);
    }
    return sample;
}
