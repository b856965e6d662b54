#include "planner/plan/range_table.h"

static_assert(sizeof(PlanRelation) == CACHE_LINE_SIZE, "a leaf should cost one cache miss");

/* What a spoiled entry pinned stays in the plan's memory, so in the end the plan has to go. */
enum {
    SPOILED_ENTRIES_TOLERATED = 1000
};

PlanRelation *range_table_allocate(Arena *arena, int count)
{
    char *space = arena_allocate_zeroed(arena, count * sizeof(PlanRelation) + CACHE_LINE_SIZE);
    return (PlanRelation *)(space + (-(uintptr_t)space % CACHE_LINE_SIZE));
}

void range_table_enter(Arena *arena, RangeTable *table, PlanRelation *entry,
                       const Relation *relation)
{
    if (entry->relation == NULL) {
        List *namesakes = number_map_get(&table->by_oid, relation->oid);
        if (namesakes == NULL) {
            namesakes = ARENA_NEW(arena, List);
            number_map_add(arena, &table->by_oid, relation->oid, namesakes);
        }
        list_append(arena, namesakes, entry);
        entry->position = table->entries.count;
        list_append(arena, &table->entries, entry);
    }
    entry->relation = relation;
    entry->heap = relation->heap;
    entry->oid = relation->oid;
}

bool range_table_survives_change(RangeTable *table, Oid relation)
{
    const List *namesakes = number_map_get(&table->by_oid, relation);
    if (namesakes == NULL) {
        return true;
    }
    list_for_each (PlanRelation, entry, namesakes) {
        if (!entry->is_replaceable) {
            return false;
        }
        table->spoiled_count += entry->is_planned;
        entry->is_planned = false;
    }
    return table->spoiled_count <= table->entries.count + SPOILED_ENTRIES_TOLERATED;
}
