#include "engine/base/injection.h"

#include <pthread.h>
#include <string.h>
#include <time.h>
#include <utlist.h>

static const char *const NAMES[] = {
#define POINT(identifier, name) [identifier] = (name),
#include "engine/base/injection_points.def"
};

enum {
    INTERRUPT_POLL_NANOSECONDS = 10 * 1000 * 1000,
    NANOSECONDS_PER_SECOND = 1000 * 1000 * 1000
};

typedef struct InjectionState {
    pthread_cond_t resumed;
    const char *armed_name; /* NULL for any point. */
    int passes_left;
    const char *paused_at;
    Backend *backend;
    struct InjectionState *next;
} InjectionState;

typedef struct InjectionRegistry {
    pthread_mutex_t mutex; /* Guards the list and each state in it, so none can end meanwhile. */
    InjectionState *connections;
} InjectionRegistry;

const char *injection_name(int point)
{
    return point >= 0 && point < ARRAY_LENGTH(NAMES) ? NAMES[point] : NULL;
}

/* The table's own copy of the name, or NULL. */
static const char *find_point(const char *name)
{
    for (int i = 0; i < ARRAY_LENGTH(NAMES); i++) {
        if (strcmp(NAMES[i], name) == 0) {
            return NAMES[i];
        }
    }
    return NULL;
}

void injection_start(Engine *engine)
{
    engine->injection = ARENA_NEW(engine->arena, InjectionRegistry);
    pthread_mutex_init(&engine->injection->mutex, NULL);
}

static void detach(void *resource)
{
    InjectionState *state = resource;
    InjectionRegistry *registry = state->backend->engine->injection;
    pthread_mutex_lock(&registry->mutex);
    LL_DELETE(registry->connections, state);
    pthread_mutex_unlock(&registry->mutex);
}

void injection_attach(Backend *backend)
{
    backend->injection = ARENA_NEW(backend->connection_arena, InjectionState);
    *backend->injection = (InjectionState){.resumed = PTHREAD_COND_INITIALIZER, .backend = backend};
    InjectionRegistry *registry = backend->engine->injection;
    pthread_mutex_lock(&registry->mutex);
    LL_PREPEND(registry->connections, backend->injection);
    pthread_mutex_unlock(&registry->mutex);
    arena_on_reset(backend->connection_arena, detach, backend->injection);
}

/* A cancel only sets a flag, so the wait wakes now and then to look at it. */
static void wait_until_resumed(Backend *backend)
{
    InjectionState *state = backend->injection;
    while (state->paused_at != NULL && atomic_load(&backend->interrupt) == INTERRUPT_NONE) {
        int64_t end = clock_now() + INTERRUPT_POLL_NANOSECONDS;
        struct timespec until = {end / NANOSECONDS_PER_SECOND, end % NANOSECONDS_PER_SECOND};
        pthread_cond_clockwait(&state->resumed, &backend->engine->injection->mutex, CLOCK_MONOTONIC,
                               &until);
    }
    state->paused_at = NULL;
}

void injection_point_reached(Backend *backend, InjectionPoint reached)
{
    InjectionState *state = backend->injection;
    const char *point = NAMES[reached];

    pthread_mutex_lock(&backend->engine->injection->mutex);
    bool is_wanted = state->armed_name == NULL || state->armed_name == point;
    if (is_wanted && state->passes_left > 0 && --state->passes_left == 0) {
        atomic_store(&backend->injection_armed, false);
        state->paused_at = point;
        wait_until_resumed(backend);
    }
    pthread_mutex_unlock(&backend->engine->injection->mutex);
    backend_check_interrupts(backend);
}

bool injection_arm(Backend *backend, const char *name, int occurrence)
{
    const char *point = name == NULL ? NULL : find_point(name);
    if ((name != NULL && point == NULL) || occurrence < 1) {
        return false;
    }
    InjectionState *state = backend->injection;
    pthread_mutex_lock(&backend->engine->injection->mutex);
    state->armed_name = point;
    state->passes_left = occurrence;
    atomic_store(&backend->injection_armed, true);
    pthread_mutex_unlock(&backend->engine->injection->mutex);
    return true;
}

const char *injection_paused_at(Engine *engine, int process_id)
{
    pthread_mutex_lock(&engine->injection->mutex);
    const InjectionState *state;
    LL_SEARCH_SCALAR(engine->injection->connections, state, backend->process_id, process_id);
    const char *point = state == NULL ? NULL : state->paused_at;
    pthread_mutex_unlock(&engine->injection->mutex);
    return point;
}

bool injection_resume(Engine *engine, int process_id)
{
    pthread_mutex_lock(&engine->injection->mutex);
    InjectionState *state;
    LL_SEARCH_SCALAR(engine->injection->connections, state, backend->process_id, process_id);
    if (state != NULL && state->paused_at != NULL) {
        state->paused_at = NULL;
        pthread_cond_signal(&state->resumed);
    } else if (state != NULL) {
        state->passes_left = 0;
        atomic_store(&state->backend->injection_armed, false);
    }
    pthread_mutex_unlock(&engine->injection->mutex);
    return state != NULL;
}
