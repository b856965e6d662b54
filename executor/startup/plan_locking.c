/*
 * plan_locking.c: the setting execlab.plan_locking. In PostgreSQL: AcquireExecutorLocks, which
 * locks every relation in the plan.
 *
 * Taking a lock reads invalidations, so the rule is always the same: lock first, then test
 * validity. A strategy acts at two moments. Before pruning it must lock at least the unprunable
 * relations, whose bounds and permissions are read next. After pruning it must lock the survivors,
 * and test again if that took any lock, since DDL on a leaf takes no lock on its parent. Survivors
 * are listed parents first, which is the order in which DDL locks: any other invites deadlocks.
 */
#include "executor/startup/plan_locking.h"

#include "engine/base/strategies.h"
#include "planner/plan/survivors.h"

static void lock_entries(Execution *execution, const List *entries, int first)
{
    for (int i = first; i < entries->count; i++) {
        const PlanRelation *entry = entries->items[i];
        lock_relation(execution->backend, entry->oid, entry->lock_mode);
    }
}

static bool lock_all_relations(Execution *execution)
{
    const Plan *plan = execution->plan;
    lock_entries(execution, &plan->range_table.entries, 0);

    /* A partition that the plan has left for its first use is locked by planning it. */
    for (int i = 0; plan->is_valid && i < plan->pruned_scans.count; i++) {
        survivors_of_planning(execution->backend, execution->arena, plan->pruned_scans.items[i]);
    }
    execution->has_locked_prunable = true;
    return plan->is_valid;
}

static bool lock_unprunable_relations(Execution *execution)
{
    lock_entries(execution, &execution->plan->unprunable, 0);
    return execution->plan->is_valid;
}

static bool lock_survivors(Execution *execution)
{
    for (int scan = 0; scan < execution->plan->pruned_scans.count; scan++) {
        /* The first is the named table, which is locked already. */
        lock_entries(execution, &execution->survivors[scan].listed, 1);
    }
    execution->has_locked_prunable = true;
    return execution_plan_is_current(execution);
}

/* The flaw of this design: opening a leaf will lock it, and nothing looks at the plan again. */
static bool leave_locks_to_opening(void)
{
    return true;
}

bool plan_locking_before_pruning(Execution *execution)
{
    assert(execution->snapshot == NULL);
    bool is_valid = false;
    switch (strategy_plan_locking(&execution->backend->settings)) {
    case PLAN_LOCKING_ALL:
        is_valid = lock_all_relations(execution);
        break;
    case PLAN_LOCKING_ON_OPEN:
    case PLAN_LOCKING_AFTER_PRUNING:
        is_valid = lock_unprunable_relations(execution);
        break;
    }
    return is_valid;
}

bool plan_locking_after_pruning(Execution *execution)
{
    assert(execution->survivors != NULL && execution->snapshot == NULL);
    bool is_valid = true;
    switch (strategy_plan_locking(&execution->backend->settings)) {
    case PLAN_LOCKING_ALL:
        break;
    case PLAN_LOCKING_ON_OPEN:
        is_valid = leave_locks_to_opening();
        break;
    case PLAN_LOCKING_AFTER_PRUNING:
        is_valid = lock_survivors(execution);
        break;
    }
    return is_valid;
}
