/*
 * result_setup.c: the setting execlab.result_setup. In PostgreSQL: InitResultRelInfo and the loops
 * of ExecInitModifyTable. 13 prepares everything for each result relation. From 14 only RETURNING
 * is, and the rest waits for the leaf's first row.
 */
#include "executor/modify/result_setup.h"

#include "engine/base/strategies.h"
#include "engine/expression/tree.h"
#include "executor/startup/leaf_expressions.h"

/* In PostgreSQL: ExecCheckPlanOutput. */
static void check_output(const Modify *modify, const ResultRelation *result)
{
    const Source *target = modify->plan->source;
    const TableShape *shape = result->leaf->shape;
    for (int i = 0; i < shape->column_count; i++) {
        int given = result->to_leaf == NULL ? i : result->to_leaf[i];
        if (!shape->columns[i].is_dropped &&
            (given < 0 || target->columns[given].type.id != shape->columns[i].type.id)) {
            error_raise(modify->node.execution->backend, SQLSTATE_DATATYPE_MISMATCH,
                        "table row type and query-specified row type do not match");
        }
    }
}

static void set_up_projection(Modify *modify, const ResultRelation *result)
{
    Execution *execution = modify->node.execution;
    result->setup->new_values = execution_create_row(execution, execution->arena, modify->slot);
    result->setup->projection =
        leaf_expressions_for_new_row(execution, modify->slot, &modify->plan->assignments);

    /* A stale plan may not fit the leaf, but is about to be dropped. */
    if (execution_plan_is_current(execution)) {
        check_output(modify, result);
    }
}

static void set_up_returning(Modify *modify, ResultRelation *result)
{
    Execution *execution = modify->node.execution;
    result->setup = ARENA_NEW(execution->arena, ResultSetup);
    result->setup->returning = leaf_expressions_for_list(execution, &modify->plan->returning);
}

/* The row writer evaluates the copy with the new row in slot 0. */
static const Expression *move_to_first_slot(const Expression *node, void *arena)
{
    if (node->kind != EXPRESSION_COLUMN) {
        return NULL;
    }
    return expression_column(arena, node->type, 0, node->column.number);
}

static void copy_partition_constraint(Execution *execution, ResultRelation *result, int position)
{
    Arena *arena = execution->arena;
    const List *conditions = number_map_get(&execution->plan->partition_constraints, position);
    for (int i = 0; conditions != NULL && i < conditions->count; i++) {
        list_append(arena, &result->partition_constraint,
                    expression_replace(arena, conditions->items[i], move_to_first_slot, arena));
    }
    backend_count(execution->backend, COUNTER_RESULT_CONSTRAINTS_COPIED, conditions != NULL);
}

static void set_up_fully(Modify *modify, ResultRelation *result, int position)
{
    set_up_returning(modify, result);
    copy_partition_constraint(modify->node.execution, result, position);
    if (modify->plan->kind == STATEMENT_UPDATE) {
        set_up_projection(modify, result);
    }
}

void result_setup_at_build(Modify *modify, ResultRelation *result, int position)
{
    switch (strategy_result_setup(&modify->node.execution->backend->settings)) {
    case RESULT_SETUP_FULL:
        set_up_fully(modify, result, position);
        break;
    case RESULT_SETUP_RETURNING_ONLY:
        set_up_returning(modify, result);
        break;
    case RESULT_SETUP_SHARED:
        break;
    }
}

Value *result_setup_project(Modify *modify, const ResultRelation *result)
{
    ResultSetup *setup = result->setup;
    if (setup->new_values == NULL) {
        set_up_projection(modify, result);
    }
    if (setup->projection != NULL) {
        program_run(setup->projection, &modify->node.evaluation, setup->new_values);
    } else {
        modify_compute_row(modify, modify->node.execution->slots[modify->slot],
                           &modify->plan->assignments, setup->new_values);
    }
    return setup->new_values;
}
