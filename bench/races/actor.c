#include "bench/races/actor.h"

#include "bench/base/program.h"
#include "engine/base/text_buffer.h"
#include "frontend/thread.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Nothing announces a pause or a lock wait, so actor_settle looks. How often changes only speed. */
enum {
    POLL_NANOSECONDS = 50 * 1000,
    NANOSECONDS_PER_SECOND = 1000 * 1000 * 1000
};

struct Actor {
    ExeclabConnection *connection;
    const RaceStatement *statement;
    Arena *arena; /* For the response. */
    Response response;

    bool has_thread;
    pthread_t thread;
    sem_t started;
    sem_t finished;
    atomic_bool is_busy; /* A start without this ends the thread. */
    const char *sql;
};

static void disconnect(void *resource)
{
    Actor *actor = resource;
    if (actor->has_thread) {
        sem_post(&actor->started);
        pthread_join(actor->thread, NULL);
    }
    execlab_disconnect(actor->connection);
    arena_destroy(actor->arena);
}

Actor *actor_connect(Arena *owner, ExeclabEngine *engine, const char *user)
{
    ExeclabReport *error;
    ExeclabConnection *connection = execlab_connect(engine, user, NULL, &error);
    if (connection == NULL) {
        execlab_free_report(error);
        return NULL;
    }
    Actor *actor = ARENA_NEW(owner, Actor);
    actor->connection = connection;
    actor->arena = arena_create(NULL);
    sem_init(&actor->started, 0, 0);
    sem_init(&actor->finished, 0, 0);
    arena_on_reset(owner, disconnect, actor);
    return actor;
}

ExeclabConnection *actor_connection(const Actor *actor)
{
    return actor->connection;
}

const Response *actor_response(const Actor *actor)
{
    return &actor->response;
}

static int compare_rows(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static const char *format_row(Arena *arena, ExeclabPortal *portal)
{
    const ExeclabColumn *columns;
    int column_count = execlab_describe_portal(portal, &columns);
    TextBuffer row = text_buffer(arena);
    for (int i = 0; i < column_count; i++) {
        ExeclabValue value = execlab_value(portal, i, EXECLAB_TEXT);
        text_buffer_append(&row, i == 0 ? "" : ", ");
        text_buffer_append(&row, value.data != NULL ? value.data : "NULL");
    }
    return row.data;
}

static void collect_rows(void *context, ExeclabPortal *portal)
{
    Actor *actor = context;
    List *rows = &actor->response.rows;
    ExeclabStep step;
    while ((step = execlab_step(portal)) == EXECLAB_ROW) {
        list_append(actor->arena, rows, format_row(actor->arena, portal));
    }
    if (step == EXECLAB_DONE) {
        actor->response.tag = arena_copy_string(actor->arena, execlab_command_tag(portal));
    }
    if (rows->count > 1) {
        qsort(rows->items, rows->count, sizeof(void *), compare_rows);
    }
}

static bool execute_prepared(Actor *actor)
{
    const List *texts = &actor->statement->parameters;
    ExeclabValue *values = ARENA_NEW_ARRAY(actor->arena, ExeclabValue, texts->count);
    for (int i = 0; i < texts->count; i++) {
        values[i] = (ExeclabValue){texts->items[i], strlen(texts->items[i]), EXECLAB_TEXT};
    }
    ExeclabConnection *connection = actor->connection;
    ExeclabStatement *prepared = execlab_find_statement(connection, actor->statement->name);
    ExeclabPortal *portal =
        prepared == NULL ? NULL : execlab_bind(connection, "", prepared, values, texts->count);
    if (portal != NULL) {
        collect_rows(actor, portal);
    }
    return actor->response.tag != NULL && execlab_sync(connection);
}

static void forget_response(Actor *actor)
{
    arena_reset(actor->arena);
    actor->response = (Response){0};
}

static const Response *respond(Actor *actor, bool has_succeeded)
{
    if (!has_succeeded) {
        const ExeclabReport *error = execlab_error(actor->connection);
        actor->response = (Response){.sqlstate = error->sqlstate, .message = error->message};
    }
    return &actor->response;
}

const Response *actor_prepare(Actor *actor, const RaceStatement *statement)
{
    forget_response(actor);
    actor->statement = statement;
    ExeclabConnection *connection = actor->connection;
    execlab_close_statement(connection, statement->name);
    bool is_prepared = execlab_prepare(connection, statement->name, statement->sql, NULL, 0);
    return respond(actor, is_prepared && execlab_sync(connection));
}

const Response *actor_run(Actor *actor, const char *sql)
{
    forget_response(actor);
    if (sql == NULL) {
        return respond(actor, execute_prepared(actor));
    }
    return respond(actor, execlab_query(actor->connection, sql, collect_rows, actor));
}

static void *serve(void *argument)
{
    Actor *actor = argument;
    for (;;) {
        if (sem_wait(&actor->started) != 0) {
            continue; /* A signal. */
        }
        if (!atomic_load(&actor->is_busy)) {
            return NULL;
        }
        actor_run(actor, actor->sql);
        atomic_store(&actor->is_busy, false);
        sem_post(&actor->finished);
    }
}

void actor_start(Actor *actor, const char *sql)
{
    if (!actor->has_thread && !thread_start(&actor->thread, serve, actor)) {
        actor->response = (Response){.sqlstate = "53000", .message = "cannot start a thread"};
        return;
    }
    actor->has_thread = true;
    actor->sql = sql;
    atomic_store(&actor->is_busy, true);
    sem_post(&actor->started);
}

/* Only the explorer ends these two states, so what this says stays true. */
static bool is_at_rest(Actor *actor)
{
    return !atomic_load(&actor->is_busy) || execlab_injection_paused_at(actor->connection) != NULL;
}

static void nap(Actor *actor)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += POLL_NANOSECONDS;
    until.tv_sec += until.tv_nsec / NANOSECONDS_PER_SECOND;
    until.tv_nsec %= NANOSECONDS_PER_SECOND;
    sem_timedwait(&actor->finished, &until);
}

ActorState actor_settle(Actor *actor, Actor *rival)
{
    while (!is_at_rest(actor)) {
        /* In this order: a rival that was still running could have released the lock since. */
        if (is_at_rest(rival) && execlab_is_blocked(actor->connection)) {
            return ACTOR_WAITING;
        }
        if (program_is_interrupted()) {
            execlab_cancel(actor->connection);
        }
        nap(actor);
    }
    return atomic_load(&actor->is_busy) ? ACTOR_PAUSED : ACTOR_IDLE;
}
