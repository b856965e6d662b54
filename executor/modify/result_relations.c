/*
 * result_relations.c: the setting execlab.result_relations. In PostgreSQL: the loops of
 * ExecInitModifyTable, which cover every leaf up to 17 and the unpruned ones in 18.
 */
#include "executor/modify/result_relations.h"

#include "engine/base/strategies.h"
#include "executor/modify/index_opening.h"
#include "executor/modify/result_lookup.h"
#include "executor/modify/result_setup.h"
#include "planner/plan/survivors.h"

static ResultRelation *build(Modify *modify, const OpenRelation *leaf)
{
    Execution *execution = modify->node.execution;
    ResultRelation *result = result_relation_create(modify->writer, leaf->relation);
    result_setup_at_build(modify, result, leaf->position);
    index_opening_at_build(modify, result);
    run_table_add(execution->backend, execution->arena, &modify->result_relations, leaf->position,
                  result);
    return result;
}

/* Partitioned tables are opened too, so that they are locked before their partitions. */
static void build_each(Modify *modify, const List *entries)
{
    list_for_each (const PlanRelation, entry, entries) {
        const OpenRelation *open = execution_open_relation(modify->node.execution, entry);
        if (!entry->is_partitioned) {
            build(modify, open);
        }
    }
    result_lookup_start(modify, entries);
}

static void build_eagerly(Modify *modify)
{
    Execution *execution = modify->node.execution;
    build_each(modify, survivors_of_planning(execution->backend, execution->arena,
                                             modify->plan->target_scan));
}

static void build_unpruned(Modify *modify)
{
    Execution *execution = modify->node.execution;
    const TableScanPlan *scan = modify->plan->target_scan;
    build_each(modify, run_state_unpruned(execution->backend, execution->arena, execution->plan,
                                          scan, execution_survivors(execution, scan)));
}

/* Nothing is built, but a row may come from any leaf, and the look-up must be ready for it. */
static void build_lazily(Modify *modify)
{
    result_lookup_start(modify, NULL);
}

void result_relations_start(Modify *modify)
{
    Execution *execution = modify->node.execution;
    run_state_start_table(execution->backend, execution->arena, &modify->result_relations,
                          execution->plan->range_table.entries.count);
    switch (strategy_result_relations(&execution->backend->settings)) {
    case RESULT_RELATIONS_EAGER:
        build_eagerly(modify);
        break;
    case RESULT_RELATIONS_UNPRUNED:
        build_unpruned(modify);
        break;
    case RESULT_RELATIONS_LAZY:
        build_lazily(modify);
        break;
    }
}

ResultRelation *result_relations_find(Modify *modify, const Value *row)
{
    int position = result_lookup_find(modify, row);
    ResultRelation *result = run_table_get(&modify->result_relations, position);
    if (result == NULL) {
        result = build(modify, execution_relation_at(modify->node.execution, position));
    }
    return result;
}
