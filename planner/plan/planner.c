/* planner.c: plans a whole statement and completes its range table. */
#include "planner/plan/planner.h"

static_assert(sizeof(PlanRelation) == CACHE_LINE_SIZE, "a leaf should cost one cache miss");

/* Only a table's width is worth trimming, as its columns are decoded one by one. */
static int *start_slot_widths(Arena *arena, const Statement *statement)
{
    int *widths = ARENA_NEW_ARRAY(arena, int, statement->sources.count);
    list_for_each (const Source, source, &statement->sources) {
        if (source->kind != SOURCE_TABLE || source == statement->target) {
            widths[source->slot] = source->column_count;
        }
    }
    return widths;
}

/* A table in a subquery that was simplified away is still locked and checked for permissions. */
static void add_unscanned_tables(Planner *planner)
{
    list_for_each (const Source, source, &planner->statement->sources) {
        if (source->kind == SOURCE_TABLE &&
            !bitset_contains(&planner->scanned_slots, source->slot)) {
            planner_add_relation(planner, source, source->table);
        }
    }
}

static const PlanRelation *align_range_table(Planner *planner)
{
    size_t size = planner->plan->relation_count * sizeof(PlanRelation);
    if (size == 0) {
        return NULL;
    }
    char *space = arena_allocate(planner->arena, size + CACHE_LINE_SIZE);
    return memcpy(space + (-(uintptr_t)space % CACHE_LINE_SIZE), planner->relations, size);
}

/* Taking a lock reads invalidations, which may concern a relation that was planned before it. */
static bool is_current(Planner *planner, const PlanRelation *entry)
{
    if (entry->relation->is_stale) {
        return false;
    }
    return !entry->is_partitioned || relation_bounds(planner->backend, planner->arena,
                                                     entry->relation) == entry->level->bounds;
}

static void finish_range_table(Planner *planner)
{
    Plan *plan = planner->plan;
    add_unscanned_tables(planner);
    plan->relations = align_range_table(planner);
    plan->is_valid = true;
    for (int position = 0; position < plan->relation_count; position++) {
        const PlanRelation *entry = &plan->relations[position];
        if (entry->is_named) {
            position_list_append(planner->arena, &plan->named, position);
        }
        if (!entry->is_prunable) {
            position_list_append(planner->arena, &plan->unprunable, position);
        }
        plan->is_valid = plan->is_valid && is_current(planner, entry);
    }
}

Plan *plan_build(Backend *backend, Arena *arena, const Statement *statement,
                 const Value *parameters)
{
    backend_count(backend, COUNTER_PLANS_BUILT, 1);
    Plan *plan = ARENA_NEW(arena, Plan);
    Planner planner = {
        .backend = backend,
        .arena = arena,
        .statement = statement,
        .parameters = parameters,
        .plan = plan,
        .slot_widths = start_slot_widths(arena, statement),
    };
    plan->statement = statement;
    plan->slot_widths = planner.slot_widths;
    plan->subqueries = ARENA_NEW_ARRAY(arena, const PlanNode *, statement->subqueries.count);

    if (statement->kind == STATEMENT_SELECT) {
        plan->root = planner_plan_query(&planner, statement->query, &(List){0});
    } else {
        plan->modify = planner_plan_modification(&planner);
    }
    finish_range_table(&planner);
    return plan;
}
