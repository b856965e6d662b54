/*
 * modify_plan.c: the plan of a statement that writes, and the setting execlab.modify_plan.
 * In PostgreSQL: inheritance_planner up to 13, and one Append under ModifyTable from 14.
 */
#include "engine/base/strategies.h"
#include "planner/plan/planner.h"

/* The input of `node` that leads down to the scan of the slot. */
static const PlanNode **way_to_slot(PlanNode *node, int slot)
{
    bool is_inner = node->inner != NULL && bitset_contains(&node->inner->slots, slot);
    return is_inner ? &node->inner : &node->input;
}

static const TableScanPlan *find_scan(const PlanNode *node, int slot)
{
    while (node->kind != NODE_TABLE_SCAN) {
        node = *way_to_slot((PlanNode *)node, slot);
    }
    return &node->scan;
}

/* Only the nodes on the way down to the target need copying. */
static const PlanNode *narrow_to_leaf(Planner *planner, const PlanNode *node,
                                      const PlanRelation *leaf)
{
    PlanNode *copy = arena_copy(planner->arena, node, sizeof(PlanNode));
    if (node->kind == NODE_TABLE_SCAN) {
        copy->scan.root = leaf;
        copy->scan.members = (List){0};
        list_append(planner->arena, &copy->scan.members, leaf);
    } else {
        const PlanNode **below = way_to_slot(copy, leaf->slot);
        *below = narrow_to_leaf(planner, *below, leaf);
    }
    return copy;
}

static void use_subplan_per_partition(Planner *planner, ModifyPlan *modify, const PlanNode *rows)
{
    modify->has_subplan_per_leaf = true;
    list_for_each (const PlanRelation, member, &modify->target_scan->members) {
        if (!member->is_partitioned) {
            list_append(planner->arena, &modify->subplans, narrow_to_leaf(planner, rows, member));
        }
    }
}

static void use_single_subplan(Planner *planner, ModifyPlan *modify, const PlanNode *rows)
{
    list_append(planner->arena, &modify->subplans, rows);
}

/* A source row is unmatched only if no leaf matches it, and PostgreSQL 13 had no MERGE anyway. */
static bool has_subplan_per_leaf(const Planner *planner)
{
    bool is_per_leaf = false;
    switch (strategy_modify_plan(&planner->backend->settings)) {
    case MODIFY_PLAN_PER_PARTITION:
        is_per_leaf = planner->write->kind != STATEMENT_MERGE;
        break;
    case MODIFY_PLAN_SINGLE_SUBPLAN:
        break;
    }
    return is_per_leaf;
}

/* The planner's part of the setting result_setup, which is otherwise in result_setup.c. */
static bool wants_partition_constraints(const Planner *planner)
{
    bool wants = false;
    switch (strategy_result_setup(&planner->backend->settings)) {
    case RESULT_SETUP_FULL:
        wants = true;
        break;
    case RESULT_SETUP_RETURNING_ONLY:
    case RESULT_SETUP_SHARED:
        break;
    }
    return wants;
}

/* All that an existing row can be assigned. */
static const List *collect_updates(Arena *arena, const Statement *write)
{
    List *assignments = ARENA_NEW(arena, List);
    list_append_all(arena, assignments, &write->assignments);
    list_for_each (const MergeAction, action, &write->merge_actions) {
        if (action->kind == MERGE_UPDATE) {
            list_append_all(arena, assignments, &action->assignments);
        }
    }
    return assignments;
}

void planner_describe_target(const Planner *planner, Expansion *expansion)
{
    if (planner->write == NULL || expansion->source != planner->write->target) {
        return;
    }
    expansion->assignments = collect_updates(planner->arena, planner->write);
    expansion->may_prune_at_run_time = !has_subplan_per_leaf(planner);

    /* The keys and bounds of the tables above the target are not in the plan. */
    bool is_partition = expansion->source->table->parent != INVALID_OID;
    expansion->scan->may_move_rows = is_partition;
    expansion->keeps_constraints = !is_partition && wants_partition_constraints(planner);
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

static void plan_row_search(Planner *planner, ModifyPlan *modify)
{
    const Query *query = planner->write->query;
    planner_deduce_facts(planner, query);
    query = planner_pull_up(planner, query);
    List where = {0};
    planner_add_conditions(planner, query->where, &where);
    bool was_repeated = planner->is_repeated;
    planner->is_repeated =
        modify->source->table->partition_key != NULL && has_subplan_per_leaf(planner);
    const PlanNode *rows = planner_plan_from(planner, query->from, &where, NULL);
    planner->is_repeated = was_repeated;

    modify->target_scan = find_scan(rows, modify->source->slot);
    modify->target = modify->target_scan->root;
    modify->recheck = query->from->source != NULL ? where : planner_row_conditions(planner, query);
    if (modify->kind == STATEMENT_MERGE && query->from->join == JOIN_LEFT) {
        planner_add_conditions(planner, query->from->condition, &modify->recheck);
    }
    if (query->from->source != NULL) {
        ((TableScanPlan *)modify->target_scan)->recheck = &modify->recheck;
    }
    if (has_subplan_per_leaf(planner)) {
        use_subplan_per_partition(planner, modify, rows);
    } else {
        use_single_subplan(planner, modify, rows);
    }
}

/* Only the named table is in the plan. A partition is locked when a row is routed to it. */
static void plan_insert(Planner *planner, ModifyPlan *modify)
{
    const Statement *write = planner->write;
    modify->target = planner_add_named_table(planner, write->target);
    use_single_subplan(planner, modify,
                       planner_plan_query(planner, write->query, &(List){0}, NULL));
    if (write->on_conflict != NULL) {
        if (write->on_conflict->lacks_arbiter) {
            error_raise(planner->backend, SQLSTATE_INVALID_COLUMN_REFERENCE,
                        "there is no unique or exclusion constraint matching the ON CONFLICT "
                        "specification");
        }
        OnConflict *clause = arena_copy(planner->arena, write->on_conflict, sizeof(OnConflict));
        clause->assignments = prepare_assignments(planner, &clause->assignments);
        clause->where = planner_prepare(planner, clause->where);
        modify->on_conflict = clause;
    }
}

static void prepare_merge_actions(Planner *planner, ModifyPlan *modify)
{
    list_for_each (const MergeAction, written, &planner->write->merge_actions) {
        MergeAction *action = arena_copy(planner->arena, written, sizeof(MergeAction));
        action->condition = planner_prepare(planner, written->condition);
        action->assignments = prepare_assignments(planner, &written->assignments);
        list_append(planner->arena, &modify->merge_actions, action);
    }
}

static void prepare_view_checks(Planner *planner, ModifyPlan *modify)
{
    list_for_each (const ViewCheck, written, &planner->write->view_checks) {
        ViewCheck check = {written->view, planner_prepare(planner, written->condition)};
        list_append(planner->arena, &modify->view_checks,
                    arena_copy(planner->arena, &check, sizeof(check)));
    }
}

PlanNode *planner_plan_modification(Planner *planner, const Statement *write, int slot)
{
    const Statement *outer_write = planner->write;
    planner->write = write;
    planner->slot_widths[write->target->slot] = write->target->column_count;
    ModifyPlan *modify = ARENA_NEW(planner->arena, ModifyPlan);
    modify->kind = write->kind;
    modify->source = write->target;
    if (write->kind == STATEMENT_INSERT) {
        plan_insert(planner, modify);
    } else {
        plan_row_search(planner, modify);
    }
    modify->assignments = prepare_assignments(planner, &write->assignments);
    prepare_merge_actions(planner, modify);
    prepare_view_checks(planner, modify);
    modify->old_row = write->old_row;
    modify->new_row = write->new_row;
    modify->returns_rows = write->returns_rows;
    modify->returning = planner_prepare_list(planner, &write->returning);
    planner->write = outer_write;

    PlanNode *node = planner_new_node(planner, NODE_MODIFY, NULL);
    planner_fill_slot(planner, node, slot, false);
    node->modify = modify;
    modify->number = planner->plan->modifications.count;
    list_append(planner->arena, &planner->plan->modifications, node);
    return node;
}
