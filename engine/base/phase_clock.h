/*
 * phase_clock.h: where a connection's time goes. A connection is always in one phase, and entering
 * the next charges the time since to the one that it leaves, so the phases add up to the whole.
 * A clock runs only while backend->phase_clock points to it: in EXPLAIN, and in some of a sweep.
 */
#pragma once

#include "engine/base/backend.h"

typedef enum Phase {
    PHASE_CLIENT, /* Outside the others: the caller's own work, any socket, and binding. */
    PHASE_PARSE,
    PHASE_PLAN,
    PHASE_LOCK,
    PHASE_PERMISSIONS,
    PHASE_PRUNE,
    PHASE_RESULT_RELATIONS,
    PHASE_START,
    PHASE_RUN,
    PHASE_END,
    PHASE_COMMIT, /* Or abort. */
    PHASE_RELEASE,
    /* These two interrupt any of the others, which then goes on. */
    PHASE_WAIT,
    PHASE_INVALIDATION,
    PHASE_COUNT,
} Phase;

typedef struct PhaseClock {
    Phase phase;
    int64_t last_reading;
    int64_t nanoseconds[PHASE_COUNT];
    int64_t readings[PHASE_COUNT]; /* Each has added the cost of clock_now to the phase. */
} PhaseClock;

/* "result_relations" */
const char *phase_name(Phase phase);

/* Returns the phase that it leaves. */
Phase phase_clock_switch(PhaseClock *clock, Phase phase);

/* The same for the connection's clock. Without one, the result is only good for passing back. */
static inline Phase phase_enter(Backend *backend, Phase phase)
{
    if (UNLIKELY(backend->phase_clock != NULL)) {
        return phase_clock_switch(backend->phase_clock, phase);
    }
    return phase;
}
