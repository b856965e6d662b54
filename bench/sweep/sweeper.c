/*
 * sweeper.c: the order in which points are measured. Every round visits every point once, in seeded
 * random order, so that a drift in the machine's speed falls on all alike. After a few rounds, a
 * generation, all databases and connections are made anew, so that no point is stuck with one
 * lucky or unlucky place in memory. Points that are still too noisy to compare get more of those.
 */
#include "bench/sweep/sweeper.h"
#include "bench/base/random.h"
#include "bench/base/tool.h"
#include "bench/sweep/instructions.h"
#include "bench/sweep/trial.h"
#include "bench/sweep/yardstick.h"

#include <math.h>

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
    MOST_TIMES_THE_PLAN = 5, /* No point gets more rounds than this many times those planned. */
};

typedef struct Sweeper {
    Arena *arena;
    Sweep *sweep;
    const Effort *effort;
    Yardstick *yardstick;
    Trial *trials; /* By curve, then by size. */
    int generation;
} Sweeper;

static void show_progress(const Sweeper *sweeper, const char *doing, const Point *point)
{
    tool_progress("%s/%s: %s, %s", sweeper->sweep->study->name, sweeper->sweep->experiment->name,
                  doing, point_describe(point));
}

static Trial *trial_at(const Sweeper *sweeper, int curve, int size)
{
    return &sweeper->trials[curve * sweeper->sweep->size_count + size];
}

static bool is_due(const Trial *trial)
{
    return trial->is_wanted && point_can_go_on(trial->point);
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
            Trial *trial = trial_at(sweeper, curves[i], sizes[j]);
            if (!is_due(trial)) {
                continue;
            }
            show_progress(sweeper, doing, trial->point);
            Sample sample = trial_run(trial, choose_keys(sweep, round, curves[i]), round == 0);
            sample.metrics[METRIC_YARDSTICK] = sample.operations > 0 ? yardstick : NAN;
            trial->point->measurement->samples[round] = sample;
        }
    }
}

/* What is set up first gets other memory than what comes last, so that order is random too. */
static void prepare_trials(const Sweeper *sweeper, Arena *arena, List *stages)
{
    const Sweep *sweep = sweeper->sweep;
    uint64_t state = random_derive(~sweep->options->seed, sweeper->generation);
    const int *sizes = random_order(arena, sweep->size_count, &state);
    const int *curves = random_order(arena, sweep->curves.count, &state);

    /* The first time, a mistake in the study should show at once, on the smallest database. */
    bool is_first = sweeper->generation == 0;
    for (int i = 0; i < sweep->size_count; i++) {
        for (int j = 0; j < sweep->curves.count; j++) {
            Trial *trial = trial_at(sweeper, is_first ? j : curves[j], is_first ? i : sizes[i]);
            if (is_due(trial)) {
                show_progress(sweeper, "setting up", trial->point);
                trial_prepare(trial, arena, stages);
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
        prepare_trials(sweeper, arena, &stages);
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
static bool doubt(const Sweeper *sweeper, const Measurement *one, const Measurement *other)
{
    if (one == other || !one->has[METRIC_TIME] || !other->has[METRIC_TIME] ||
        statistics_judge(measurement_ratio(sweeper->sweep, one, other)) != VERDICT_TOO_NOISY) {
        return false;
    }
    for (int i = 0; i < sweeper->sweep->points.count; i++) {
        const Measurement *measurement = sweeper->trials[i].point->measurement;
        sweeper->trials[i].is_wanted |= measurement == one || measurement == other;
    }
    return true;
}

/* The comparisons that a report makes: each curve's ends, each row with the next, the two best. */
static bool want_undecided_points(const Sweeper *sweeper)
{
    const Sweep *sweep = sweeper->sweep;
    for (int i = 0; i < sweep->points.count; i++) {
        sweeper->trials[i].is_wanted = false;
    }
    int last = sweep->size_count - 1;
    const Curve *fastest = curve_find_least(sweep, last, METRIC_TIME, NULL);
    const Curve *second = curve_find_least(sweep, last, METRIC_TIME, fastest);
    bool has_doubt =
        second != NULL && doubt(sweeper, &fastest->measurements[last], &second->measurements[last]);
    const Curve *above = NULL;
    list_for_each (const Curve, curve, &sweep->curves) {
        has_doubt |= doubt(sweeper, &curve->measurements[last], &curve->measurements[0]);
        if (above != NULL) {
            has_doubt |= doubt(sweeper, &curve->measurements[last], &above->measurements[last]);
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

Sweep *sweep_plan(Arena *arena, const Study *study, const Experiment *experiment,
                  const SweepOptions *options)
{
    const Effort *effort = choose_effort(options);
    int rounds = experiment->mode == MODE_REPEAT ? effort->repeated_rounds : FRESH_ROUNDS;
    Sweep *sweep = ARENA_NEW(arena, Sweep);
    *sweep = (Sweep){
        .study = study,
        .experiment = experiment,
        .options = options,
        .clients = options->clients > 0 ? options->clients : experiment->clients,
        .is_served = options->peers.count > 0 && !instructions_are_under_callgrind(),
        .planned_rounds = options->rounds > 0 ? options->rounds : rounds,
    };
    sweep->points = layout_points(arena, sweep);
    return sweep;
}

static Sweeper create_sweeper(Arena *arena, Sweep *sweep, int most_rounds)
{
    Sweeper sweeper = {.sweep = sweep, .effort = choose_effort(sweep->options)};
    sweeper.arena = arena_create_child(arena);
    sweeper.yardstick = yardstick_create(sweeper.arena);
    sweeper.trials = ARENA_NEW_ARRAY(sweeper.arena, Trial, sweep->points.count);
    sweep->rounds.generations = ARENA_NEW_ARRAY(arena, int, most_rounds);
    for (int i = 0; i < sweep->points.count; i++) {
        const Point *point = sweep->points.items[i];
        sweeper.trials[i] = (Trial){.point = point, .effort = sweeper.effort, .is_wanted = true};
        point->measurement->samples = ARENA_NEW_ARRAY(arena, Sample, most_rounds);
        for (int round = 0; round < most_rounds; round++) {
            point->measurement->samples[round] = sample_create();
        }
    }
    return sweeper;
}

void sweep_run(Arena *arena, Sweep *sweep)
{
    const SweepOptions *options = sweep->options;
    int planned = sweep->planned_rounds;
    bool may_add_rounds =
        (options->rounds == 0 || options->budget > 0) && !instructions_are_under_callgrind();
    int most_rounds = may_add_rounds ? MOST_TIMES_THE_PLAN * planned : planned;
    Sweeper sweeper = create_sweeper(arena, sweep, most_rounds);
    double budget = options->budget > 0 ? options->budget : sweeper.effort->budget_seconds;
    int64_t end_of_budget = clock_now() + (int64_t)(budget * 1e9);

    bool is_short = sweep->experiment->mode != MODE_REPEAT || planned < sweeper.effort->generations;
    int generations = is_short ? planned : sweeper.effort->generations;
    for (int left = generations; left > 0 && !tool_is_interrupted(); left--) {
        run_generation(&sweeper, (planned - sweep->rounds.count) / left);
    }
    int step = planned / generations;
    while (sweep->rounds.count + step <= most_rounds && clock_now() < end_of_budget &&
           !tool_is_interrupted() && want_undecided_points(&sweeper)) {
        run_generation(&sweeper, step);
    }

    sweep->was_busy = yardstick_was_crowded(sweeper.yardstick);
    arena_destroy(sweeper.arena);
    tool_clear_progress();
    warn_of_disturbances(sweep);
}
