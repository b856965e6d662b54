/* query_plan.c: the nodes above FROM: grouping, the select list, order, locks and limits. */
#include "engine/expression/tree.h"
#include "planner/plan/planner.h"

static List prepare_sort_keys(Planner *planner, PlanNode *node, const List *keys)
{
    List prepared = {0};
    list_for_each (const SortKey, key, keys) {
        SortKey *copy = arena_copy(planner->arena, key, sizeof(SortKey));
        copy->expression = planner_prepare(planner, key->expression);
        planner_note_read(planner, node, copy->expression);
        list_append(planner->arena, &prepared, copy);
    }
    return prepared;
}

static const AggregateCall *prepare_aggregate(Planner *planner, PlanNode *node,
                                              const AggregateCall *aggregate)
{
    Expression *call = expression_copy_node(planner->arena, aggregate->call);
    for (int i = 0; i < call->argument_count; i++) {
        call->arguments[i] = planner_prepare(planner, call->arguments[i]);
    }
    AggregateCall *prepared = arena_copy(planner->arena, aggregate, sizeof(AggregateCall));
    prepared->call = call;
    prepared->filter = planner_prepare(planner, aggregate->filter);
    prepared->order = prepare_sort_keys(planner, node, &aggregate->order);
    planner_note_read(planner, node, prepared->call);
    planner_note_read(planner, node, prepared->filter);
    return prepared;
}

static PlanNode *add_grouping(Planner *planner, const Query *query, const PlanNode *input,
                              const List *having, const WantedOrder *wanted)
{
    PlanNode *node = planner_new_node(planner, NODE_AGGREGATE, input);
    for (int i = 0; i < wanted->given_count; i++) {
        const SortKey *key = wanted->keys.items[i];
        list_append(planner->arena, &node->aggregate.presorted, key->expression);
    }
    node->aggregate.group_by = planner_prepare_list(planner, &query->group_by);
    planner_note_reads(planner, node, &node->aggregate.group_by);
    list_for_each (const AggregateCall, aggregate, &query->aggregates) {
        list_append(planner->arena, &node->aggregate.aggregates,
                    prepare_aggregate(planner, node, aggregate));
    }
    planner_fill_slot(planner, node, query->aggregate_slot, true);
    planner_add_filter(planner, node, having);
    return node;
}

/* The tables under a left join's right side are never locked, so the joins there stand. */
static void add_join_rechecks(Planner *planner, const FromItem *item, List *conditions,
                              List *left_joins)
{
    if (item == NULL || item->source != NULL) {
        return;
    }
    add_join_rechecks(planner, item->left, conditions, left_joins);
    if (item->join != JOIN_LEFT) {
        add_join_rechecks(planner, item->right, conditions, left_joins);
        planner_add_conditions(planner, item->condition, conditions);
    } else if (left_joins != NULL) {
        LeftJoinRecheck *join = ARENA_NEW(planner->arena, LeftJoinRecheck);
        planner_add_conditions(planner, item->condition, &join->conditions);
        planner_add_slots(planner, item->right, &join->right_slots);
        list_append(planner->arena, left_joins, join);
    }
}

List planner_row_conditions(Planner *planner, const Query *query)
{
    List conditions = {0};
    add_join_rechecks(planner, query->from, &conditions, NULL);
    planner_add_conditions(planner, query->where, &conditions);
    return conditions;
}

static void find_locked_tables(Planner *planner, const FromItem *item, List *sources)
{
    if (item == NULL) {
        return;
    }
    if (item->source == NULL) {
        find_locked_tables(planner, item->left, sources);
        find_locked_tables(planner, item->right, sources);
    } else if (item->source->kind == SOURCE_TABLE && item->source->has_row_lock) {
        list_append(planner->arena, sources, item->source);
    }
}

static PlanNode *add_limit(Planner *planner, const Query *query, const PlanNode *input)
{
    PlanNode *node = planner_new_node(planner, NODE_LIMIT, input);
    node->limit.count = planner_prepare(planner, query->limit);
    node->limit.offset = planner_prepare(planner, query->offset);
    planner_note_read(planner, node, node->limit.count);
    planner_note_read(planner, node, node->limit.offset);
    return node;
}

static bool is_group_key(Planner *planner, const Query *query, const Expression *output)
{
    list_for_each (const Expression, key, &query->group_by) {
        if (expression_equal(planner_prepare(planner, key), output)) {
            return true;
        }
    }
    return false;
}

/*
 * An order of the outputs in terms of the FROM items. Groups come in the order of their first rows,
 * which is worth arranging only if a LIMIT can stop after a few.
 */
static WantedOrder wanted_order(Planner *planner, const Query *query, const List *outputs,
                                const WantedOrder *of_outputs)
{
    WantedOrder wanted = {
        .is_limited = of_outputs->is_limited,
        .is_incidental = of_outputs->is_incidental || query->is_grouped,
    };
    list_for_each (const SortKey, written, &of_outputs->keys) {
        const Expression *output = outputs->items[written->expression->column.number];
        if (query->is_grouped && !(wanted.is_limited && is_group_key(planner, query, output))) {
            break;
        }
        SortKey *key = arena_copy(planner->arena, written, sizeof(SortKey));
        key->expression = output;
        list_append(planner->arena, &wanted.keys, key);
    }
    return wanted;
}

static bool is_free_to_reorder(const Query *query)
{
    return query->order_by.count == 0 && query->limit == NULL && query->offset == NULL &&
           !query->is_fenced;
}

/* The nodes up to the select list. */
static PlanNode *plan_rows(Planner *planner, const Query *query, const List *conditions,
                           WantedOrder *wanted)
{
    List where = {0};
    planner_add_conditions(planner, query->where, &where);
    list_for_each (const Expression, condition, conditions) {
        planner_add_conditions(planner, condition, &where);
    }
    List having = {0};
    planner_add_conditions(planner, query->having, &having);
    planner_push_having(planner, query, &having, &where);
    PlanNode *node = planner_plan_extremes(planner, query, &where);
    if (node == NULL) {
        node =
            planner_plan_from(planner, query->from, &where, wanted->keys.count > 0 ? wanted : NULL);
    }
    return query->is_grouped ? add_grouping(planner, query, node, &having, wanted) : node;
}

PlanNode *planner_plan_query(Planner *planner, const Query *query, const List *conditions,
                             WantedOrder *asked)
{
    backend_check_stack(planner->backend);
    if (!bitset_contains(&planner->deduced_queries, query->output_slot)) {
        planner_deduce_facts(planner, query);
    }
    query = planner_pull_up(planner, query);
    List outputs = planner_prepare_list(planner, &query->outputs);
    WantedOrder own = {.keys = query->order_by, .is_limited = query->limit != NULL};
    WantedOrder *order = asked != NULL && is_free_to_reorder(query) ? asked : &own;
    WantedOrder wanted = wanted_order(planner, query, &outputs, order);
    PlanNode *node = plan_rows(planner, query, conditions, &wanted);
    order->given_count = wanted.given_count;

    /* Rows are locked after they are sorted, so the sort must carry the tables' rows along. */
    List locked = {0};
    find_locked_tables(planner, query->from, &locked);
    node = planner_new_node(planner, NODE_PROJECT, node);
    node->outputs = outputs;
    planner_note_reads(planner, node, &outputs);
    planner_fill_slot(planner, node, query->output_slot, locked.count > 0);

    node = planner_add_sort(planner, node, own.keys, own.given_count);
    if (query->distinct.count > 0) {
        node = planner_new_node(planner, NODE_DISTINCT, node);
        node->distinct = query->distinct;
    }
    if (locked.count > 0) {
        node = planner_new_node(planner, NODE_LOCK_ROWS, node);
        LockRowsPlan *plan = &node->lock_rows;
        *plan = (LockRowsPlan){.sources = locked, .outputs = outputs};
        add_join_rechecks(planner, query->from, &plan->recheck, &plan->left_joins);
        planner_add_conditions(planner, query->where, &plan->recheck);
    }
    if (query->limit != NULL || query->offset != NULL) {
        node = add_limit(planner, query, node);
    }
    return node;
}
