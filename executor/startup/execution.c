#include "executor/startup/execution.h"

#include "engine/storage/buffer.h"
#include "executor/startup/permission_check.h"
#include "planner/plan/survivors.h"

Execution *execution_create(Backend *backend, Arena *arena, const Plan *plan,
                            const Value *parameters)
{
    Execution *execution = arena_allocate(arena, sizeof(Execution));
    *execution = (Execution){
        .backend = backend,
        .arena = arena,
        .plan = plan,
        .parameters = parameters,
        .open_relations = run_state_create_table(backend, arena, plan->relation_count),
        .slots = arena_allocate(arena, plan->statement->sources.count * sizeof(Value *)),
    };
    return execution;
}

OpenRelation *execution_open_relation(Execution *execution, int position)
{
    OpenRelation *open = run_table_get(&execution->open_relations, position);
    if (open != NULL) {
        return open;
    }

    const PlanRelation *entry = &execution->plan->relations[position];
    if (entry->is_prunable && !execution->has_locked_prunable) {
        lock_relation(execution->backend, entry->oid, entry->lock_mode);
    }
    assert(lock_is_held(execution->backend, entry->oid));
    permission_check_at_open(execution, entry);
    backend_count(execution->backend, COUNTER_RELATIONS_OPENED, 1);

    open = arena_allocate(execution->arena, sizeof(OpenRelation));
    *open = (OpenRelation){.entry = entry, .position = position};
    run_table_add(execution->arena, &execution->open_relations, position, open);
    return open;
}

void execution_open_index(Backend *backend, Oid index, LockMode mode)
{
    lock_relation(backend, index, mode);
    backend_count(backend, COUNTER_INDEXES_OPENED, 1);
}

static Evaluation start_up_evaluation(const Execution *execution)
{
    return (Evaluation){
        .backend = execution->backend,
        .arena = execution->arena,
        .parameters = execution->parameters,
    };
}

/*
 * Among thousands of leaves, what belongs to any one of them is cold. Asking for it all at once
 * makes those cache misses overlap, with each other and with the locking that comes next.
 */
static void prefetch_leaf(const Backend *backend, const PlanRelation *entry)
{
    buffer_prefetch_place(backend, entry->tree.file, 0);
    buffer_prefetch_place(backend, entry->heap.file, 0);
    relation_prefetch(entry->relation);
}

void execution_prune(Execution *execution)
{
    const List *scans = &execution->plan->pruned_scans;
    Evaluation evaluation = start_up_evaluation(execution);
    execution->survivors = arena_allocate(execution->arena, scans->count * sizeof(PositionList));
    list_for_each (const PlanNode, node, scans) {
        execution_open_relation(execution, node->scan.root);
        PositionList survivors = run_state_prune(execution->plan, node->scan.root, &evaluation);
        execution->survivors[node->scan.pruned_scan_number] = survivors;
        prefetch_leaf(execution->backend,
                      &execution->plan->relations[survivors.items[survivors.count - 1]]);
    }
}

PositionList execution_survivors(Execution *execution, const PlanNode *scan)
{
    if (scan->scan.prunes_at_start) {
        return execution->survivors[scan->scan.pruned_scan_number];
    }
    Evaluation evaluation = start_up_evaluation(execution);
    SurvivorSearch all = {execution->plan, PRUNE_AT_PLANNING, &evaluation, NULL};
    return survivors_find(&all, scan->scan.root);
}
