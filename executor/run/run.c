/* run.c: the phases of an execution, in order, and the loop that starts again on a stale plan. */
#include "executor/run/run.h"

#include "engine/base/injection.h"
#include "executor/modify/modify.h"
#include "executor/nodes/subquery.h"
#include "executor/startup/permission_check.h"
#include "executor/startup/plan_locking.h"

void phase_clock_charge(PhaseClock *clock, Phase phase)
{
    if (UNLIKELY(clock != NULL)) {
        int64_t now = clock_now();
        clock->nanoseconds[phase] += now - clock->last_reading;
        clock->last_reading = now;
    }
}

/* Returns false if the plan has gone stale. No row has been touched, so it can just be dropped. */
static bool lock_and_prune(Execution *execution, PhaseClock *clock)
{
    Backend *backend = execution->backend;
    bool is_valid = plan_locking_before_pruning(execution);
    phase_clock_charge(clock, PHASE_LOCK);
    if (!is_valid) {
        return false;
    }
    injection_point(backend, INJECTION_AFTER_VALIDITY_CHECK);

    permission_check_at_start(execution);
    phase_clock_charge(clock, PHASE_PERMISSIONS);
    execution_prune(execution);
    phase_clock_charge(clock, PHASE_PRUNE);
    injection_point(backend, INJECTION_AFTER_PRUNING_BEFORE_LOCKS);

    /* Building a result relation locks it, so that too must come before the second check. */
    if (execution->plan->modify != NULL) {
        execution->modify = modify_create(execution);
        phase_clock_charge(clock, PHASE_RESULT_RELATIONS);
    }
    is_valid = plan_locking_after_pruning(execution);
    phase_clock_charge(clock, PHASE_LOCK);
    return is_valid;
}

/* A new snapshot comes after the locks, so that it sees the work of whoever was waited for. */
static void start_nodes(Execution *execution, PhaseClock *clock)
{
    Backend *backend = execution->backend;
    injection_point(backend, INJECTION_AFTER_SURVIVOR_LOCKS);
    execution->snapshot = snapshot_for_statement(backend, execution->arena);
    injection_point(backend, INJECTION_AFTER_SNAPSHOT);

    subquery_start_all(execution);
    if (execution->modify != NULL) {
        modify_start_subplans(execution->modify);
    } else {
        execution->root = node_start(execution, execution->plan->root);
    }
    phase_clock_charge(clock, PHASE_START);
    permission_check_before_rows(execution);
    phase_clock_charge(clock, PHASE_PERMISSIONS);
    injection_point(backend, INJECTION_BEFORE_FIRST_ROW);
}

Execution *run_start_timed(Backend *backend, Arena *arena, CachedStatement *cached,
                           const Value *parameters, PhaseClock *clock)
{
    for (;;) {
        const Plan *plan = plan_cache_fetch(backend, arena, cached, parameters);
        phase_clock_charge(clock, PHASE_PLAN);
        injection_point(backend, INJECTION_AFTER_PLAN_FETCH);

        Execution *execution = execution_create(backend, arena, plan, parameters);
        if (lock_and_prune(execution, clock)) {
            start_nodes(execution, clock);
            return execution;
        }
        backend_check_interrupts(backend);
    }
}

Execution *run_start(Backend *backend, Arena *arena, CachedStatement *cached,
                     const Value *parameters)
{
    return run_start_timed(backend, arena, cached, parameters, NULL);
}

void run_use_snapshot(Execution *execution, const Snapshot *snapshot)
{
    execution->snapshot = snapshot;
}

const Value *run_next_row(Execution *execution)
{
    if (execution->modify != NULL) {
        return modify_next_row(execution->modify);
    }
    Node *root = execution->root;
    if (root->passes == 0) {
        node_rewind(root);
    }
    if (execution->has_ended || !node_next(root)) {
        execution->has_ended = true;
        return NULL;
    }
    execution->row_count++;
    return execution->slots[root->plan->slot];
}

uint64_t run_row_count(const Execution *execution)
{
    return execution->row_count;
}
