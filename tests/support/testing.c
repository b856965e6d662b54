#include "tests/support/testing.h"

#include "engine/base/lifetime.h"

int set_up_bare_backend(void **state)
{
    *state = backend_create(engine_create(), 0);
    return 0;
}

int tear_down_bare_backend(void **state)
{
    Backend *backend = *state;
    Engine *engine = backend->engine;
    backend_destroy(backend);
    engine_destroy(engine);
    return 0;
}

uint64_t random_below(uint64_t *seed, uint64_t limit)
{
    /* Knuth's 64-bit linear congruential generator, whose high bits are the good ones. */
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (*seed >> 24) % limit;
}
