#include "bench/sweep/workload.h"

#include "bench/base/random.h"
#include "bench/base/tool.h"
#include "bench/database/interruption.h"
#include "bench/database/lock_census.h"
#include "bench/sweep/background.h"
#include "bench/sweep/instructions.h"
#include "frontend/thread.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* Reading the clock costs a fiftieth of the fastest pass, so fast ones are batched. */
    SHORTEST_BATCH_NANOSECONDS = 100000,
    MOST_TIMES_THE_RATION = 10,
    READINGS_TO_TIME_THE_CLOCK = 100,
};

typedef struct Client {
    Workload *workload;
    Player player;
    pthread_t thread;
    int64_t *latencies; /* Of each pass, if there is a background script. */
    int latency_capacity;

    int64_t passes; /* From here on, of one run. */
    int latency_count;
    bool has_failed;
    int64_t start_time;
    int64_t end_time;
    PhaseClock clock;
    uint64_t counters_before[MOST_COUNTERS];
} Client;

struct Workload {
    Stage *stage;
    const Point *point;
    bool is_control;
    int64_t operations_per_pass;
    Client *clients;
    int client_count;
    List links; /* Each client's. */
    Ration ration;
    pthread_barrier_t start_line;
};

static int64_t count_operations_per_pass(const Point *point)
{
    const Experiment *experiment = point->sweep->experiment;
    const char *text = experiment->operations;
    const char *name = *text == ':' ? text + 1 : text;
    const char *variable = definition_find(&point->variables, name);
    return definition_parse_number(variable != NULL ? variable : text, 1,
                                   study_origin(experiment, "operations"));
}

Workload *workload_create(Stage *stage, const Point *point, const List *settings, const char *path,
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
                         : interruption_watch(database_connect(stage->database));
        point_apply_settings(point, link, settings);
        List variables = point_client_variables(point, link->arena, number);
        workload->clients[number].workload = workload;
        workload->clients[number].player = player_create(link, role, &variables);
        list_append(arena, &workload->links, link);
    }
    return workload;
}

static void keep_latency(Client *client, int64_t nanoseconds)
{
    client->latencies =
        arena_grow_array(client->player.link->arena, client->latencies, client->latency_count,
                         &client->latency_capacity, sizeof(int64_t));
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
           (ration->background == NULL || !background_is_running(ration->background));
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
            keep_latency(client, nanoseconds);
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

static void run_clients_with_census(Workload *workload, Sample *sample)
{
    Player *player = &workload->clients[0].player;
    LockCensus *census = lock_census_create(player->link);
    player_redirect(player, &census->link);
    run_clients(workload);
    player_redirect(player, lock_census_end(census));
    sample->metrics[METRIC_LOCKS_HELD] = census->most_held;
}

static void add_counters(const Workload *workload, Sample *sample)
{
    double *sums = &sample->metrics[FIRST_COUNTER_METRIC];
    for (int i = 0; i < workload->client_count; i++) {
        const Client *client = &workload->clients[i];
        uint64_t totals[MOST_COUNTERS];
        if (!client->player.link->methods->read_counters(client->player.link, totals)) {
            return;
        }
        for (int counter = 0; counter < link_counter_count(); counter++) {
            double count = (double)(totals[counter] - client->counters_before[counter]);
            if (i == 0 || counter < FIRST_SERVER_COUNTER) {
                sums[counter] = i == 0 ? count : sums[counter] + count;
            }
        }
    }
    for (int counter = 0; counter < link_counter_count(); counter++) {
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

static int compare_latencies(const void *left, const void *right)
{
    return (*(const int64_t *)left > *(const int64_t *)right) -
           (*(const int64_t *)left < *(const int64_t *)right);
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
    qsort(first->latencies, first->latency_count, sizeof(int64_t), compare_latencies);
    for (int i = 0; i < ARRAY_LENGTH(SHARES); i++) {
        int rank = (int)ceil(SHARES[i] * first->latency_count);
        sample->metrics[METRIC_LATENCY_P50 + i] = (double)first->latencies[rank - 1];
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
    InstructionCount count = {workload->stage->database, &workload->links, 0};
    if (ration->counts_instructions) {
        instructions_start(&count);
    }
    if (ration->background != NULL) {
        background_start(ration->background, ration->nanoseconds, ~ration->seed);
    }
    if (ration->counts_locks) {
        run_clients_with_census(workload, sample);
    } else {
        run_clients(workload);
    }
    if (ration->background != NULL) {
        background_stop(ration->background, sample);
    }
    for (int i = 0; i < workload->client_count; i++) {
        sample->operations += workload->clients[i].passes * workload->operations_per_pass;
    }
    if (ration->counts_instructions) {
        sample->metrics[METRIC_INSTRUCTIONS] = instructions_stop(
            &count, sample->operations, workload->is_control ? NULL : workload->point);
    }
}

Sample workload_run(Workload *workload, Ration ration)
{
    const Point *point = workload->point;
    Sample sample = sample_create();
    if (!point_can_go_on(point)) {
        return sample;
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
