/*
 * result_relations.c: the setting execlab.result_relations. In PostgreSQL: the loops of
 * ExecInitModifyTable, which cover every leaf up to 17 and the unpruned ones in 18.
 */
#include "executor/modify/result_relations.h"

#include "engine/base/strategies.h"
#include "executor/modify/result_lookup.h"

ResultRelation *result_relations_get(Modify *modify, int position)
{
    ResultRelation *result = run_table_get(&modify->result_relations, position);
    if (result != NULL) {
        return result;
    }

    Execution *execution = modify->node.execution;
    const OpenRelation *leaf = execution_open_relation(execution, position);
    result = result_relation_create(modify->writer, leaf->entry->relation);
    if (modify->plan->has_subplan_per_leaf &&
        execution->plan->statement->kind == STATEMENT_UPDATE) {
        result_relation_open_indexes(result);
    }
    run_table_add(execution->arena, &modify->result_relations, position, result);
    return result;
}

static void build(Modify *modify, int position)
{
    Execution *execution = modify->node.execution;
    if (execution->plan->relations[position].is_partitioned) {
        execution_open_relation(execution, position); /* So that parents are locked first. */
    } else {
        result_relations_get(modify, position);
        result_lookup_enter(modify, position);
    }
}

static void build_eagerly(Modify *modify)
{
    int end = plan_subtree_end(modify->node.execution->plan, modify->plan->target);
    for (int position = modify->plan->target; position < end; position++) {
        build(modify, position);
    }
}

static void build_unpruned(Modify *modify)
{
    PositionList survivors = execution_survivors(modify->node.execution, modify->plan->target_scan);
    for (int i = 0; i < survivors.count; i++) {
        build(modify, survivors.items[i]);
    }
}

/* Nothing is built, but a row may come from any leaf, and the look-up must be ready for it. */
static void build_lazily(Modify *modify)
{
    result_lookup_enter_all(modify);
}

void result_relations_start(Modify *modify)
{
    Execution *execution = modify->node.execution;
    modify->result_relations = run_state_create_table(execution->backend, execution->arena,
                                                      execution->plan->relation_count);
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
