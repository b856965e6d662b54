/*
 * modify_plan.c: the plan of an INSERT, UPDATE or DELETE, and the setting execlab.modify_plan.
 * In PostgreSQL: inheritance_planner up to 13, and one Append under ModifyTable from 14.
 */
#include "engine/base/strategies.h"
#include "planner/plan/planner.h"

/* The target is the leftmost table, so only the nodes on the way down to it need copying. */
static const PlanNode *narrow_to_leaf(Planner *planner, const PlanNode *node, int leaf)
{
    PlanNode *copy = arena_copy(planner->arena, node, sizeof(PlanNode));
    if (node->kind == NODE_TABLE_SCAN) {
        copy->scan.root = leaf;
    } else {
        copy->input = narrow_to_leaf(planner, node->input, leaf);
    }
    return copy;
}

static int target_end(const Planner *planner, const ModifyPlan *modify)
{
    const PlanRelation *target = &planner->relations[modify->target];
    return target->is_partitioned ? target->level->end : modify->target + 1;
}

static void use_subplan_per_partition(Planner *planner, ModifyPlan *modify, const PlanNode *rows)
{
    modify->has_subplan_per_leaf = true;
    for (int position = modify->target; position < target_end(planner, modify); position++) {
        if (!planner->relations[position].is_partitioned) {
            list_append(planner->arena, &modify->subplans, narrow_to_leaf(planner, rows, position));
        }
    }
}

static void use_single_subplan(Planner *planner, ModifyPlan *modify, const PlanNode *rows)
{
    list_append(planner->arena, &modify->subplans, rows);
}

static void choose_subplans(Planner *planner, ModifyPlan *modify, const PlanNode *rows)
{
    switch (strategy_modify_plan(&planner->backend->settings)) {
    case MODIFY_PLAN_PER_PARTITION:
        use_subplan_per_partition(planner, modify, rows);
        break;
    case MODIFY_PLAN_SINGLE_SUBPLAN:
        use_single_subplan(planner, modify, rows);
        break;
    }
}

bool planner_may_prune_at_run_time(const Planner *planner, const Source *source)
{
    return source != planner->statement->target ||
           strategy_modify_plan(&planner->backend->settings) != MODIFY_PLAN_PER_PARTITION;
}

static List prepare_assignments(Planner *planner, const List *assignments)
{
    List prepared = {0};
    list_for_each (const Assignment, assignment, assignments) {
        Assignment copy = {assignment->column, planner_prepare(planner, assignment->value)};
        list_append(planner->arena, &prepared, arena_copy(planner->arena, &copy, sizeof(copy)));
    }
    return prepared;
}

static bool assigns_to_key(const Planner *planner, const Relation *parent)
{
    const Column *named_columns = planner->statement->target->table->shape->columns;
    list_for_each (const Assignment, assignment, &planner->statement->assignments) {
        for (int i = 0; i < parent->partition_key->column_count; i++) {
            const Column *key = &parent->shape->columns[parent->partition_key->columns[i]];
            if (strcmp(key->name, named_columns[assignment->column].name) == 0) {
                return true;
            }
        }
    }
    return false;
}

/* The keys of the tables above the target are not in the plan, so they count as assigned to. */
static bool keeps_partition_key(const Planner *planner, const ModifyPlan *modify)
{
    for (int position = modify->target; position < target_end(planner, modify); position++) {
        const PlanRelation *entry = &planner->relations[position];
        if (entry->is_partitioned && assigns_to_key(planner, entry->relation)) {
            return false;
        }
    }
    return planner->statement->target->table->parent == INVALID_OID;
}

static void plan_update_or_delete(Planner *planner, ModifyPlan *modify)
{
    const Query *query = planner->statement->query;
    planner_deduce_facts(planner, query);
    List where = {0};
    planner_add_conditions(planner, query->where, &where);
    const PlanNode *rows = planner_plan_from(planner, query->from, &where);

    modify->target_scan = rows;
    while (modify->target_scan->kind != NODE_TABLE_SCAN) {
        modify->target_scan = modify->target_scan->input;
    }
    modify->target = modify->target_scan->scan.root;
    modify->recheck = query->from->source != NULL ? where : planner_row_conditions(planner, query);
    modify->keeps_partition_key = keeps_partition_key(planner, modify);
    choose_subplans(planner, modify, rows);
}

/* Only the named table is in the plan. A partition is locked when a row is routed to it. */
static void plan_insert(Planner *planner, ModifyPlan *modify)
{
    const Statement *statement = planner->statement;
    modify->target = planner_add_relation(planner, statement->target, statement->target->table);
    use_single_subplan(planner, modify, planner_plan_query(planner, statement->query, &(List){0}));
    if (statement->on_conflict != NULL) {
        if (statement->on_conflict->lacks_arbiter) {
            error_raise(planner->backend, SQLSTATE_INVALID_COLUMN_REFERENCE,
                        "there is no unique or exclusion constraint matching the ON CONFLICT "
                        "specification");
        }
        OnConflict *clause = arena_copy(planner->arena, statement->on_conflict, sizeof(OnConflict));
        clause->assignments = prepare_assignments(planner, &clause->assignments);
        clause->where = planner_prepare(planner, clause->where);
        modify->on_conflict = clause;
    }
}

const ModifyPlan *planner_plan_modification(Planner *planner)
{
    ModifyPlan *modify = ARENA_NEW(planner->arena, ModifyPlan);
    if (planner->statement->kind == STATEMENT_INSERT) {
        plan_insert(planner, modify);
    } else {
        plan_update_or_delete(planner, modify);
    }
    modify->assignments = prepare_assignments(planner, &planner->statement->assignments);
    modify->returning = planner_prepare_list(planner, &planner->statement->returning);
    return modify;
}
