/*
 * result_lookup.c: the setting execlab.result_lookup. In PostgreSQL: mt_resultOidHash and
 * ExecLookupResultRelByOid.
 */
#include "executor/modify/result_lookup.h"

#include "engine/base/strategies.h"
#include "planner/plan/survivors.h"

enum {
    FEWEST_LEAVES_TO_HASH = 64 /* PostgreSQL's. It searches fewer one by one. */
};

typedef struct OidLookup {
    const List *candidates; /* PlanRelation */
    NumberMap by_oid;
    const PlanRelation *last;
} OidLookup;

/* A subplan that scans one leaf needs no look-up, whatever the setting says. */
static ResultLookupStrategy strategy_of(const Modify *modify)
{
    const Backend *backend = modify->node.execution->backend;
    return modify->plan->has_subplan_per_leaf ? RESULT_LOOKUP_ORDINAL
                                              : strategy_result_lookup(&backend->settings);
}

static bool has_many_leaves(const List *candidates)
{
    int leaf_count = 0;
    for (int i = 0; i < candidates->count && leaf_count < FEWEST_LEAVES_TO_HASH; i++) {
        const PlanRelation *entry = candidates->items[i];
        leaf_count += !entry->is_partitioned;
    }
    return leaf_count == FEWEST_LEAVES_TO_HASH;
}

static void start_by_oid(Modify *modify, const List *candidates)
{
    Execution *execution = modify->node.execution;
    if (candidates == NULL) {
        candidates =
            survivors_of_planning(execution->backend, execution->arena, modify->plan->target_scan);
    }
    modify->lookup = ARENA_NEW(execution->arena, OidLookup);
    modify->lookup->candidates = candidates;
    if (!has_many_leaves(candidates)) {
        return;
    }
    number_map_reserve(execution->arena, &modify->lookup->by_oid, candidates->count);
    list_for_each (PlanRelation, entry, candidates) {
        if (!entry->is_partitioned) {
            number_map_add(execution->arena, &modify->lookup->by_oid, entry->oid, entry);
            backend_count(execution->backend, COUNTER_RESULT_MAP_ENTRIES, 1);
        }
    }
}

void result_lookup_start(Modify *modify, const List *candidates)
{
    switch (strategy_of(modify)) {
    case RESULT_LOOKUP_OID_HASH:
        start_by_oid(modify, candidates);
        break;
    case RESULT_LOOKUP_ORDINAL:
        break;
    }
}

static int find_by_oid(OidLookup *lookup, const Value *row)
{
    Oid oid = (Oid)row[COLUMN_TABLE_OID].integer;
    if (lookup->last != NULL && lookup->last->oid == oid) {
        return lookup->last->position;
    }
    const PlanRelation *entry = number_map_get(&lookup->by_oid, oid);
    for (int i = 0; entry == NULL || entry->oid != oid; i++) {
        assert(i < lookup->candidates->count);
        entry = lookup->candidates->items[i];
    }
    lookup->last = entry;
    return entry->position;
}

static int find_by_ordinal(const Value *row)
{
    return (int)row[COLUMN_LEAF_ORDINAL].integer;
}

int result_lookup_find(Modify *modify, const Value *row)
{
    int position = 0;
    switch (strategy_of(modify)) {
    case RESULT_LOOKUP_OID_HASH:
        position = find_by_oid(modify->lookup, row);
        break;
    case RESULT_LOOKUP_ORDINAL:
        position = find_by_ordinal(row);
        break;
    }
    return position;
}
