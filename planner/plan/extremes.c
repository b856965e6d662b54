/*
 * extremes.c: min() and max() from the ends of an ordered scan. In PostgreSQL: planagg.c. The
 * aggregates stay, and are given only the first row in each one's order: all of those rows qualify,
 * and each answer is among them.
 */
#include "planner/plan/planner.h"

typedef struct Extreme {
    List conditions;
    const ScanOrder *order;
} Extreme;

/* Gives false unless the aggregate is a plain min() or max(). NULLs come last in the order. */
static bool find_sort_key(Planner *planner, const AggregateCall *aggregate, SortKey *key)
{
    const char *name = aggregate->call->function->name;
    bool is_max = strcmp(name, "max") == 0;
    if ((!is_max && strcmp(name, "min") != 0) || aggregate->filter != NULL) {
        return false;
    }
    const Expression *column = planner_prepare(planner, aggregate->call->arguments[0]);
    *key = (SortKey){.expression = column, .is_descending = is_max};
    return true;
}

static const Extreme *find_extreme(Planner *planner, const Source *table, const List *conditions,
                                   const AggregateCall *aggregate)
{
    Arena *arena = planner->arena;
    SortKey key;
    if (!find_sort_key(planner, aggregate, &key)) {
        return NULL;
    }
    const Expression *column = key.expression;
    WantedOrder wanted = {.is_limited = true};
    list_append(arena, &wanted.keys, &key);

    Extreme *extreme = ARENA_NEW(arena, Extreme);
    list_append_all(arena, &extreme->conditions, conditions);
    if (!planner_is_own_column(table, column) ||
        !table->table->shape->columns[column->column.number].is_not_null) {
        Type boolean = type_plain(TYPE_BOOL);
        const Expression *is_null = expression_unary(arena, EXPRESSION_IS_NULL, boolean, column);
        list_append(arena, &extreme->conditions,
                    expression_unary(arena, EXPRESSION_NOT, boolean, is_null));
    }
    extreme->order = planner_choose_order(planner, table, &extreme->conditions, &wanted);
    return extreme->order == NULL ? NULL : extreme;
}

/* The query's one table, with every condition on it, or NULL. */
static const Source *find_table(Planner *planner, const FromItem *item, List *conditions)
{
    if (item == NULL || item->source != NULL) {
        return item != NULL && item->source->kind == SOURCE_TABLE ? item->source : NULL;
    }
    if (item->right != NULL) {
        return NULL;
    }
    const Source *table = find_table(planner, item->left, conditions);
    planner_add_conditions(planner, item->condition, conditions);
    return table;
}

static PlanNode *take_first_row(Planner *planner, const PlanNode *input)
{
    PlanNode *node = planner_new_node(planner, NODE_LIMIT, input);
    node->limit.count =
        expression_constant(planner->arena, type_plain(TYPE_INT8), value_from_integer(1));
    return node;
}

static PlanNode *plan_first_row(Planner *planner, const Source *table, const Extreme *extreme)
{
    return take_first_row(
        planner, planner_plan_table_scan(planner, table, &extreme->conditions, extreme->order));
}

/* A join or a subquery is planned only once, and so can serve only one aggregate. */
static PlanNode *plan_only_extreme(Planner *planner, const Query *query, const List *where)
{
    SortKey *key = ARENA_NEW(planner->arena, SortKey);
    if (query->from == NULL || query->aggregates.count > 1 ||
        planner_item_footprint(planner, query->from).is_volatile ||
        !find_sort_key(planner, query->aggregates.items[0], key)) {
        return NULL;
    }
    WantedOrder wanted = {.is_limited = true, .is_incidental = true};
    list_append(planner->arena, &wanted.keys, key);
    PlanNode *rows = planner_plan_from(planner, query->from, where, &wanted);
    return wanted.given_count > 0 ? take_first_row(planner, rows) : rows;
}

PlanNode *planner_plan_extremes(Planner *planner, const Query *query, const List *where)
{
    if (query->group_by.count > 0 || query->aggregates.count == 0) {
        return NULL;
    }
    List conditions = {0};
    const Source *table = find_table(planner, query->from, &conditions);
    list_append_all(planner->arena, &conditions, where);
    list_for_each (const Expression, condition, &conditions) {
        if (planner_is_volatile(planner, condition)) {
            return NULL;
        }
    }
    if (table == NULL) {
        return plan_only_extreme(planner, query, where);
    }
    List extremes = {0};
    list_for_each (const AggregateCall, aggregate, &query->aggregates) {
        const Extreme *extreme = find_extreme(planner, table, &conditions, aggregate);
        if (extreme == NULL) {
            return NULL;
        }
        list_append(planner->arena, &extremes, extreme);
    }
    if (extremes.count == 1) {
        return plan_first_row(planner, table, extremes.items[0]);
    }

    PlanNode *node = planner_new_node(planner, NODE_UNION_ALL, NULL);
    planner_fill_slot(planner, node, table->slot, false);
    list_for_each (const Extreme, extreme, &extremes) {
        const PlanNode *branch = plan_first_row(planner, table, extreme);
        list_append(planner->arena, &node->branches, branch);
        bitset_add_all(planner->arena, &node->reads, &branch->reads);
    }
    return node;
}
