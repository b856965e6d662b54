#include "bench/races/actor.h"

#include "bench/pgbench/formula.h"
#include "engine/base/text_buffer.h"
#include "frontend/thread.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>

/* Nothing announces a pause or a lock wait, so the explorer looks. How often changes only speed. */
enum {
    POLL_NANOSECONDS = 50 * 1000,
    NANOSECONDS_PER_SECOND = 1000 * 1000 * 1000
};

struct Actor {
    const Channel *channel;
    void *connection;
    const List *aliases;
    Arena *arena; /* For the response. */
    Response response;

    bool has_thread;
    pthread_t thread;
    sem_t started;
    sem_t finished;
    atomic_bool is_busy; /* A start without this ends the thread. */
    Job job;
};

static void disconnect(void *resource)
{
    Actor *actor = resource;
    if (actor->has_thread) {
        sem_post(&actor->started);
        pthread_join(actor->thread, NULL);
    }
    actor->channel->disconnect(actor->connection);
    arena_destroy(actor->arena);
}

Actor *actor_create(Arena *owner, const Channel *channel, void *connection, const List *aliases)
{
    Actor *actor = ARENA_NEW(owner, Actor);
    actor->channel = channel;
    actor->connection = connection;
    actor->aliases = aliases;
    actor->arena = arena_create(NULL);
    sem_init(&actor->started, 0, 0);
    sem_init(&actor->finished, 0, 0);
    arena_on_reset(owner, disconnect, actor);
    return actor;
}

ExeclabConnection *actor_connection(const Actor *actor)
{
    assert(actor->channel == &CHANNEL_IN_PROCESS);
    return actor->connection;
}

static void forget_response(Actor *actor)
{
    arena_reset(actor->arena);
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

const Response *actor_prepare(Actor *actor, const char *sql)
{
    forget_response(actor);
    actor->channel->prepare(actor->connection, apply_aliases(actor, sql), actor->arena,
                            &actor->response);
    return &actor->response;
}

const Response *actor_do(Actor *actor, Job job)
{
    forget_response(actor);
    const Channel *channel = actor->channel;
    Response *response = &actor->response;
    if (job.sql != NULL) {
        channel->query(actor->connection, apply_aliases(actor, job.sql), actor->arena, response);
    } else {
        channel->execute(actor->connection, job.parameters, actor->arena, response);
    }
    if (job.ending != NULL) {
        Response of_ending = {0};
        channel->query(actor->connection, job.ending, actor->arena, &of_ending);
        *response = of_ending.sqlstate != NULL ? of_ending : *response;
    }
    return response;
}

const Response *actor_run(Actor *actor, const char *sql)
{
    return actor_do(actor, (Job){.sql = sql});
}

bool actor_is_in_transaction(const Actor *actor)
{
    return actor->channel->is_in_transaction(actor->connection);
}

static void *serve(void *argument)
{
    Actor *actor = argument;
    for (;;) {
        if (sem_wait(&actor->started) != 0) {
            continue; /* A signal. */
        }
        if (!actor_is_busy(actor)) {
            return NULL;
        }
        actor_do(actor, actor->job);
        atomic_store(&actor->is_busy, false);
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
    atomic_store(&actor->is_busy, true);
    sem_post(&actor->started);
}

bool actor_is_busy(const Actor *actor)
{
    return atomic_load(&actor->is_busy);
}

const Response *actor_response(const Actor *actor)
{
    return &actor->response;
}

const char *actor_paused_at(const Actor *actor)
{
    bool has_points = actor->channel == &CHANNEL_IN_PROCESS;
    return has_points ? execlab_injection_paused_at(actor->connection) : NULL;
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
