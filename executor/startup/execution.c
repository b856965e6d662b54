#include "executor/startup/execution.h"

#include "engine/storage/buffer.h"
#include "executor/startup/late_locking.h"
#include "executor/startup/leaf_open.h"
#include "executor/startup/leaf_start.h"
#include "executor/startup/permission_check.h"
#include "planner/plan/survivors.h"

Execution *execution_create(Backend *backend, Arena *arena, struct CachedStatement *cached,
                            const Value *parameters)
{
    Execution *execution = arena_allocate(arena, sizeof(Execution));
    execution->backend = backend;
    execution->arena = arena;
    execution->cached = cached;
    execution->parameters = parameters;
    return execution;
}

void execution_adopt_plan(Execution *execution, const Plan *plan)
{
    Backend *backend = execution->backend;
    Arena *arena = execution->arena;
    *execution = (Execution){
        .backend = backend,
        .arena = arena,
        .cached = execution->cached,
        .parameters = execution->parameters,
        .plan = plan,
        .slots = arena_allocate(arena, plan->statement->sources.count * sizeof(Value *)),
    };
    run_state_start_table(backend, arena, &execution->open_relations,
                          plan->range_table.entries.count);
}

bool execution_has_locked(const Execution *execution, const List *entries)
{
    list_for_each (const PlanRelation, entry, entries) {
        if (!lock_is_held(execution->backend, entry->oid)) {
            return false;
        }
    }
    return true;
}

bool execution_has_locked_survivors(const Execution *execution)
{
    bool has_locked = true;
    for (int scan = 0; scan < execution->plan->pruned_scans.count; scan++) {
        has_locked &= execution_has_locked(execution, &execution->survivors[scan].listed);
    }
    return has_locked || !execution->has_locked_prunable;
}

OUT_OF_LINE static OpenRelation *open_anew(Execution *execution, const PlanRelation *entry)
{
    if (entry->is_prunable && !execution->has_locked_prunable) {
        lock_relation(execution->backend, entry->oid, entry->lock_mode);
    }
    assert(lock_is_held(execution->backend, entry->oid));
    permission_check_at_open(execution, entry);
    backend_count(execution->backend, COUNTER_RELATIONS_OPENED, 1);

    OpenRelation *open = arena_allocate(execution->arena, sizeof(OpenRelation));
    *open = (OpenRelation){
        .method = entry->method,
        .oid = entry->oid,
        .index = entry->index,
        .position = entry->position,
        .lock_mode = entry->lock_mode,
    };
    leaf_open(execution, entry, open);
    run_table_add(execution->backend, execution->arena, &execution->open_relations, entry->position,
                  open);
    return open;
}

OpenRelation *execution_open_relation(Execution *execution, const PlanRelation *entry)
{
    OpenRelation *open = execution_relation_at(execution, entry->position);
    return open != NULL ? open : open_anew(execution, entry);
}

void execution_open_index(Backend *backend, Oid index, LockMode mode)
{
    lock_relation(backend, index, mode);
    backend_count(backend, COUNTER_INDEXES_OPENED, 1);
}

Value *execution_create_row(const Execution *execution, Arena *arena, int slot)
{
    int count = SYSTEM_COLUMN_COUNT + plan_source(execution->plan, slot)->column_count;
    Value *values = arena_allocate(arena, count * sizeof(Value));
    static const Value NULL_VALUE = {.is_null = true};
    for (int i = 0; i < count; i++) {
        /* This is one store, where an assignment takes three. */
        memcpy(&values[i], &NULL_VALUE, sizeof(Value));
    }
    return values + SYSTEM_COLUMN_COUNT;
}

static Evaluation start_up_evaluation(const Execution *execution)
{
    return (Evaluation){
        .backend = execution->backend,
        .arena = execution->arena,
        .parameters = execution->parameters,
    };
}

/* Among thousands of leaves each is cold. Its slots in the buffer map load while it is locked. */
static void prefetch_leaf(const Backend *backend, const PlanRelation *entry)
{
    buffer_prefetch_places(backend, entry->tree.file);
    buffer_prefetch_places(backend, entry->heap.file);
}

static ScanSurvivors list_survivors(Execution *execution, const TableScanPlan *scan)
{
    Evaluation evaluation = start_up_evaluation(execution);
    List listed = run_state_prune(scan, &evaluation);
    prefetch_leaf(execution->backend, listed.items[listed.count - 1]);
    return (ScanSurvivors){.listed = listed};
}

/* A scan that will reach all of its survivors, or has only one, gains nothing by waiting. */
static bool gains_from_late_locks(const Execution *execution, const TableScanPlan *scan)
{
    if (execution->has_locked_prunable || !leaf_start_waits(execution->backend, scan)) {
        return false;
    }
    Evaluation evaluation = start_up_evaluation(execution);
    return survivors_has_choice(scan->root, PRUNE_AT_START, &evaluation);
}

void execution_prune(Execution *execution)
{
    assert(execution->survivors == NULL && execution->snapshot == NULL);
    const List *scans = &execution->plan->pruned_scans;
    execution->spoiled_count = execution->plan->range_table.spoiled_count;
    execution->survivors = arena_allocate(execution->arena, scans->count * sizeof(ScanSurvivors));
    list_for_each (const TableScanPlan, scan, scans) {
        execution_open_relation(execution, scan->root);
        bool is_late =
            gains_from_late_locks(execution, scan) && late_locking_begin(execution, scan);
        execution->survivors[scan->number] =
            is_late ? (ScanSurvivors){.is_late = true} : list_survivors(execution, scan);
    }
}

const List *execution_survivors(Execution *execution, const TableScanPlan *scan)
{
    if (!scan->is_pruned) {
        return &scan->members;
    }
    ScanSurvivors *survivors = &execution->survivors[scan->number];
    if (survivors->is_late) {
        *survivors = list_survivors(execution, scan);
    }
    return &survivors->listed;
}
