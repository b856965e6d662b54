/* run_state.h: where an execution keeps its state for each relation that it could touch. */
#pragma once

#include "planner/plan/plan.h"

/* Pointers by position: an array for the first `size` positions, and a map for any others. */
typedef struct RunTable {
    void **array;
    int size;
    NumberMap map;
} RunTable;

/* `size` is the number of positions that there are now. All here count: run_state_bytes. */
RunTable run_state_create_table(Backend *backend, Arena *arena, int size);

static inline void *run_table_get(const RunTable *table, int position)
{
    return position < table->size ? table->array[position] : number_map_get(&table->map, position);
}

void run_table_add(Backend *backend, Arena *arena, RunTable *table, int position, void *value);

/* Prunes on parameters and stable functions. Gives the survivors as PlanRelation, root first. */
List run_state_prune(const TableScanPlan *scan, Evaluation *evaluation);

/* The survivors again, for a step that PostgreSQL 18 takes for each relation that is unpruned. */
const List *run_state_unpruned(Backend *backend, Arena *arena, const Plan *plan,
                               const TableScanPlan *scan, const List *survivors);
