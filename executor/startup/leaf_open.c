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

/* Whether it still has the columns and the indexes that were planned for, in the same places. */
static bool fits_plan(Arena *arena, const Relation *planned, const Relation *relation)
{
    if (relation == NULL || relation->index_count < planned->index_count ||
        relation_column_map(arena, planned, relation) != NULL) {
        return false;
    }
    for (int i = 0; i < planned->index_count; i++) {
        if (relation->indexes[i].oid != planned->indexes[i].oid) {
            return false;
        }
    }
    return true;
}

static void open_from_relation_cache(Execution *execution, const PlanRelation *entry,
                                     OpenRelation *open)
{
    backend_count(execution->backend, COUNTER_RELATIONS_PINNED, 1);
    const Relation *relation =
        relation_try_open(execution->backend, execution->arena, entry->oid, LOCK_NONE);

    /* Otherwise the plan is stale, and its own copy serves until the validity check drops it. */
    if (!fits_plan(execution->arena, entry->relation, relation)) {
        open_from_plan(entry, open);
        return;
    }
    open->relation = relation;
    open->heap = relation->heap;
    if (entry->index != INVALID_OID) {
        open->tree = relation->indexes[entry->method->index].tree;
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
