/* storage_fixture.c: an engine with the layers up to transaction/, for their unit tests. */
#include "tests/support/storage_fixture.h"

#include "engine/base/lifetime.h"
#include "engine/storage/storage.h"
#include "engine/transaction/invalidation.h"
#include "engine/transaction/lock.h"
#include "engine/transaction/transaction.h"

Backend *fixture_start(Engine *engine, const char *directory)
{
    Backend *backend = backend_create(engine, 0);
    storage_start(backend, directory);
    transaction_start(backend);
    storage_attach(backend);
    transaction_attach(backend);
    return backend;
}

void fixture_stop(Backend *backend)
{
    Engine *engine = backend->engine;
    fixture_disconnect(backend);
    engine_destroy(engine);
}

Backend *fixture_connect(Engine *engine, int number)
{
    Backend *backend = backend_create(engine, number);
    storage_attach(backend);
    transaction_attach(backend);
    return backend;
}

void fixture_disconnect(Backend *backend)
{
    if (backend->transaction->is_open) {
        fixture_abort(backend);
    }
    backend_destroy(backend);
}

static void finish(Backend *backend)
{
    lock_release_all(backend);
    transaction_drop_files(backend);
    arena_reset(backend->arena);
    transaction_end(backend);
}

void fixture_commit(Backend *backend)
{
    transaction_commit(backend);
    invalidation_send(backend);
    finish(backend);
}

void fixture_abort(Backend *backend)
{
    transaction_abort(backend);
    invalidation_undo(backend);
    finish(backend);
}

int set_up_storage(void **state)
{
    *state = fixture_start(engine_create(), NULL);
    return 0;
}

int tear_down_storage(void **state)
{
    fixture_stop(*state);
    return 0;
}
