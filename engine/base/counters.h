/*
 * counters.h: the work that a statement did. A counter is bumped inside the primitive that does
 * the work (lock, open, scan), so that no strategy keeps its own score.
 */
#pragma once

#include "engine/base/identifiers.h"

typedef enum Counter {
    COUNTER_PLANS_BUILT,
    COUNTER_LOCKS_ACQUIRED,
    COUNTER_LOCKS_IN_SHARED_TABLE,
    COUNTER_LOCK_SLOTS_SCANNED,
    COUNTER_PERMISSION_ENTRIES_CHECKED,
    COUNTER_RELATIONS_OPENED,
    COUNTER_INDEXES_OPENED,
    COUNTER_SUBPLANS_STARTED,
    COUNTER_RESULT_RELATIONS_BUILT,
    COUNTER_RESULT_MAP_ENTRIES,
    COUNTER_RUN_STATE_BYTES,
    COUNTER_ANCESTOR_PROBES,
    COUNTER_INVALIDATIONS_SENT,
    COUNTER_CONSTRAINT_ROWS_READ,
    COUNTER_BUFFER_HEADERS_SCANNED,
    COUNTER_SYNC_REQUESTS_SENT,
    COUNTER_PAGES_READ,
    COUNTER_PAGES_ADDED,
    /* From here on they are the checkpointer's, and so server-wide. */
    COUNTER_SYNC_ENTRIES_SCANNED,
    COUNTER_CHECKPOINTER_NANOSECONDS,
    COUNTER_COUNT,
    FIRST_SERVER_COUNTER = COUNTER_SYNC_ENTRIES_SCANNED,
} Counter;

typedef struct Counters {
    uint64_t values[COUNTER_COUNT];
} Counters;

const char *counter_name(Counter counter);

/* Counts for the whole server, from any thread. A connection's own work goes to backend_count. */
void counters_add_to_server(Engine *engine, Counter counter, uint64_t amount);

/* Starts a new statement's tally, and ends the one before, which thereby includes its commit. */
void counters_begin_statement(Backend *backend);

/* Since the connection began; since this statement began; during the statement before. */
uint64_t counters_total(const Backend *backend, Counter counter);
uint64_t counters_current(const Backend *backend, Counter counter);
uint64_t counters_previous(const Backend *backend, Counter counter);
