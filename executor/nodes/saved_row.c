/* saved_row.c: a saved row is just the slots' values, one slot after another. */
#include "executor/nodes/saved_row.h"

static int first_column(const Plan *plan, int slot)
{
    return plan_source(plan, slot)->kind == SOURCE_TABLE ? -SYSTEM_COLUMN_COUNT : 0;
}

const SavedRow *saved_row_create(const Execution *execution, Arena *arena, const Bitset *slots)
{
    const Plan *plan = execution->plan;
    int count = 0;
    for (int slot = bitset_next(slots, -1); slot >= 0; slot = bitset_next(slots, slot)) {
        count += plan->slot_widths[slot] - first_column(plan, slot);
    }

    Value *saved = arena_allocate(arena, count * sizeof(Value));
    Value *next = saved;
    for (int slot = bitset_next(slots, -1); slot >= 0; slot = bitset_next(slots, slot)) {
        for (int column = first_column(plan, slot); column < plan->slot_widths[slot]; column++) {
            *next++ = value_copy(arena, execution->slots[slot][column]);
        }
    }
    return (const SavedRow *)saved;
}

void saved_row_restore(Execution *execution, const SavedRow *saved, const Bitset *slots)
{
    const Value *next = (const Value *)saved;
    for (int slot = bitset_next(slots, -1); slot >= 0; slot = bitset_next(slots, slot)) {
        next -= first_column(execution->plan, slot);
        execution->slots[slot] = next;
        next += execution->plan->slot_widths[slot];
    }
}
