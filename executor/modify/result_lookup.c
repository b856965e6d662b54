/*
 * result_lookup.c: the setting execlab.result_lookup. In PostgreSQL: mt_resultOidHash and
 * ExecLookupResultRelByOid.
 */
#include "executor/modify/result_lookup.h"

#include "engine/base/strategies.h"
#include "executor/modify/result_relations.h"

/* A subplan that scans one leaf needs no look-up, whatever the setting says. */
static ResultLookupStrategy strategy_of(const Modify *modify)
{
    const Backend *backend = modify->node.execution->backend;
    return modify->plan->has_subplan_per_leaf ? RESULT_LOOKUP_ORDINAL
                                              : strategy_result_lookup(&backend->settings);
}

static bool needs_map(const Modify *modify)
{
    return strategy_of(modify) == RESULT_LOOKUP_OID_HASH;
}

void result_lookup_enter(Modify *modify, int position)
{
    Execution *execution = modify->node.execution;
    const PlanRelation *entry = &execution->plan->relations[position];
    if (needs_map(modify) && !entry->is_partitioned) {
        number_map_add(execution->arena, &modify->leaves_by_oid, entry->oid, (void *)entry);
        backend_count(execution->backend, COUNTER_RESULT_MAP_ENTRIES, 1);
    }
}

void result_lookup_enter_all(Modify *modify)
{
    if (!needs_map(modify)) {
        return;
    }
    int end = plan_subtree_end(modify->node.execution->plan, modify->plan->target);
    for (int position = modify->plan->target; position < end; position++) {
        result_lookup_enter(modify, position);
    }
}

static ResultRelation *find_by_oid(Modify *modify, const Value *row)
{
    Oid oid = (Oid)row[COLUMN_TABLE_OID].integer;
    if (oid != modify->last_oid) {
        const PlanRelation *entry = number_map_get(&modify->leaves_by_oid, oid);
        int position = (int)(entry - modify->node.execution->plan->relations);
        modify->last_oid = oid;
        modify->last_result = result_relations_get(modify, position);
    }
    return modify->last_result;
}

static ResultRelation *find_by_ordinal(Modify *modify, const Value *row)
{
    return result_relations_get(modify, (int)row[COLUMN_LEAF_ORDINAL].integer);
}

ResultRelation *result_lookup_find(Modify *modify, const Value *row)
{
    ResultRelation *result = NULL;
    switch (strategy_of(modify)) {
    case RESULT_LOOKUP_OID_HASH:
        result = find_by_oid(modify, row);
        break;
    case RESULT_LOOKUP_ORDINAL:
        result = find_by_ordinal(modify, row);
        break;
    }
    return result;
}
