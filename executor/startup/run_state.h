/* run_state.h: where an execution keeps its state for each relation that it could touch. */
#pragma once

#include "engine/base/number_map.h"
#include "planner/plan/plan.h"

/* Pointers by position: an array over all positions, or else a map of those in use. */
typedef struct RunTable {
    void **array;
    NumberMap map;
} RunTable;

/* For positions below `size`. Counts: run_state_bytes. */
RunTable run_state_create_table(Backend *backend, Arena *arena, int size);

static inline void *run_table_get(const RunTable *table, int position)
{
    return table->array != NULL ? table->array[position] : number_map_get(&table->map, position);
}

void run_table_add(Arena *arena, RunTable *table, int position, void *value);

/* Prunes the tree under `root` on parameters and stable functions. Counts: run_state_bytes. */
PositionList run_state_prune(const Plan *plan, int root, Evaluation *evaluation);
