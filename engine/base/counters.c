#include "engine/base/counters.h"

#include "engine/base/backend.h"

static const char *const NAMES[COUNTER_COUNT] = {
#define COUNTER(identifier, name) [identifier] = (name),
#define SERVER_COUNTER COUNTER
#include "engine/base/counters.def"
};

const char *counter_name(Counter counter)
{
    return NAMES[counter];
}

void counters_add_to_server(Engine *engine, Counter counter, uint64_t amount)
{
    assert(counter >= FIRST_SERVER_COUNTER);
    atomic_fetch_add_explicit(&engine->server_counters[counter], amount, memory_order_relaxed);
}

void counters_begin_statement(Backend *backend)
{
    for (Counter counter = FIRST_SERVER_COUNTER; counter < COUNTER_COUNT; counter++) {
        backend->counters.values[counter] = counters_total(backend, counter);
    }
    backend->current_start ^= 1;
    backend->at_statement_starts[backend->current_start] = backend->counters;
}

uint64_t counters_total(const Backend *backend, Counter counter)
{
    if (counter < FIRST_SERVER_COUNTER) {
        return backend->counters.values[counter];
    }
    return atomic_load_explicit(&backend->engine->server_counters[counter], memory_order_relaxed);
}

uint64_t counters_current(const Backend *backend, Counter counter)
{
    return counters_total(backend, counter) -
           backend->at_statement_starts[backend->current_start].values[counter];
}

uint64_t counters_previous(const Backend *backend, Counter counter)
{
    return backend->at_statement_starts[backend->current_start].values[counter] -
           backend->at_statement_starts[backend->current_start ^ 1].values[counter];
}
