/*
 * late_locking.c: the setting execlab.late_locking. PostgreSQL has only `never`.
 *
 * A join, a subquery or a LIMIT picks leaves while the statement runs, so their locks would come
 * after its snapshot. That is safe only if nobody held a conflicting lock on the leaf in between:
 * such a transaction may have rewritten the leaf, or given it an index or a rule. `parent_cover`
 * prevents that, and `first_visit` detects it.
 */
#include "executor/startup/late_locking.h"

#include "engine/base/strategies.h"
#include "engine/catalog/bounds_cache.h"
#include "engine/transaction/lock_late.h"

typedef struct LateLocks {
    List covered;   /* PlanRelation: the named tables on which a cover is held. */
    uint64_t since; /* For first_visit: a moment before the snapshot. */
    bool has_given_up;
} LateLocks;

static LateLocks *late_locks_of(Execution *execution)
{
    if (execution->late_locks == NULL) {
        execution->late_locks = ARENA_NEW(execution->arena, LateLocks);
    }
    return execution->late_locks;
}

/*
 * Waiting for the cover could deadlock with DDL that waits for a leaf which this transaction has
 * locked earlier. So beside such DDL the scan locks its survivors, and waits as PostgreSQL would.
 */
static bool begin_under_cover(Execution *execution, const PlanRelation *root)
{
    if (!lock_try_cover(execution->backend, root->oid, root->lock_mode)) {
        return false;
    }
    list_append(execution->arena, &late_locks_of(execution)->covered, root);
    return true;
}

/* To start again would call a volatile function a second time. */
static bool begin_first_visits(Execution *execution)
{
    if (execution->late_locks == NULL) {
        late_locks_of(execution)->since = lock_history_now(execution->backend);
        execution->can_start_again = !execution->plan->is_volatile;
    }
    return true;
}

bool late_locking_begin(Execution *execution, const TableScanPlan *scan)
{
    assert(execution->snapshot == NULL);
    bool is_late = false;
    switch (strategy_late_locking(&execution->backend->settings)) {
    case LATE_LOCKING_NEVER:
        break;
    case LATE_LOCKING_PARENT_COVER:
        is_late = begin_under_cover(execution, scan->root);
        break;
    case LATE_LOCKING_FIRST_VISIT:
        is_late = begin_first_visits(execution);
        break;
    }
    return is_late;
}

/* A detach is announced again before it stops being pending, so the history is read second. */
static void check_first_visit(Execution *execution, const PlanRelation *entry)
{
    if ((entry->is_partitioned &&
         bounds_cache_has_lost_child(execution->backend, execution->arena, entry->relation,
                                     execution->snapshot)) ||
        lock_history_has_conflict(execution->backend, execution->late_locks->since, entry->oid,
                                  entry->lock_mode)) {
        late_locking_give_up(execution);
    }
}

/* The cover ends with the statement, and the leaf's own lock then guards what was read or done. */
void late_locking_reach(Execution *execution, const PlanRelation *entry)
{
    assert(execution->late_locks != NULL);
    lock_relation(execution->backend, entry->oid, entry->lock_mode);
    switch (strategy_late_locking(&execution->backend->settings)) {
    case LATE_LOCKING_NEVER:
    case LATE_LOCKING_PARENT_COVER:
        break;
    case LATE_LOCKING_FIRST_VISIT:
        check_first_visit(execution, entry);
        break;
    }
}

void late_locking_give_up(Execution *execution)
{
    execution->late_locks->has_given_up = true;
    error_raise(execution->backend, SQLSTATE_SERIALIZATION_FAILURE,
                "could not serialize access due to a concurrent change of a partition");
}

bool late_locking_has_given_up(const Execution *execution)
{
    return execution->late_locks != NULL && execution->late_locks->has_given_up;
}

void late_locking_end(Execution *execution)
{
    if (execution->late_locks == NULL) {
        return;
    }
    list_for_each (const PlanRelation, root, &execution->late_locks->covered) {
        lock_release_cover(execution->backend, root->oid, root->lock_mode);
    }
    execution->late_locks = NULL;
}
