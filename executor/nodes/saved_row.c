/* saved_row.c: a saved row is just the slots' values, one slot after another. */
#include "executor/nodes/saved_row.h"

static int first_column(const Plan *plan, int slot)
{
    return plan_source(plan, slot)->kind == SOURCE_TABLE ? -SYSTEM_COLUMN_COUNT : 0;
}

static int count_values(const Plan *plan, const Bitset *slots)
{
    int count = 0;
    for (int slot = bitset_next(slots, -1); slot >= 0; slot = bitset_next(slots, slot)) {
        count += plan->slot_widths[slot] - first_column(plan, slot);
    }
    return count;
}

const SavedRow *saved_row_create(const Execution *execution, Arena *arena, const Bitset *slots)
{
    const Plan *plan = execution->plan;
    Value *saved = arena_allocate(arena, count_values(plan, slots) * sizeof(Value));
    Value *next = saved;
    for (int slot = bitset_next(slots, -1); slot >= 0; slot = bitset_next(slots, slot)) {
        for (int column = first_column(plan, slot); column < plan->slot_widths[slot]; column++) {
            *next++ = value_copy(arena, execution->slots[slot][column]);
        }
    }
    return (const SavedRow *)saved;
}

const SavedRow *saved_row_copy(const Execution *execution, Arena *arena, const SavedRow *saved,
                               const Bitset *slots)
{
    int count = count_values(execution->plan, slots);
    Value *copy = arena_allocate(arena, count * sizeof(Value));
    for (int i = 0; i < count; i++) {
        copy[i] = value_copy(arena, ((const Value *)saved)[i]);
    }
    return (const SavedRow *)copy;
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
