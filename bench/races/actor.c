#include "bench/races/actor.h"

#include "bench/pgbench/formula.h"
#include "bench/races/text_list.h"
#include "engine/base/text_buffer.h"
#include "frontend/thread.h"

#include <time.h>

/* Nothing announces a pause or a lock wait, so the explorer looks. How often changes only speed. */
enum {
    POLL_NANOSECONDS = 50 * 1000,
    NANOSECONDS_PER_SECOND = 1000 * 1000 * 1000
};

static void dismiss(void *resource)
{
    Actor *actor = resource;
    if (actor->has_thread) {
        sem_post(&actor->started);
        pthread_join(actor->thread, NULL);
    }
    arena_destroy(actor->arena);
}

Actor *actor_create(Link *link, bool is_in_process, const List *aliases)
{
    Actor *actor = ARENA_NEW(link->arena, Actor);
    actor->link = link;
    actor->connection = is_in_process ? link->client.connection : NULL;
    actor->aliases = aliases;
    actor->arena = arena_create(NULL);
    sem_init(&actor->started, 0, 0);
    sem_init(&actor->finished, 0, 0);
    arena_on_reset(link->arena, dismiss, actor);
    return actor;
}

static void take_job(Actor *actor, Job job)
{
    arena_reset(actor->arena);
    actor->job = job;
    actor->job.arena = job.arena != NULL ? job.arena : actor->arena;
    actor->response = (Response){0};
}

static const char *apply_aliases(const Actor *actor, const char *sql)
{
    if (actor->aliases->count == 0) {
        return sql;
    }
    TextBuffer text = text_buffer(actor->arena);
    while (*sql != '\0') {
        size_t length = variable_name_length(sql);
        const char *word = arena_copy_substring(actor->arena, sql, length > 0 ? length : 1);
        const char *alias = definition_find(actor->aliases, word);
        text_buffer_append(&text, alias != NULL ? alias : word);
        sql += length > 0 ? length : 1;
    }
    return text.data;
}

static void keep_result(void *context, const Result *result)
{
    Actor *actor = context;
    actor->response.tag = result->tag;
    for (int number = 0; number < result->row_count; number++) {
        List *row = ARENA_NEW(actor->job.arena, List);
        for (int column = 0; column < result->column_count; column++) {
            list_append(actor->job.arena, row, result_cell(result, number, column));
        }
        list_append(actor->job.arena, &actor->response.rows, row);
    }
}

static void keep_error(void *context, const ExeclabReport *report)
{
    Actor *actor = context;
    if (link_is_failure(report)) {
        actor->response = (Response){.sqlstate = arena_copy_string(actor->arena, report->sqlstate),
                                     .message = arena_copy_string(actor->arena, report->message)};
    }
}

static const Response *respond(Actor *actor, bool has_succeeded)
{
    if (!has_succeeded) {
        actor->response =
            (Response){.sqlstate = actor->link->sqlstate, .message = actor->link->message};
    }
    return &actor->response;
}

const Response *actor_prepare(Actor *actor, const char *sql)
{
    if (actor->statement.prepared != NULL) {
        actor_run(actor, "DEALLOCATE explored");
    }
    take_job(actor, (Job){0});
    actor->statement = (LinkStatement){apply_aliases(actor, sql), .name = "explored"};
    bool is_prepared = actor->link->methods->prepare(actor->link, &actor->statement);
    actor->statement.sql = ""; /* The text goes with the response. */
    return respond(actor, is_prepared);
}

static const Response *perform(Actor *actor, Job job)
{
    take_job(actor, job);
    Link *link = actor->link;
    if (job.sql != NULL) {
        QueryListener listener = {actor, actor->job.arena, keep_result, .on_report = keep_error};
        link->client.query(link->client.connection, apply_aliases(actor, job.sql), &listener);
    } else {
        Result result = {0};
        bool has_succeeded =
            link->methods->execute(link, &actor->statement, (const char **)job.parameters->items,
                                   job.parameters->count, actor->job.arena, &result);
        keep_result(actor, has_succeeded ? &result : &(Result){0});
        respond(actor, has_succeeded);
    }
    return respond(actor, job.ending == NULL || link_query(link, job.ending, NULL, NULL));
}

const Response *actor_run(Actor *actor, const char *sql)
{
    return perform(actor, (Job){.sql = sql});
}

Answer actor_answer(Arena *arena, const Response *response)
{
    if (response->sqlstate != NULL) {
        return (Answer){arena_format(arena, "ERROR %s", response->sqlstate),
                        arena_copy_string(arena, response->message)};
    }
    const char *tag = response->tag != NULL ? response->tag : "";
    const char *rows = text_list_as_sorted_rows(arena, &response->rows);
    return (Answer){.result = arena_format(arena, "%s%s", tag, rows)};
}

bool actor_is_in_transaction(const Actor *actor)
{
    return actor->link->methods->is_in_transaction(actor->link);
}

static void *serve(void *argument)
{
    Actor *actor = argument;
    for (;;) {
        if (sem_wait(&actor->started) != 0) {
            continue; /* A signal. */
        }
        if (!actor->is_busy) {
            return NULL;
        }
        perform(actor, actor->job);
        actor->is_busy = false;
        sem_post(&actor->finished);
    }
}

void actor_start(Actor *actor, Job job)
{
    if (!actor->has_thread && !thread_start(&actor->thread, serve, actor)) {
        actor->response = (Response){.sqlstate = "53000", .message = "cannot start a thread"};
        return;
    }
    actor->has_thread = true;
    actor->job = job;
    actor->is_busy = true;
    sem_post(&actor->started);
}

/* A connection that has a thread keeps its statement there, with whatever is local to a thread. */
const Response *actor_do(Actor *actor, Job job)
{
    if (!actor->has_thread || job.sql != NULL) {
        return perform(actor, job);
    }
    actor_start(actor, job);
    while (actor->is_busy) {
        sem_wait(&actor->finished);
    }
    return &actor->response;
}

const char *actor_paused_at(const Actor *actor)
{
    return actor->connection != NULL ? execlab_injection_paused_at(actor->connection) : NULL;
}

void actor_await(Actor *actor)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += POLL_NANOSECONDS;
    until.tv_sec += until.tv_nsec / NANOSECONDS_PER_SECOND;
    until.tv_nsec %= NANOSECONDS_PER_SECOND;
    sem_timedwait(&actor->finished, &until);
}
