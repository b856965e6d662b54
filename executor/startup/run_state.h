/* run_state.h: where an execution keeps its state for each relation that it could touch. */
#pragma once

#include "planner/plan/plan.h"

enum {
    RUN_TABLE_FEW = 2 /* A table and one leaf, which is all that most statements touch. */
};

/* Pointers by position: an array for the first `size` positions. Of others, a few, then a map. */
typedef struct RunTable {
    void **array;
    int size;
    int few_count;
    NumberMapEntry few[RUN_TABLE_FEW];
    NumberMap map;
} RunTable;

/* `size` is the number of positions that there are now. All here count: run_state_bytes. */
void run_state_start_table(Backend *backend, Arena *arena, RunTable *zeroed, int size);

static inline void *run_table_get(const RunTable *table, int position)
{
    if (position < table->size) {
        return table->array[position];
    }
    for (int i = 0; i < table->few_count; i++) {
        if (table->few[i].key == (uint32_t)position) {
            return table->few[i].value;
        }
    }
    return table->map.count == 0 ? NULL : number_map_get(&table->map, position);
}

void run_table_add(Backend *backend, Arena *arena, RunTable *table, int position, void *value);

/* Prunes on parameters and stable functions. Gives the survivors as PlanRelation, root first. */
List run_state_prune(const TableScanPlan *scan, Evaluation *evaluation);

/* The survivors again, for a step that PostgreSQL 18 takes for each relation that is unpruned. */
const List *run_state_unpruned(Backend *backend, Arena *arena, const Plan *plan,
                               const TableScanPlan *scan, const List *survivors);
