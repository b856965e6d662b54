/*
 * run_state.c: the setting execlab.run_state. In PostgreSQL: the arrays es_relations and
 * es_result_relations, and the subplan maps and bitmaps of CreatePartitionPruneState. Each is
 * cheap for one partition, and each execution sets it up for all of them.
 */
#include "executor/startup/run_state.h"

#include "engine/base/strategies.h"
#include "planner/plan/survivors.h"

static void *allocate_for_all(Backend *backend, Arena *arena, size_t size)
{
    backend_count(backend, COUNTER_RUN_STATE_BYTES, size);
    return arena_allocate_zeroed(arena, size);
}

RunTable run_state_create_table(Backend *backend, Arena *arena, int size)
{
    RunTable table = {0};
    switch (strategy_run_state(&backend->settings)) {
    case RUN_STATE_DENSE:
        table.array = allocate_for_all(backend, arena, size * sizeof(void *));
        break;
    case RUN_STATE_SPARSE:
        break;
    }
    return table;
}

void run_table_add(Arena *arena, RunTable *table, int position, void *value)
{
    if (table->array != NULL) {
        table->array[position] = value;
    } else {
        number_map_add(arena, &table->map, position, value);
    }
}

static const int *copy_child_positions(const SurvivorSearch *search, int position)
{
    const PartitionLevel *level = search->plan->relations[position].level;
    int count = partition_bounds_count(level->bounds);
    int *copy = allocate_for_all(search->evaluation->backend, search->evaluation->arena,
                                 count * sizeof(int));
    for (int child = 0; child < count; child++) {
        copy[child] =
            level->child_positions != NULL ? level->child_positions[child] : position + 1 + child;
    }
    return copy;
}

/* The survivors are a bitmap over the range table, against which every relation is tested. */
static PositionList prune_densely(SurvivorSearch search, int root)
{
    Arena *arena = search.evaluation->arena;
    int word_count = (search.plan->relation_count + 63) / 64;
    Bitset unpruned = {
        .words = allocate_for_all(search.evaluation->backend, arena, word_count * sizeof(uint64_t)),
        .word_count = word_count,
    };
    search.map_children = copy_child_positions;
    PositionList found = survivors_find(&search, root);
    for (int i = 0; i < found.count; i++) {
        bitset_add(arena, &unpruned, found.items[i]);
    }

    PositionList survivors = {0};
    int end = plan_subtree_end(search.plan, root);
    for (int position = root; position < end; position++) {
        if (bitset_contains(&unpruned, position)) {
            position_list_append(arena, &survivors, position);
        }
    }
    return survivors;
}

PositionList run_state_prune(const Plan *plan, int root, Evaluation *evaluation)
{
    SurvivorSearch search = {.plan = plan, .moment = PRUNE_AT_START, .evaluation = evaluation};
    PositionList survivors = {0};
    switch (strategy_run_state(&evaluation->backend->settings)) {
    case RUN_STATE_DENSE:
        survivors = prune_densely(search, root);
        break;
    case RUN_STATE_SPARSE:
        survivors = survivors_find(&search, root);
        break;
    }
    return survivors;
}
