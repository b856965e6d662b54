/* source_plan.c: plans one FROM item. */
#include "planner/plan/planner.h"

static PlanNode *plan_subquery(Planner *planner, const Query *query, int slot,
                               const List *conditions)
{
    List pushed = planner_push_into_query(planner, query, slot, conditions);
    return planner_plan_query(planner, query, &pushed);
}

static PlanNode *plan_union_all(Planner *planner, const Source *source, const List *conditions)
{
    PlanNode *node = planner_new_node(planner, NODE_UNION_ALL, NULL);
    list_for_each (const Query, query, &source->branches) {
        const PlanNode *branch = plan_subquery(planner, query, source->slot, conditions);
        list_append(planner->arena, &node->branches, branch);
        bitset_add_all(planner->arena, &node->reads, &branch->reads);
    }
    return node;
}

static PlanNode *plan_values(Planner *planner, const Source *source)
{
    PlanNode *node = planner_new_node(planner, NODE_VALUES, NULL);
    list_for_each (const Expression *, row, &source->rows) {
        const Expression **prepared =
            ARENA_NEW_ARRAY(planner->arena, const Expression *, source->column_count);
        for (int i = 0; i < source->column_count; i++) {
            prepared[i] = planner_prepare(planner, row[i]);
            planner_note_read(planner, node, prepared[i]);
        }
        list_append(planner->arena, &node->rows, prepared);
    }
    return node;
}

static PlanNode *plan_function_scan(Planner *planner, const Source *source)
{
    PlanNode *node = planner_new_node(planner, NODE_FUNCTION_SCAN, NULL);
    node->call = planner_prepare(planner, source->call);
    planner_note_read(planner, node, node->call);
    return node;
}

/* Functions and VALUES are cheap to run again, as long as that gives the same rows. */
static bool should_keep_rows(Planner *planner, const Source *source, const PlanNode *node)
{
    if (!planner->is_repeated || !bitset_is_empty(&node->reads)) {
        return false;
    }
    return source->kind == SOURCE_SUBQUERY || source->kind == SOURCE_UNION_ALL ||
           planner_item_footprint(planner, &(FromItem){.source = source}).is_volatile;
}

static PlanNode *plan_with_scan(Planner *planner, const Source *source)
{
    planner_plan_subquery(planner, source->subquery);
    PlanNode *node = planner_new_node(planner, NODE_WITH_SCAN, NULL);
    node->subquery = source->subquery;
    return node;
}

PlanNode *planner_plan_source(Planner *planner, const Source *source, const List *conditions)
{
    PlanNode *node = NULL;
    switch (source->kind) {
    case SOURCE_TABLE:
        return planner_plan_table_scan(planner, source, conditions, NULL);
    case SOURCE_FUNCTION:
        node = plan_function_scan(planner, source);
        break;
    case SOURCE_VALUES:
        node = plan_values(planner, source);
        break;
    case SOURCE_SUBQUERY:
        node = plan_subquery(planner, source->query, source->slot, conditions);
        break;
    case SOURCE_UNION_ALL:
        node = plan_union_all(planner, source, conditions);
        break;
    case SOURCE_WITH_QUERY:
        node = plan_with_scan(planner, source);
        break;
    case SOURCE_COMPUTED:
        error_panic("a computed slot is in a FROM list");
    }
    planner_fill_slot(planner, node, source->slot, false);
    if (should_keep_rows(planner, source, node)) {
        node = planner_new_node(planner, NODE_MATERIAL, node);
    }
    planner_add_filter(planner, node, conditions);
    return node;
}
