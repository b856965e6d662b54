#include "bench/sweep/workload.h"

#include "bench/base/random.h"
#include "bench/base/tool.h"
#include "bench/sweep/instructions.h"
#include "frontend/thread.h"

#include <math.h>
#include <unistd.h>

enum {
    /* Reading the clock costs a fiftieth of the fastest pass, so fast ones are batched. */
    SHORTEST_BATCH_NANOSECONDS = 100000,
    LONGEST_NAP_MICROSECONDS = 20000,
    MOST_TIMES_THE_RATION = 10,
    READINGS_TO_TIME_THE_CLOCK = 100,
};

typedef struct Client {
    Workload *workload;
    Player player;
    pthread_t thread;
    double *latencies; /* Of each pass, if there is a background script. */
    int latency_capacity;

    int64_t passes; /* From here on, of one run. */
    int latency_count;
    bool has_failed;
    int64_t start_time;
    int64_t end_time;
    PhaseClock clock;
    uint64_t counters_before[COUNTER_COUNT];
} Client;

struct Workload {
    Stage *stage;
    Point *point;
    bool is_control;
    int64_t operations_per_pass;
    Client *clients;
    int client_count;
    List links; /* Each client's. */
    Ration ration;
    pthread_barrier_t start_line;
};

struct Background {
    Point *point;
    Stage *stage;
    Player player;
    int64_t period;
    pthread_t thread;

    int64_t start_time;
    int64_t duration;
    atomic_bool is_running; /* A pass is under way or still to come, so the clients go on. */
    atomic_bool must_stop;
    int64_t passes;
    int64_t busy_nanoseconds;
    bool has_failed;
};

Background *workload_create_background(Stage *stage, Point *point)
{
    const Experiment *experiment = point->sweep->experiment;
    Link *link = link_watch(database_connect(stage->database));
    point_apply_settings(point, link, &point->connection_settings);

    /* DDL takes no parameters, so the variables are pasted in. */
    Role role = {experiment->background, experiment->background_language, PROTOCOL_SIMPLE, NULL};
    List variables = point_client_variables(point, link->arena, point->sweep->clients);
    Background *background = ARENA_NEW(link->arena, Background);
    background->point = point;
    background->stage = stage;
    background->player = player_create(link, role, &variables);
    background->period = (int64_t)ceil(1e9 / experiment->background_rate);
    return background;
}

/* Returns false if the run ends before then. */
static bool sleep_until(const Background *background, int64_t time)
{
    int64_t end = background->duration > 0 ? background->start_time + background->duration : 0;
    for (;;) {
        int64_t now = clock_now();
        bool is_over = end != 0 && (time >= end || now >= end);
        if (is_over || background->must_stop || tool_is_interrupted()) {
            return false;
        }
        if (now >= time) {
            return true;
        }
        usleep((useconds_t)fmin((double)(time - now) / 1000, LONGEST_NAP_MICROSECONDS));
    }
}

static void *run_background(void *argument)
{
    Background *background = argument;
    Link *link = background->player.link;
    int64_t due = background->start_time;
    do {
        int64_t start = clock_now();
        link->deadline = start + background->point->time_limit;
        PassOutcome outcome = player_run_pass(&background->player);
        background->has_failed = outcome == PASS_FAILED || link_is_overdue(link);
        if (background->has_failed) {
            break;
        }
        link->deadline = 0;
        background->busy_nanoseconds += clock_now() - start;
        background->passes++;
        due += background->period;
    } while (sleep_until(background, due));
    background->is_running = false;
    return NULL;
}

/* Begins a pass now and at each period, for that long, or until it is stopped if that is 0. */
static void start_background(Background *background, int64_t nanoseconds, uint64_t seed)
{
    player_seed(&background->player, seed);
    background->duration = nanoseconds;
    background->passes = 0;
    background->busy_nanoseconds = 0;
    background->must_stop = false;
    background->is_running = true;
    background->start_time = clock_now();
    if (!thread_start(&background->thread, run_background, background)) {
        tool_fail("cannot start a thread for the background script");
    }
}

/* Waits for the last pass, and adds its metrics to the sample. A failed pass fails the point. */
static void stop_background(Background *background, Sample *sample)
{
    background->must_stop = true;
    pthread_join(background->thread, NULL);
    if (!point_accept_run(background->point, &background->player, background->has_failed)) {
        background->stage->has_broken_pass = true;
        return;
    }
    double passes = (double)background->passes;
    double seconds = (double)(clock_now() - background->start_time) / 1e9;
    sample->metrics[METRIC_BACKGROUND_TIME] = (double)background->busy_nanoseconds / passes;
    sample->metrics[METRIC_BACKGROUND_RATE] = passes / seconds;
}

static int64_t count_operations_per_pass(Point *point)
{
    const Experiment *experiment = point->sweep->experiment;
    const char *text = experiment->operations;
    const char *name = *text == ':' ? text + 1 : text;
    const char *variable = definition_find(&point->variables, name);
    return definition_parse_number(variable != NULL ? variable : text, 1,
                                   study_origin(experiment, "operations"));
}

Workload *workload_create(Stage *stage, Point *point, const List *settings, const char *path,
                          int client_count)
{
    const Experiment *experiment = point->sweep->experiment;
    Arena *arena = stage->database->arena;
    Workload *workload = ARENA_NEW(arena, Workload);
    *workload = (Workload){
        .stage = stage,
        .point = point,
        .is_control = path != experiment->run,
        .operations_per_pass = count_operations_per_pass(point),
        .clients = ARENA_NEW_ARRAY(arena, Client, client_count),
        .client_count = client_count,
    };
    Role role = {path, experiment->language, experiment->protocol, experiment->expected_sqlstate};
    for (int number = 0; number < client_count; number++) {
        Link *link = experiment->runs_on_setup_connection && number == 0
                         ? stage->setup_link
                         : link_watch(database_connect(stage->database));
        point_apply_settings(point, link, settings);
        List variables = point_client_variables(point, link->arena, number);
        workload->clients[number].workload = workload;
        workload->clients[number].player = player_create(link, role, &variables);
        list_append(arena, &workload->links, link);
    }
    return workload;
}

static void keep_latency(Client *client, double nanoseconds)
{
    client->latencies =
        arena_grow_array(client->player.link->arena, client->latencies, client->latency_count,
                         &client->latency_capacity, sizeof(double));
    client->latencies[client->latency_count++] = nanoseconds;
}

/* Returns how long it took. A pass that is lost does not renew the time limit. */
static int64_t run_batch(Client *client, int64_t passes)
{
    Link *link = client->player.link;
    int64_t passes_before = client->passes;
    for (int64_t i = 0; i < passes && !client->has_failed && !tool_is_interrupted(); i++) {
        PassOutcome outcome = player_run_pass(&client->player);
        client->passes += outcome == PASS_DONE;
        client->has_failed = outcome == PASS_FAILED;
    }
    int64_t start_time = client->end_time;
    client->end_time = clock_now();
    client->has_failed |= client->end_time > link->deadline;
    if (client->passes > passes_before && !client->has_failed) {
        link->deadline = client->end_time + client->workload->point->time_limit;
    }
    return client->end_time - start_time;
}

static bool has_used_ration(const Client *client, const Ration *ration)
{
    if (ration->passes > 0) {
        return client->passes >= ration->passes;
    }
    int64_t nanoseconds = ration->nanoseconds;
    nanoseconds *= client->passes < ration->least_passes ? MOST_TIMES_THE_RATION : 1;
    return client->passes > 0 && client->end_time - client->start_time >= nanoseconds &&
           (ration->background == NULL || !ration->background->is_running);
}

static void *run_client(void *argument)
{
    Client *client = argument;
    const Ration *ration = &client->workload->ration;
    Link *link = client->player.link;
    pthread_barrier_wait(&client->workload->start_line);
    client->start_time = client->end_time = clock_now();
    link->deadline = client->start_time + client->workload->point->time_limit;
    if (ration->times_phases) {
        client->clock = (PhaseClock){.phase = PHASE_CLIENT, .last_reading = client->start_time};
        link->backend->phase_clock = &client->clock;
    }

    int64_t batch = 1;
    while (!has_used_ration(client, ration) && !client->has_failed && !tool_is_interrupted()) {
        int64_t nanoseconds = run_batch(client, batch);
        if (ration->background != NULL) {
            keep_latency(client, (double)nanoseconds);
        } else if (nanoseconds < SHORTEST_BATCH_NANOSECONDS && ration->passes == 0) {
            batch *= 2;
        }
    }

    if (ration->times_phases) {
        link->backend->phase_clock = NULL;
        client->clock.nanoseconds[client->clock.phase] +=
            client->end_time - client->clock.last_reading;
    }
    link->deadline = client->has_failed ? link->deadline : 0;
    return NULL;
}

/* The first client runs on this thread, so that a lone one stays on its processor. */
static void run_clients(Workload *workload)
{
    pthread_barrier_init(&workload->start_line, NULL, workload->client_count);
    for (int i = 1; i < workload->client_count; i++) {
        if (!thread_start(&workload->clients[i].thread, run_client, &workload->clients[i])) {
            tool_fail("cannot start a thread for client %d", i);
        }
    }
    run_client(&workload->clients[0]);
    for (int i = 1; i < workload->client_count; i++) {
        pthread_join(workload->clients[i].thread, NULL);
    }
    pthread_barrier_destroy(&workload->start_line);
}

static void add_counters(const Workload *workload, Sample *sample)
{
    double *sums = &sample->metrics[FIRST_COUNTER_METRIC];
    for (int i = 0; i < workload->client_count; i++) {
        const Client *client = &workload->clients[i];
        uint64_t totals[COUNTER_COUNT];
        if (!client->player.link->methods->read_counters(client->player.link, totals)) {
            return;
        }
        for (int counter = 0; counter < COUNTER_COUNT; counter++) {
            double count = (double)(totals[counter] - client->counters_before[counter]);
            if (i == 0 || counter < FIRST_SERVER_COUNTER) {
                sums[counter] = i == 0 ? count : sums[counter] + count;
            }
        }
    }
    for (int counter = 0; counter < COUNTER_COUNT; counter++) {
        sums[counter] /= (double)sample->operations;
    }
}

/* The least of a few tries, since a try can be interrupted. */
static double time_the_clock(void)
{
    double least = INFINITY;
    for (int try = 0; try < 5; try++) {
        int64_t start = clock_now();
        int64_t end = start;
        for (int i = 0; i < READINGS_TO_TIME_THE_CLOCK; i++) {
            end = clock_now();
        }
        least = fmin(least, (double)(end - start) / READINGS_TO_TIME_THE_CLOCK);
    }
    return least;
}

/* The clients run at once, so their mean is what adds up to the wall time. */
static void add_phases(const Workload *workload, Sample *sample)
{
    double reading_cost = time_the_clock();
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        double sum = 0;
        for (int i = 0; i < workload->client_count; i++) {
            const PhaseClock *clock = &workload->clients[i].clock;
            sum += (double)clock->nanoseconds[phase];
            sum -= (double)clock->readings[phase] * reading_cost;
        }
        sample->metrics[FIRST_PHASE_METRIC + phase] =
            fmax(sum, 0) / workload->client_count / (double)sample->operations;
    }
}

static void add_latencies(const Workload *workload, Sample *sample)
{
    static const double SHARES[] = {0.5, 0.99, 0.999, 1};
    Client *first = &workload->clients[0];
    for (int i = 1; i < workload->client_count; i++) {
        for (int pass = 0; pass < workload->clients[i].latency_count; pass++) {
            keep_latency(first, workload->clients[i].latencies[pass]);
        }
    }
    statistics_sort(first->latencies, first->latency_count);
    for (int i = 0; i < ARRAY_LENGTH(SHARES); i++) {
        int rank = (int)ceil(SHARES[i] * first->latency_count);
        sample->metrics[METRIC_LATENCY_P50 + i] = first->latencies[rank - 1];
    }
}

static void add_figures(const Workload *workload, Sample *sample)
{
    int64_t start_time = INT64_MAX;
    int64_t end_time = 0;
    for (int i = 0; i < workload->client_count; i++) {
        const Client *client = &workload->clients[i];
        start_time = client->start_time < start_time ? client->start_time : start_time;
        end_time = client->end_time > end_time ? client->end_time : end_time;
    }
    sample->metrics[METRIC_TIME] = (double)(end_time - start_time) / (double)sample->operations;
    add_counters(workload, sample);
    if (workload->ration.times_phases) {
        add_phases(workload, sample);
    }
    if (workload->ration.background != NULL) {
        add_latencies(workload, sample);
    }
}

static void run_with_instruments(Workload *workload, Sample *sample)
{
    const Ration *ration = &workload->ration;
    const Database *database = workload->stage->database;
    int counter = ration->counts_instructions ? instructions_start(database, &workload->links) : -1;
    if (ration->background != NULL) {
        start_background(ration->background, ration->nanoseconds, ~ration->seed);
    }
    if (ration->counts_locks) {
        player_begin_census(&workload->clients[0].player);
    }
    run_clients(workload);
    if (ration->counts_locks) {
        sample->metrics[METRIC_LOCKS_HELD] = player_end_census(&workload->clients[0].player);
    }
    if (ration->background != NULL) {
        stop_background(ration->background, sample);
    }
    for (int i = 0; i < workload->client_count; i++) {
        sample->operations += workload->clients[i].passes * workload->operations_per_pass;
    }
    if (ration->counts_instructions) {
        sample->metrics[METRIC_INSTRUCTIONS] =
            instructions_stop(database, &workload->links, counter, sample->operations,
                              workload->is_control ? NULL : workload->point);
    }
}

Sample workload_run(Workload *workload, Ration ration)
{
    Point *point = workload->point;
    Sample sample = sample_create();
    if (!point_can_go_on(point)) {
        return sample;
    }
    if (ration.background != NULL) {
        int64_t period = ration.background->period;
        ration.nanoseconds = (ration.nanoseconds + period - 1) / period * period;
    }
    workload->ration = ration;
    for (int i = 0; i < workload->client_count; i++) {
        Client *client = &workload->clients[i];
        client->passes = 0;
        client->latency_count = 0;
        client->player.link->methods->read_counters(client->player.link, client->counters_before);
        player_seed(&client->player, random_derive(ration.seed, i));
    }

    run_with_instruments(workload, &sample);
    for (int i = 0; i < workload->client_count; i++) {
        const Client *client = &workload->clients[i];
        workload->stage->has_broken_pass |=
            !point_accept_run(point, &client->player, client->has_failed);
    }
    workload->stage->operations += workload->is_control ? 0 : sample.operations;
    stage_finish_run(workload->stage, point);
    if (!point_can_go_on(point)) {
        return sample_create();
    }
    add_figures(workload, &sample);
    return sample;
}
