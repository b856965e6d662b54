/*
 * counters.h: the work that a statement did. A counter is bumped inside the primitive that does
 * the work (lock, open, scan), so that no strategy keeps its own score.
 */
#pragma once

#include "engine/base/identifiers.h"

/* The list is read twice, so that the server's counters come last wherever they are declared. */
typedef enum Counter {
#define COUNTER(identifier, name) identifier,
#define SERVER_COUNTER(identifier, name)
#include "engine/base/counters.def"
#undef COUNTER
#undef SERVER_COUNTER
    FIRST_SERVER_COUNTER,
    LAST_CONNECTION_COUNTER = FIRST_SERVER_COUNTER - 1,
#define COUNTER(identifier, name)
#define SERVER_COUNTER(identifier, name) identifier,
#include "engine/base/counters.def"
#undef COUNTER
#undef SERVER_COUNTER
    COUNTER_COUNT
} Counter;

typedef struct CounterValues {
    uint64_t values[COUNTER_COUNT];
} CounterValues;

const char *counter_name(Counter counter);

/* Counts for the whole server, from any thread. A connection's own work goes to backend_count. */
void counters_add_to_server(Engine *engine, Counter counter, uint64_t amount);

/* Starts a new statement's tally, and ends the one before, which thereby includes its commit. */
void counters_begin_statement(Backend *backend);

/* Since the connection began; since this statement began; during the statement before. */
uint64_t counters_total(const Backend *backend, Counter counter);
uint64_t counters_current(const Backend *backend, Counter counter);
uint64_t counters_previous(const Backend *backend, Counter counter);
