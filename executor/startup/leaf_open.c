/*
 * leaf_open.c: the setting execlab.leaf_open. In PostgreSQL: ExecGetRangeTableRelation. Its plans
 * hold only OIDs, so each execution finds a leaf in the relation cache, pins it, records the pin
 * with an owner, and undoes all that at its end.
 */
#include "executor/startup/leaf_open.h"

#include "engine/base/strategies.h"

static void open_from_plan(const PlanRelation *entry, OpenRelation *open)
{
    open->relation = entry->relation;
    open->heap = entry->heap;
    open->tree = entry->tree;
}

/* Returns false if the relation no longer has the columns and the index that were planned for. */
static bool take_description(Arena *arena, const PlanRelation *entry, OpenRelation *open)
{
    const Relation *relation = open->relation;
    if (relation == NULL || relation_column_map(arena, entry->relation, relation) != NULL) {
        return false;
    }
    open->heap = relation->heap;
    for (int i = 0; i < relation->index_count; i++) {
        if (relation->indexes[i].oid == entry->index) {
            open->tree = relation->indexes[i].tree;
            return true;
        }
    }
    return entry->index == INVALID_OID;
}

static void open_from_relation_cache(Execution *execution, const PlanRelation *entry,
                                     OpenRelation *open)
{
    backend_count(execution->backend, COUNTER_RELATIONS_PINNED, 1);
    open->relation = relation_try_open(execution->backend, execution->arena, entry->oid, LOCK_NONE);

    /* Then the plan is stale, and its own copy serves until the validity check drops it. */
    if (!take_description(execution->arena, entry, open)) {
        open_from_plan(entry, open);
    }
}

void leaf_open(Execution *execution, const PlanRelation *entry, OpenRelation *open)
{
    switch (strategy_leaf_open(&execution->backend->settings)) {
    case LEAF_OPEN_RELATION_CACHE:
        open_from_relation_cache(execution, entry, open);
        break;
    case LEAF_OPEN_FROM_PLAN:
        open_from_plan(entry, open);
        break;
    }
}
