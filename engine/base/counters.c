#include "engine/base/counters.h"

#include "engine/base/backend.h"

static const char *const NAMES[COUNTER_COUNT] = {
    [COUNTER_PLANS_BUILT] = "plans_built",
    [COUNTER_LOCKS_ACQUIRED] = "locks_acquired",
    [COUNTER_LOCKS_IN_SHARED_TABLE] = "locks_in_shared_table",
    [COUNTER_LOCK_SLOTS_SCANNED] = "lock_slots_scanned",
    [COUNTER_PERMISSION_ENTRIES_CHECKED] = "permission_entries_checked",
    [COUNTER_RELATIONS_OPENED] = "relations_opened",
    [COUNTER_INDEXES_OPENED] = "indexes_opened",
    [COUNTER_SUBPLANS_STARTED] = "subplans_started",
    [COUNTER_RESULT_RELATIONS_BUILT] = "result_relations_built",
    [COUNTER_RESULT_MAP_ENTRIES] = "result_map_entries",
    [COUNTER_RUN_STATE_BYTES] = "run_state_bytes",
    [COUNTER_ANCESTOR_PROBES] = "ancestor_probes",
    [COUNTER_INVALIDATIONS_SENT] = "invalidations_sent",
    [COUNTER_CONSTRAINT_ROWS_READ] = "constraint_rows_read",
    [COUNTER_BUFFER_HEADERS_SCANNED] = "buffer_headers_scanned",
    [COUNTER_SYNC_REQUESTS_SENT] = "sync_requests_sent",
    [COUNTER_PAGES_READ] = "pages_read",
    [COUNTER_PAGES_ADDED] = "pages_added",
    [COUNTER_SYNC_ENTRIES_SCANNED] = "sync_entries_scanned",
    [COUNTER_CHECKPOINTER_NANOSECONDS] = "checkpointer_ns",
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
    backend->at_previous_statement_start = backend->at_statement_start;
    backend->at_statement_start = backend->counters;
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
    return counters_total(backend, counter) - backend->at_statement_start.values[counter];
}

uint64_t counters_previous(const Backend *backend, Counter counter)
{
    return backend->at_statement_start.values[counter] -
           backend->at_previous_statement_start.values[counter];
}
