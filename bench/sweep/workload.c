#include "bench/sweep/workload.h"

#include "bench/base/program.h"
#include "bench/base/random.h"
#include "bench/database/interruption.h"
#include "bench/pgbench/pgbench.h"
#include "bench/sweep/instructions.h"
#include "bench/sweep/psql_runner.h"
#include "engine/base/backend.h"
#include "frontend/thread.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Reading the clock costs as much as a fiftieth of the fastest pass, so fast ones are batched. */
enum {
    SHORTEST_BATCH_NANOSECONDS = 100000
};

typedef struct Client {
    Workload *workload;
    Link *link;
    Pgbench *pgbench; /* One of these two. */
    PsqlRunner *psql;
    pthread_t thread;

    int64_t passes; /* In this run. */
    bool has_failed;
    int64_t start_time;
    int64_t end_time;
    uint64_t counters_before[MOST_COUNTERS];
} Client;

struct Workload {
    Stage *stage;
    const Point *point;
    const char *path;
    int64_t operations_per_pass;
    Client *clients;
    int client_count;
    Ration ration;
    pthread_barrier_t start_line;
};

/* pgbench's automatic variables come first, so that the study's own override them. */
static List list_variables(Arena *arena, const Point *point, int client_number)
{
    const char *seed = arena_format(arena, "%" PRIu64, point->sweep->options->seed);
    const char *automatic[][2] = {
        {"client_id", arena_format(arena, "%d", client_number)},
        {"default_seed", seed},
        {"random_seed", seed},
        {"scale", "1"},
    };
    List variables = {0};
    for (int i = 0; i < ARRAY_LENGTH(automatic); i++) {
        list_append(arena, &variables,
                    definition_create(arena, automatic[i][0], automatic[i][1], "pgbench"));
    }
    list_append_all(arena, &variables, &point->variables);
    return variables;
}

static void create_client(Workload *workload, int number, const List *settings)
{
    const Experiment *experiment = workload->point->sweep->experiment;
    Client *client = &workload->clients[number];
    client->workload = workload;
    client->link = experiment->runs_on_setup_connection && number == 0
                       ? workload->stage->setup_link
                       : interruption_watch(database_connect(workload->stage->database));
    list_for_each (const Definition, setting, settings) {
        if (!database_set(client->link, setting) && !program_is_interrupted()) {
            program_fail("%s: %s", setting->origin, client->link->message);
        }
    }

    List variables = list_variables(client->link->arena, workload->point, number);
    if (experiment->language == LANGUAGE_PGBENCH) {
        client->pgbench =
            pgbench_read(client->link, workload->path, experiment->protocol, &variables);
    } else {
        client->psql = psql_runner_create(client->link, &variables, experiment->expected_sqlstate);
    }
}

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
    Workload *workload = ARENA_NEW(stage->database->arena, Workload);
    *workload = (Workload){
        .stage = stage,
        .point = point,
        .path = path,
        .operations_per_pass = count_operations_per_pass(point),
        .clients = ARENA_NEW_ARRAY(stage->database->arena, Client, client_count),
        .client_count = client_count,
    };
    for (int number = 0; number < client_count; number++) {
        create_client(workload, number, settings);
    }
    return workload;
}

typedef enum PassOutcome {
    PASS_DONE,
    PASS_LOST, /* To a deadlock or a serialization failure, as pgbench allows. */
    PASS_FAILED,
} PassOutcome;

static PassOutcome fail_for_lack_of_error(Client *client)
{
    link_fail(client->link,
              &(ExeclabReport){.sqlstate = "", .message = "the expected error did not come"});
    return PASS_FAILED;
}

static PassOutcome run_pgbench_pass(Client *client, const char *expected)
{
    Link *link = client->link;
    if (pgbench_run(client->pgbench)) {
        return expected == NULL ? PASS_DONE : fail_for_lack_of_error(client);
    }
    bool is_expected = expected != NULL && strcmp(link->sqlstate, expected) == 0;
    bool is_lost = strcmp(link->sqlstate, SQLSTATE_SERIALIZATION_FAILURE) == 0 ||
                   strcmp(link->sqlstate, SQLSTATE_DEADLOCK_DETECTED) == 0;
    if (link->methods->is_in_transaction(link)) {
        link_query(link, "ROLLBACK", NULL, NULL);
    }
    if (is_expected) {
        return PASS_DONE;
    }
    return is_lost ? PASS_LOST : PASS_FAILED;
}

static PassOutcome run_pass(Client *client)
{
    const char *expected = client->workload->point->sweep->experiment->expected_sqlstate;
    if (client->pgbench != NULL) {
        return run_pgbench_pass(client, expected);
    }
    client->psql->expected_errors = 0;
    if (!script_run_file(client->psql->script, client->workload->path)) {
        return PASS_FAILED;
    }
    return expected == NULL || client->psql->expected_errors > 0 ? PASS_DONE
                                                                 : fail_for_lack_of_error(client);
}

static void run_batch(Client *client, int64_t passes)
{
    for (int64_t i = 0; i < passes && !client->has_failed && !program_is_interrupted(); i++) {
        PassOutcome outcome = run_pass(client);
        client->passes += outcome == PASS_DONE;
        client->has_failed = outcome == PASS_FAILED;
    }
}

static void *run_client(void *argument)
{
    Client *client = argument;
    Ration ration = client->workload->ration;
    pthread_barrier_wait(&client->workload->start_line);
    client->start_time = client->end_time = clock_now();
    for (int64_t batch = ration.passes > 0 ? ration.passes : 1;;) {
        int64_t batch_start = client->end_time;
        run_batch(client, batch);
        client->end_time = clock_now();
        bool is_time_up = client->end_time - client->start_time >= ration.nanoseconds;
        if ((is_time_up && client->passes > 0) || client->has_failed || program_is_interrupted()) {
            return NULL;
        }
        batch *= client->end_time - batch_start < SHORTEST_BATCH_NANOSECONDS ? 2 : 1;
    }
}

/* The first client runs on this thread, so that a lone one stays on its processor. */
static void run_clients(Workload *workload)
{
    pthread_barrier_init(&workload->start_line, NULL, workload->client_count);
    for (int i = 1; i < workload->client_count; i++) {
        if (!thread_start(&workload->clients[i].thread, run_client, &workload->clients[i])) {
            program_fail("cannot start a thread for client %d", i);
        }
    }
    run_client(&workload->clients[0]);
    for (int i = 1; i < workload->client_count; i++) {
        pthread_join(workload->clients[i].thread, NULL);
    }
    pthread_barrier_destroy(&workload->start_line);
}

static void fail_if_failed(const Workload *workload, const Client *client)
{
    if (program_is_interrupted()) {
        return;
    }
    if (!client->has_failed) {
        if (client->link->methods->is_in_transaction(client->link)) {
            program_fail("%s: the script ends inside a transaction", workload->path);
        }
        return;
    }
    const char *where = client->pgbench != NULL ? client->pgbench->failed_at : NULL;
    const char *why = client->link->message;
    program_fail("%s: %s (%s)", where != NULL ? where : workload->path,
                 why != NULL ? why : "the script failed",
                 layout_describe(client->link->arena, workload->point));
}

static void add_counters(Sample *sample, const Client *client, bool is_first)
{
    uint64_t totals[MOST_COUNTERS];
    bool has_counters = client->link->methods->read_counters(client->link, totals);
    for (int counter = 0; counter < link_counter_count(); counter++) {
        double *sum = &sample->metrics[FIRST_COUNTER_METRIC + counter];
        if (!has_counters) {
            *sum = NAN;
        } else if (is_first || counter < FIRST_SERVER_COUNTER) {
            *sum += (double)(totals[counter] - client->counters_before[counter]);
        }
    }
}

static Sample take_sample(Workload *workload, double instructions)
{
    Sample sample = {.metrics[METRIC_INSTRUCTIONS] = instructions};
    int64_t start_time = INT64_MAX;
    int64_t end_time = 0;
    for (int i = 0; i < workload->client_count; i++) {
        const Client *client = &workload->clients[i];
        sample.operations += client->passes * workload->operations_per_pass;
        start_time = client->start_time < start_time ? client->start_time : start_time;
        end_time = client->end_time > end_time ? client->end_time : end_time;
        add_counters(&sample, client, i == 0);
    }
    sample.metrics[METRIC_TIME] = (double)(end_time - start_time);
    for (int metric = 0; metric < metric_count(); metric++) {
        sample.metrics[metric] /= (double)sample.operations;
    }
    return sample;
}

Sample workload_run(Workload *workload, Ration ration)
{
    workload->ration = ration;
    for (int i = 0; i < workload->client_count; i++) {
        Client *client = &workload->clients[i];
        client->passes = 0;
        client->link->methods->read_counters(client->link, client->counters_before);
        if (client->pgbench != NULL) {
            client->pgbench->calculation.random_state = random_derive(ration.seed, i);
        }
    }
    int counting = ration.counts_instructions ? instructions_start() : 0;
    run_clients(workload);
    double instructions = ration.counts_instructions ? instructions_stop(counting) : NAN;
    for (int i = 0; i < workload->client_count; i++) {
        fail_if_failed(workload, &workload->clients[i]);
    }

    const Experiment *experiment = workload->point->sweep->experiment;
    Link *link = workload->stage->setup_link;
    if (experiment->finish != NULL && !link_query(link, experiment->finish, NULL, NULL) &&
        !program_is_interrupted()) {
        program_fail("%s: %s: %s", study_origin(experiment, "finish"), experiment->finish,
                     link->message);
    }
    Sample sample = take_sample(workload, instructions);
    if (workload->path == experiment->run) {
        workload->stage->operations += sample.operations;
    }
    return sample;
}
