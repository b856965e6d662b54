/*
 * run.c: the phases of an execution, in order, and the loop that starts again on a stale plan.
 *
 * A cached plan arrives with no locks, so DDL may have outdated it. Four rules make it safe to run.
 *
 * 1. Lock, then test validity. Taking a lock reads the invalidations of whoever held it, so a test
 *    vouches only for the relations that were locked before it.
 * 2. Read only what a test has vouched for: the named tables for permissions and pruning, and the
 *    survivors for rows. Otherwise an UPDATE can miss a new index, or read a truncated file.
 * 3. Take the snapshot after the last test. An older one would not see the rows of a transaction
 *    that was waited for, and a leaf that it has reloaded would look empty.
 * 4. Touch no row before the snapshot, so that a stale plan can simply be dropped.
 *
 * A late scan breaks rules 2 and 3 on purpose, and late_locking.c says what it does instead. The
 * assertions in this folder and in startup/ stop a Debug build that takes the steps out of order.
 */
#include "executor/run/run.h"

#include "engine/base/injection.h"
#include "engine/base/phase_clock.h"
#include "executor/modify/modify.h"
#include "executor/nodes/subquery.h"
#include "executor/startup/late_locking.h"
#include "executor/startup/permission_check.h"
#include "executor/startup/plan_locking.h"
#include "executor/startup/row_marks.h"

/* Returns false if the plan has gone stale. No row has been touched, so it can just be dropped. */
static bool lock_and_prune(Execution *execution)
{
    Backend *backend = execution->backend;
    phase_enter(backend, PHASE_LOCK);
    if (!plan_locking_before_pruning(execution)) {
        return false;
    }
    injection_point(backend, INJECTION_AFTER_VALIDITY_CHECK);

    assert(execution_has_locked(execution, &execution->plan->unprunable));
    phase_enter(backend, PHASE_PERMISSIONS);
    permission_check_at_start(execution);
    phase_enter(backend, PHASE_PRUNE);
    execution_prune(execution);
    injection_point(backend, INJECTION_AFTER_PRUNING_BEFORE_LOCKS);

    /* Result relations and row marks lock their leaves, so they too precede the second check. */
    phase_enter(backend, PHASE_RESULT_RELATIONS);
    modify_create_all(execution);
    row_marks_start(execution);
    phase_enter(backend, PHASE_LOCK);
    return plan_locking_after_pruning(execution);
}

static void start_nodes(Execution *execution)
{
    Backend *backend = execution->backend;
    assert(execution->snapshot == NULL && execution_has_locked_survivors(execution));
    phase_enter(backend, PHASE_START);
    injection_point(backend, INJECTION_AFTER_SURVIVOR_LOCKS);
    execution->snapshot = snapshot_for_statement(backend, execution->arena);
    injection_point(backend, INJECTION_AFTER_SNAPSHOT);

    subquery_start_all(execution);
    execution->root = node_start(execution, execution->plan->root);
    phase_enter(backend, PHASE_PERMISSIONS);
    permission_check_before_rows(execution);
    phase_enter(backend, PHASE_RUN);
    injection_point(backend, INJECTION_BEFORE_FIRST_ROW);
}

static void start(Execution *execution)
{
    Backend *backend = execution->backend;
    for (;;) {
        phase_enter(backend, PHASE_PLAN);
        const Plan *plan =
            plan_cache_fetch(backend, execution->arena, execution->cached, execution->parameters);
        injection_point(backend, INJECTION_AFTER_PLAN_FETCH);

        execution_adopt_plan(execution, plan);
        if (lock_and_prune(execution)) {
            start_nodes(execution);
            return;
        }
        assert(execution->root == NULL);
        late_locking_end(execution);
        backend_check_interrupts(backend);
    }
}

Execution *run_start(Backend *backend, Arena *arena, CachedStatement *cached,
                     const Value *parameters)
{
    Execution *execution = execution_create(backend, arena, cached, parameters);
    start(execution);
    return execution;
}

void run_use_snapshot(Execution *execution, const Snapshot *snapshot)
{
    assert(execution->root->passes == 0);
    execution->snapshot = snapshot;
}

/* A statement that writes does all of its work here, so that it fails before it returns a row. */
static const Value *first_row(Execution *execution)
{
    Node *root = execution->root;
    node_rewind(root);
    const Value *row = node_next(root) ? execution->slots[root->plan->slot] : NULL;
    execution->can_start_again = false;
    modify_finish_all(execution);
    return row;
}

/* Returns false if a late lock found its leaf changed while nothing had been done yet. */
static bool try_first_row(Execution *execution, const Value **row)
{
    Backend *backend = execution->backend;
    ErrorTrap trap;
    error_trap_push(backend, &trap);
    if (setjmp(trap.jump_buffer) != 0) {
        if (!execution->can_start_again || !late_locking_has_given_up(execution)) {
            error_raise_report(backend, &backend->error);
        }
        return false;
    }
    *row = first_row(execution);
    error_trap_pop(backend, &trap);
    return true;
}

static const Value *first_row_of_last_attempt(Execution *execution)
{
    while (UNLIKELY(execution->can_start_again)) {
        const Value *row;
        if (try_first_row(execution, &row)) {
            return row;
        }
        backend_count(execution->backend, COUNTER_STATEMENTS_RESTARTED, 1);
        start(execution);
    }
    return first_row(execution);
}

const Value *run_next_row(Execution *execution)
{
    const Value *row = NULL;
    if (execution->root->passes == 0) {
        row = first_row_of_last_attempt(execution);
    } else if (!execution->has_ended && node_next(execution->root)) {
        row = execution->slots[execution->root->plan->slot];
    }
    if (row == NULL) {
        execution->has_ended = true;
        late_locking_end(execution);
    }
    return row;
}

uint64_t run_row_count(const Execution *execution)
{
    const Node *root = execution->root;
    return root->plan->kind == NODE_MODIFY ? ((const Modify *)root)->row_count : root->rows;
}
