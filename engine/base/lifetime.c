#include "engine/base/lifetime.h"

#include "engine/base/injection.h"
#include "engine/base/settings.h"

Engine *engine_create(void)
{
    Arena *arena = arena_create(NULL);
    Engine *engine = ARENA_NEW(arena, Engine);
    engine->arena = arena;
    injection_start(engine);

    Backend *backend = backend_create(engine, 0);
    settings_start(backend);
    backend_destroy(backend);
    return engine;
}

void engine_destroy(Engine *engine)
{
    arena_destroy(engine->arena);
}

Backend *backend_create(Engine *engine, int number)
{
    Backend *backend = memory_allocate(NULL, sizeof(Backend));
    *backend = (Backend){.engine = engine};
    backend->number = number;
    backend->process_id = atomic_fetch_add(&engine->last_process_id, 1) + 1;
    backend->connection_arena = arena_create(backend);
    backend->transaction_arena = arena_create(backend);
    backend->arena = arena_create(backend);
    backend->error_arena = arena_create(NULL);

    backend->settings = engine->settings;
    backend->settings_history.defaults = engine->settings;
    injection_attach(backend);
    return backend;
}

void backend_destroy(Backend *backend)
{
    /* These two may pin what the layers free along with the connection. */
    arena_reset(backend->arena);
    arena_reset(backend->transaction_arena);

    arena_destroy(backend->connection_arena);
    arena_destroy(backend->transaction_arena);
    arena_destroy(backend->arena);
    arena_destroy(backend->error_arena);
    memory_close_account(backend);
    memory_free(NULL, backend, sizeof(Backend));
}
