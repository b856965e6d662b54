/*
 * plan_locking.c: the setting execlab.plan_locking. In PostgreSQL: AcquireExecutorLocks, which
 * locks every relation in the plan. Taking a lock reads invalidations, so the rule is always the
 * same: lock first, then test validity.
 */
#include "executor/startup/plan_locking.h"

#include "engine/base/strategies.h"

static void lock_position(Execution *execution, int position)
{
    const PlanRelation *entry = &execution->plan->relations[position];
    lock_relation(execution->backend, entry->oid, entry->lock_mode);
}

static bool lock_all_relations(Execution *execution)
{
    for (int position = 0; position < execution->plan->relation_count; position++) {
        lock_position(execution, position);
    }
    execution->has_locked_prunable = true;
    return execution->plan->is_valid;
}

static bool lock_unprunable_relations(Execution *execution)
{
    const PositionList *unprunable = &execution->plan->unprunable;
    for (int i = 0; i < unprunable->count; i++) {
        lock_position(execution, unprunable->items[i]);
    }
    return execution->plan->is_valid;
}

/* DDL on a leaf takes no lock on its parent, so the first check says nothing about the leaves. */
static bool lock_survivors(Execution *execution)
{
    for (int scan = 0; scan < execution->plan->pruned_scans.count; scan++) {
        const PositionList *survivors = &execution->survivors[scan];

        /* The first is the named table, which is locked already. */
        for (int i = 1; i < survivors->count; i++) {
            lock_position(execution, survivors->items[i]);
        }
    }
    execution->has_locked_prunable = true;
    return execution->plan->is_valid;
}

bool plan_locking_before_pruning(Execution *execution)
{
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
    bool is_valid = true;
    switch (strategy_plan_locking(&execution->backend->settings)) {
    case PLAN_LOCKING_ALL:
    case PLAN_LOCKING_ON_OPEN: /* Opening a leaf locks it, and nothing looks at the plan again. */
        break;
    case PLAN_LOCKING_AFTER_PRUNING:
        is_valid = lock_survivors(execution);
        break;
    }
    return is_valid;
}
