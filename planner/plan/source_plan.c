/* source_plan.c: plans one FROM item. */
#include "planner/plan/planner.h"

static PlanNode *plan_table(Planner *planner, const Source *source, const List *conditions,
                            WantedOrder *wanted)
{
    const ScanOrder *order =
        wanted == NULL ? NULL : planner_choose_order(planner, source, conditions, wanted);
    if (order != NULL) {
        wanted->given_count = order->wanted_count;
    }
    return planner_plan_table_scan(planner, source, conditions, order);
}

static bool is_volatile(Planner *planner, const Source *source)
{
    return planner_item_footprint(planner, &(FromItem){.source = source}).is_volatile;
}

/* Only a LIMIT gains from an order, and what is volatile would show that it had been reordered. */
static WantedOrder *if_worth_asking(Planner *planner, const Source *source, WantedOrder *wanted)
{
    return wanted != NULL && wanted->is_limited && !is_volatile(planner, source) ? wanted : NULL;
}

/* The wanted keys that are columns of the source, as columns of the query that fills it. */
static WantedOrder order_to_ask_for(Planner *planner, const Source *source, const Query *query,
                                    const WantedOrder *wanted)
{
    if (wanted == NULL) {
        return (WantedOrder){0};
    }
    WantedOrder asked = {.is_limited = true, .is_incidental = wanted->is_incidental};
    int count = planner_count_own_keys(source, wanted);
    for (int i = 0; i < count; i++) {
        SortKey *key = arena_copy(planner->arena, wanted->keys.items[i], sizeof(SortKey));
        key->expression = expression_column(planner->arena, key->expression->type,
                                            query->output_slot, key->expression->column.number);
        list_append(planner->arena, &asked.keys, key);
    }
    return asked;
}

static PlanNode *plan_query_of(Planner *planner, const Source *source, const Query *query,
                               const List *conditions, WantedOrder *asked)
{
    List pushed = planner_push_into_query(planner, query, source->slot, conditions);
    return planner_plan_query(planner, query, &pushed, asked);
}

static PlanNode *plan_subquery(Planner *planner, const Source *source, const List *conditions,
                               WantedOrder *wanted)
{
    WantedOrder asked = order_to_ask_for(planner, source, source->query, wanted);
    PlanNode *node = plan_query_of(planner, source, source->query, conditions, &asked);
    if (asked.given_count > 0) {
        wanted->given_count = asked.given_count;
    }
    return node;
}

/* If any branch can stop early in the wanted order, the others are sorted and all are merged. */
static PlanNode *plan_union_all(Planner *planner, const Source *source, const List *conditions,
                                WantedOrder *wanted)
{
    PlanNode *node = planner_new_node(planner, NODE_UNION_ALL, NULL);
    List sorted = {0};
    bool is_any_in_order = false;
    list_for_each (const Query, query, &source->branches) {
        WantedOrder asked = order_to_ask_for(planner, source, query, wanted);
        PlanNode *branch = plan_query_of(planner, source, query, conditions, &asked);
        list_append(planner->arena, &node->branches, branch);
        list_append(planner->arena, &sorted,
                    planner_add_sort(planner, branch, asked.keys, asked.given_count));
        bitset_add_all(planner->arena, &node->reads, &branch->reads);
        is_any_in_order |= asked.given_count > 0;
    }
    if (is_any_in_order) {
        node->kind = NODE_UNION_MERGE;
        node->branches = sorted;
        node->merge_keys =
            order_to_ask_for(planner, source, source->branches.items[0], wanted).keys;
        wanted->given_count = node->merge_keys.count;
    }
    return node;
}

/* A merge that filters nothing itself can tell its sorts how few rows are wanted. */
static const List *not_taken_by_branches(Planner *planner, const Source *source,
                                         const List *conditions)
{
    List *left = ARENA_NEW(planner->arena, List);
    for (int i = 0; i < conditions->count; i++) {
        List one = {.items = &conditions->items[i], .count = 1};
        list_for_each (const Query, query, &source->branches) {
            if (planner_push_into_query(planner, query, source->slot, &one).count == 0) {
                list_append_all(planner->arena, left, &one);
                break;
            }
        }
    }
    return left;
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
           is_volatile(planner, source);
}

static PlanNode *plan_with_scan(Planner *planner, const Source *source)
{
    planner_plan_subquery(planner, source->subquery);
    PlanNode *node = planner_new_node(planner, NODE_WITH_SCAN, NULL);
    node->subquery = source->subquery;
    return node;
}

PlanNode *planner_plan_source(Planner *planner, const Source *source, const List *conditions,
                              WantedOrder *wanted)
{
    PlanNode *node = NULL;
    switch (source->kind) {
    case SOURCE_TABLE:
        return plan_table(planner, source, conditions, wanted);
    case SOURCE_FUNCTION:
        node = plan_function_scan(planner, source);
        break;
    case SOURCE_VALUES:
        node = plan_values(planner, source);
        break;
    case SOURCE_SUBQUERY:
        node = plan_subquery(planner, source, conditions, if_worth_asking(planner, source, wanted));
        break;
    case SOURCE_UNION_ALL:
        node =
            plan_union_all(planner, source, conditions, if_worth_asking(planner, source, wanted));
        if (node->kind == NODE_UNION_MERGE) {
            conditions = not_taken_by_branches(planner, source, conditions);
        }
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
