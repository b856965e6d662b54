/*
 * sweeper.c: the order in which points are measured. Every round visits every point once, in seeded
 * random order, so that a drift in the machine's speed falls on all alike. After a few rounds, a
 * generation, all databases and connections are made anew, so that no point is stuck with one
 * lucky or unlucky place in memory. Points that are still too noisy to compare get more of those.
 */
#include "bench/base/random.h"
#include "bench/base/tool.h"
#include "bench/sweep/instructions.h"
#include "bench/sweep/workload.h"
#include "bench/sweep/yardstick.h"

#include <math.h>

typedef struct Effort {
    int generations;
    int repeated_rounds; /* In all of them. */
    int64_t slice_nanoseconds;
    int warm_up_slices; /* At most. */
    int quiet_slices;   /* A table is warm once it has not grown for this many. */
    double most_settle_seconds;
    double peer_settle_seconds;
    double budget_seconds;
} Effort;

static const Effort FULL_EFFORT = {
    .generations = 4,
    .repeated_rounds = 20,
    .slice_nanoseconds = 25000000,
    .warm_up_slices = 200,
    .quiet_slices = 8,
    .most_settle_seconds = 10,
    .peer_settle_seconds = 1.5,
    .budget_seconds = 70,
};

static const Effort QUICK_EFFORT = {
    .generations = 3,
    .repeated_rounds = 6,
    .slice_nanoseconds = 12000000,
    .warm_up_slices = 16,
    .quiet_slices = 1,
    .most_settle_seconds = 3,
    .peer_settle_seconds = 0.2,
    .budget_seconds = 20,
};

static const Effort CALLGRIND_EFFORT = {
    .generations = 1,
    .repeated_rounds = 1,
    .slice_nanoseconds = 500000000,
    .warm_up_slices = 6,
    .quiet_slices = 1,
    .most_settle_seconds = 300,
    .peer_settle_seconds = 5,
};

enum {
    FRESH_ROUNDS = 3,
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

typedef struct Sweeper {
    Arena *arena;
    Sweep *sweep;
    Yardstick *yardstick;
    int generation;
} Sweeper;

static void connect_point(Point *point, Stage *stage)
{
    const Experiment *experiment = point->sweep->experiment;
    const List *settings = &point->connection_settings;
    int clients = point->sweep->clients;
    point->workload = workload_create(stage, point, settings, experiment->run, clients);
    if (experiment->control != NULL) {
        point->control = workload_create(stage, point, settings, experiment->control, clients);
    }
    if (experiment->background != NULL) {
        point->background = workload_create_background(stage, point);
    }
}

/*
 * Runs until the table stops growing, under the default strategies since a baseline would take
 * minutes. One that grows for good, as under TRUNCATE, is warm once the rate stops falling.
 * One quiet slice proves little: the first update of a full page moves a row, and with many leaves
 * their last pages have room for all of those.
 */
static void warm_up(Point *point, Stage *stage)
{
    const Effort *effort = point->sweep->effort;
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

static Stage *find_or_set_up_stage(Point *point, Arena *arena, List *stages)
{
    list_for_each (Stage, stage, stages) {
        if (point_can_share_database(stage->point, point)) {
            return stage;
        }
    }
    Stage *stage = stage_set_up(arena, point);
    if (stage != NULL) {
        list_append(arena, stages, stage);
        if (point->curve->peer == NULL) {
            warm_up(point, stage);
        }
    }
    return stage;
}

/* A new connection pays once for its plan, and once for each partition that it reaches. */
static void settle(Point *point)
{
    const Experiment *experiment = point->sweep->experiment;
    bool has_plans =
        experiment->language == LANGUAGE_PGBENCH && experiment->protocol == PROTOCOL_PREPARED;
    Sample sample =
        workload_run(point->workload, (Ration){.passes = has_plans ? PASSES_TO_SETTLE : 1});
    int64_t end_time = clock_now() + (int64_t)(point->sweep->effort->most_settle_seconds * 1e9);
    for (int run = 0; point_can_go_on(point) && clock_now() < end_time; run++) {
        if (sample.metrics[metric_find("partitions_planned")] < RARE ||
            (run > 0 && sample.metrics[metric_find("plans_built")] > RARE)) {
            return;
        }
        Ration ration = {
            .nanoseconds = point->sweep->effort->slice_nanoseconds / SHORT_RUN_DIVISOR,
            .seed = random_derive(point->sweep->options->seed, SETTLE_STREAM + run),
        };
        sample = workload_run(point->workload, ration);
    }
}

/* For mode = repeat. Connects to one of the `stages` (Stage), or sets one up in `arena`. */
static void prepare_point(Point *point, Arena *arena, List *stages)
{
    Stage *stage = find_or_set_up_stage(point, arena, stages);
    if (stage == NULL) {
        return;
    }
    connect_point(point, stage);
    if (point->curve->peer == NULL) {
        settle(point);
        return;
    }

    /* PostgreSQL has no counter to say when it is warm, so it gets time to reach each partition. */
    double passes = PASSES_FOR_EACH_PARTITION * point->sweep->sizes[point->size];
    Ration ration = {
        .nanoseconds = (int64_t)(point->sweep->effort->peer_settle_seconds * 1e9),
        .least_passes = PASSES_TO_SETTLE + (int64_t)fmin(passes, MOST_PASSES_TO_SETTLE),
    };
    workload_run(point->workload, ration);
}

/* The lead-in refills the processor's caches, which the point before has taken over. */
static Sample measure(Workload *workload, Ration ration, int64_t lead_in)
{
    if (lead_in > 0) {
        workload_run(workload, (Ration){.nanoseconds = lead_in, .seed = ~ration.seed});
    }
    return workload_run(workload, ration);
}

static Sample measure_less_control(Point *point, Ration ration, int64_t lead_in)
{
    ration.background = point->background;
    Sample sample = measure(point->workload, ration, lead_in);
    if (point->control == NULL) {
        return sample;
    }
    Sample control = measure(point->control, ration, lead_in);
    for (int metric = 0; metric < FIRST_COUNTER_METRIC; metric++) {
        if (metric == METRIC_TIME || metric == METRIC_INSTRUCTIONS || metric_is_phase(metric)) {
            sample.metrics[metric] -= control.metrics[metric];
        }
    }
    return sample;
}

/* What would disturb the time gets a run of its own: execlab's phases, or a peer's locks. */
static void inspect(Point *point, Ration ration, Sample *sample)
{
    if (point->curve->peer != NULL) {
        Ration one_pass = {.passes = 1, .seed = ration.seed, .counts_locks = true};
        sample->metrics[METRIC_LOCKS_HELD] =
            workload_run(point->workload, one_pass).metrics[METRIC_LOCKS_HELD];
        return;
    }
    ration.times_phases = true;
    Sample clocked = measure_less_control(point, ration, 0);
    for (int metric = FIRST_PHASE_METRIC; metric < FIRST_COUNTER_METRIC; metric++) {
        sample->metrics[metric] = clocked.metrics[metric];
    }
}

static Sample measure_headline(Point *point, Ration ration)
{
    ration.counts_instructions = point->sweep->options->counts_instructions;
    ration.least_passes = instructions_are_under_callgrind() ? PASSES_UNDER_CALLGRIND : 0;
    return measure_less_control(point, ration, ration.nanoseconds / SHORT_RUN_DIVISOR);
}

static void run_on_fresh_database(Point *point, Ration ration, bool inspects, Sample *sample)
{
    Stage *stage = stage_set_up(point->arena, point);
    if (stage == NULL) {
        return;
    }
    connect_point(point, stage);
    if (inspects) {
        inspect(point, ration, sample);
    } else {
        *sample = measure_headline(point, ration);
    }
    /* A peer's inspection is one pass, which is less than the check expects. */
    if (!inspects || point->curve->peer == NULL) {
        stage_check(stage);
    }
    arena_destroy(stage->database->arena);
}

/* One round of a prepared point, or in the other modes one on a database of its own. */
static Sample run_point(Point *point, uint64_t seed, bool is_first_round)
{
    Mode mode = point->sweep->experiment->mode;
    bool inspects = !instructions_are_under_callgrind() &&
                    (is_first_round || (mode == MODE_REPEAT && point->curve->peer == NULL));
    if (mode == MODE_REPEAT) {
        int64_t slice = point->sweep->effort->slice_nanoseconds;
        Sample sample = measure_headline(point, (Ration){.nanoseconds = slice, .seed = seed});
        if (inspects) {
            Ration ration = {.nanoseconds = slice / SHORT_RUN_DIVISOR, .seed = seed + 1};
            inspect(point, ration, &sample);
        }
        return sample;
    }

    double passes = mode == MODE_ROUNDS ? fmax(point->sweep->sizes[point->size], 1) : 1;
    Ration ration = {.passes = (int64_t)passes, .seed = seed};
    Sample sample = sample_create();
    run_on_fresh_database(point, ration, false, &sample);
    if (inspects) {
        run_on_fresh_database(point, ration, true, &sample);
    }
    return sample;
}

static void show_progress(const Sweeper *sweeper, const char *doing, Point *point)
{
    tool_progress("%s/%s: %s, %s", sweeper->sweep->study->name, sweeper->sweep->experiment->name,
                  doing, point_describe(point));
}

static Point *point_at(const Sweep *sweep, int curve, int size)
{
    return sweep->points.items[curve * sweep->size_count + size];
}

static bool is_due(const Point *point)
{
    return !point->is_settled && point_can_go_on(point);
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
static uint64_t choose_keys(const Sweep *sweep, int round, int curve)
{
    int cycle = round - round % sweep->planned_rounds;
    return random_derive(sweep->options->seed, cycle + (round + curve) % sweep->planned_rounds);
}

static void run_round(Sweeper *sweeper)
{
    Sweep *sweep = sweeper->sweep;
    int round = sweep->rounds.count++;
    sweep->rounds.generations[round] = sweeper->generation;
    const char *doing =
        arena_format(sweeper->arena, "round %d of %d%s", round + 1, sweep->planned_rounds,
                     round < sweep->planned_rounds ? "" : ", to settle a doubt");
    double yardstick = yardstick_measure(sweeper->yardstick, FULL_EFFORT.slice_nanoseconds);

    uint64_t state = ~random_derive(sweep->options->seed, round);
    const int *curves = random_order(sweeper->arena, sweep->curves.count, &state);
    for (int i = 0; i < sweep->curves.count; i++) {
        const int *sizes = random_order(sweeper->arena, sweep->size_count, &state);
        for (int j = 0; j < sweep->size_count; j++) {
            Point *point = point_at(sweep, curves[i], sizes[j]);
            if (!is_due(point)) {
                continue;
            }
            show_progress(sweeper, doing, point);
            Sample sample = run_point(point, choose_keys(sweep, round, curves[i]), round == 0);
            sample.metrics[METRIC_YARDSTICK] = sample.operations > 0 ? yardstick : NAN;
            point->samples[round] = sample;
        }
    }
}

/* What is set up first gets other memory than what comes last, so that order is random too. */
static void prepare_generation(const Sweeper *sweeper, Arena *arena, List *stages)
{
    const Sweep *sweep = sweeper->sweep;
    uint64_t state = random_derive(~sweep->options->seed, sweeper->generation);
    const int *sizes = random_order(arena, sweep->size_count, &state);
    const int *curves = random_order(arena, sweep->curves.count, &state);

    /* The first time, a mistake in the study should show at once, on the smallest database. */
    bool is_first = sweeper->generation == 0;
    for (int i = 0; i < sweep->size_count; i++) {
        for (int j = 0; j < sweep->curves.count; j++) {
            Point *point = point_at(sweep, is_first ? j : curves[j], is_first ? i : sizes[i]);
            if (is_due(point)) {
                show_progress(sweeper, "setting up", point);
                prepare_point(point, arena, stages);
            }
        }
    }
}

static void run_generation(Sweeper *sweeper, int round_count)
{
    Sweep *sweep = sweeper->sweep;
    Arena *arena = arena_create_child(sweeper->arena);
    List stages = {0};
    if (sweep->experiment->mode == MODE_REPEAT) {
        prepare_generation(sweeper, arena, &stages);
    }
    for (int round = 0; round < round_count && !tool_is_interrupted(); round++) {
        run_round(sweeper);
    }
    list_for_each (Stage, stage, &stages) {
        stage_check(stage);
    }
    arena_destroy(arena);
    sweeper->generation++;
    for (int i = 0; i < sweep->curves.count; i++) {
        curve_summarize(sweep, sweep->curves.items[i], i > 0 ? sweep->curves.items[i - 1] : NULL);
    }
}

/* Wants both points again if their comparison is undecided, and returns whether it is. */
static bool doubt(Point *one, Point *other)
{
    if (one == other || !one->has[METRIC_TIME] || !other->has[METRIC_TIME] ||
        statistics_judge(point_ratio(one, other)) != VERDICT_TOO_NOISY) {
        return false;
    }
    one->is_settled = other->is_settled = false;
    return true;
}

/* The comparisons that a report makes: each curve's ends, each row with the next, the two best. */
static bool want_undecided_points(const Sweep *sweep)
{
    list_for_each (Point, point, &sweep->points) {
        point->is_settled = true;
    }
    int last = sweep->size_count - 1;
    const Curve *fastest = curve_find_least(sweep, last, METRIC_TIME, NULL);
    const Curve *second = curve_find_least(sweep, last, METRIC_TIME, fastest);
    bool has_doubt = second != NULL && doubt(&fastest->points[last], &second->points[last]);
    const Curve *above = NULL;
    list_for_each (const Curve, curve, &sweep->curves) {
        has_doubt |= doubt(&curve->points[last], &curve->points[0]);
        if (above != NULL) {
            has_doubt |= doubt(&curve->points[last], &above->points[last]);
        }
        above = curve;
    }
    return has_doubt;
}

static void warn_of_disturbances(const Sweep *sweep)
{
    if (sweep->was_busy) {
        tool_warn("the machine is busy, so times are longer and noisier than they should be");
    }
    double wanted_rate = sweep->experiment->background_rate;
    list_for_each (const Point, point, &sweep->points) {
        const Estimate *reads =
            curve_estimate(point->curve, point->size, metric_find("pages_read"));
        if (reads != NULL && reads->value > 0.001) {
            tool_warn("%s read pages from disk while timed; raise shared_buffers",
                      point_describe(point));
        }
        const Estimate *rate = curve_estimate(point->curve, point->size, METRIC_BACKGROUND_RATE);
        if (rate != NULL && rate->value < 0.8 * wanted_rate) {
            tool_warn("beside %s, the background script managed %.3g passes a second of %g",
                      point_describe(point), rate->value, wanted_rate);
        }
    }
}

static const Effort *choose_effort(const SweepOptions *options)
{
    if (instructions_are_under_callgrind()) {
        return &CALLGRIND_EFFORT;
    }
    return options->is_quick ? &QUICK_EFFORT : &FULL_EFFORT;
}

static void allocate_rounds(Arena *arena, Sweep *sweep, int most_rounds)
{
    sweep->rounds.generations = ARENA_NEW_ARRAY(arena, int, most_rounds);
    list_for_each (Point, point, &sweep->points) {
        point->samples = ARENA_NEW_ARRAY(arena, Sample, most_rounds);
        for (int round = 0; round < most_rounds; round++) {
            point->samples[round] = sample_create();
        }
    }
}

void sweeper_run(Arena *arena, Sweep *sweep)
{
    const SweepOptions *options = sweep->options;
    const Effort *effort = choose_effort(options);
    bool repeats = sweep->experiment->mode == MODE_REPEAT;
    int usual_rounds = repeats ? effort->repeated_rounds : FRESH_ROUNDS;
    int planned = options->rounds > 0 ? options->rounds : usual_rounds;
    bool may_add_rounds =
        (options->rounds == 0 || options->budget > 0) && !instructions_are_under_callgrind();
    int most_rounds = may_add_rounds ? MOST_TIMES_THE_PLAN * planned : planned;
    sweep->effort = effort;
    sweep->planned_rounds = planned;
    allocate_rounds(arena, sweep, most_rounds);

    Sweeper sweeper = {.arena = arena_create_child(arena), .sweep = sweep};
    sweeper.yardstick = yardstick_create(sweeper.arena);
    double budget = options->budget > 0 ? options->budget : effort->budget_seconds;
    int64_t end_of_budget = clock_now() + (int64_t)(budget * 1e9);
    int generations = repeats && planned >= effort->generations ? effort->generations : planned;
    for (int left = generations; left > 0 && !tool_is_interrupted(); left--) {
        run_generation(&sweeper, (planned - sweep->rounds.count) / left);
    }
    int step = planned / generations;
    while (sweep->rounds.count + step <= most_rounds && clock_now() < end_of_budget &&
           !tool_is_interrupted() && want_undecided_points(sweep)) {
        run_generation(&sweeper, step);
    }

    sweep->was_busy = yardstick_was_crowded(sweeper.yardstick);
    arena_destroy(sweeper.arena);
    tool_clear_progress();
    warn_of_disturbances(sweep);
}
