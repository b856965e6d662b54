#include "engine/base/phase_clock.h"

const char *phase_name(Phase phase)
{
    static const char *const NAMES[PHASE_COUNT] = {
        [PHASE_CLIENT] = "client",
        [PHASE_PARSE] = "parse",
        [PHASE_PLAN] = "plan",
        [PHASE_LOCK] = "lock",
        [PHASE_PERMISSIONS] = "permissions",
        [PHASE_PRUNE] = "prune",
        [PHASE_RESULT_RELATIONS] = "result_relations",
        [PHASE_START] = "start",
        [PHASE_RUN] = "run",
        [PHASE_END] = "end",
        [PHASE_COMMIT] = "commit",
        [PHASE_RELEASE] = "release",
        [PHASE_WAIT] = "wait",
        [PHASE_INVALIDATION] = "invalidation",
    };
    return NAMES[phase];
}

Phase phase_clock_switch(PhaseClock *clock, Phase phase)
{
    Phase left = clock->phase;
    if (phase != left) {
        int64_t now = clock_now();
        clock->nanoseconds[left] += now - clock->last_reading;
        clock->readings[left]++;
        clock->last_reading = now;
        clock->phase = phase;
    }
    return left;
}
