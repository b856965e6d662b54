/*
 * run_state.c: the setting execlab.run_state. In PostgreSQL: the arrays es_relations and
 * es_result_relations, the subplan maps of CreatePartitionPruneState, and es_unpruned_relids. Each
 * is cheap for one partition, and each execution sets it up for all of them.
 */
#include "executor/startup/run_state.h"

#include "engine/base/strategies.h"
#include "planner/plan/survivors.h"

static void *allocate_for_all(Backend *backend, Arena *arena, size_t size)
{
    backend_count(backend, COUNTER_RUN_STATE_BYTES, size);
    return arena_allocate_zeroed(arena, size);
}

static void start_array(Backend *backend, Arena *arena, RunTable *table, int size)
{
    table->array = allocate_for_all(backend, arena, size * sizeof(void *));
    table->size = size;
}

void run_state_start_table(Backend *backend, Arena *arena, RunTable *zeroed, int size)
{
    switch (strategy_run_state(&backend->settings)) {
    case RUN_STATE_DENSE:
        start_array(backend, arena, zeroed, size);
        break;
    case RUN_STATE_SPARSE:
        break;
    }
}

OUT_OF_LINE static void add_to_map(Backend *backend, Arena *arena, NumberMap *map, int position,
                                   void *value)
{
    uint32_t capacity = map->capacity;
    number_map_add(arena, map, position, value);
    if (map->capacity != capacity) {
        backend_count(backend, COUNTER_RUN_STATE_BYTES, map->capacity * sizeof(NumberMapEntry));
    }
}

void run_table_add(Backend *backend, Arena *arena, RunTable *table, int position, void *value)
{
    if (position < table->size) {
        table->array[position] = value;
    } else if (table->few_count < RUN_TABLE_FEW) {
        table->few[table->few_count++] = (NumberMapEntry){position, value};
        backend_count(backend, COUNTER_RUN_STATE_BYTES, sizeof(NumberMapEntry));
    } else {
        add_to_map(backend, arena, &table->map, position, value);
    }
}

static const int *map_kept_children(Evaluation *evaluation, const PartitionLevel *level)
{
    size_t size = partition_bounds_count(level->bounds) * sizeof(int);
    int *is_kept = allocate_for_all(evaluation->backend, evaluation->arena, size);
    for (int run = 0; run < level->kept.run_count; run++) {
        PartitionRun kept = level->kept.runs[run];
        for (int place = kept.first; place < kept.end; place++) {
            is_kept[place] = true;
        }
    }
    return is_kept;
}

static List prune_through_maps(const TableScanPlan *scan, Evaluation *evaluation)
{
    SurvivorCursor cursor = {PRUNE_AT_START, evaluation, map_kept_children, .first = scan->root};
    return survivors_list(&cursor);
}

List run_state_prune(const TableScanPlan *scan, Evaluation *evaluation)
{
    List survivors = {0};
    switch (strategy_run_state(&evaluation->backend->settings)) {
    case RUN_STATE_DENSE:
        survivors = prune_through_maps(scan, evaluation);
        break;
    case RUN_STATE_SPARSE:
        survivors = survivors_at_start(scan->root, evaluation);
        break;
    }
    return survivors;
}

/* The survivors are a bitmap over the range table, against which every relation is tested. */
static const List *test_every_member(Backend *backend, Arena *arena, const Plan *plan,
                                     const TableScanPlan *scan, const List *survivors)
{
    const List *members = survivors_of_planning(backend, arena, scan);
    int word_count = (plan->range_table.entries.count + 63) / 64;
    Bitset bitmap = {allocate_for_all(backend, arena, word_count * sizeof(uint64_t)), word_count};
    list_for_each (const PlanRelation, entry, survivors) {
        bitset_add(arena, &bitmap, entry->position);
    }
    List *unpruned = ARENA_NEW(arena, List);
    list_for_each (const PlanRelation, entry, members) {
        if (bitset_contains(&bitmap, entry->position)) {
            list_append(arena, unpruned, entry);
        }
    }
    return unpruned;
}

const List *run_state_unpruned(Backend *backend, Arena *arena, const Plan *plan,
                               const TableScanPlan *scan, const List *survivors)
{
    const List *unpruned = survivors;
    switch (strategy_run_state(&backend->settings)) {
    case RUN_STATE_DENSE:
        unpruned = test_every_member(backend, arena, plan, scan, survivors);
        break;
    case RUN_STATE_SPARSE:
        break;
    }
    return unpruned;
}
