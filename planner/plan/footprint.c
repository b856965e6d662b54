/*
 * footprint.c: what a part of a statement reads and calls, before any of it is planned. Joins are
 * rearranged on that knowledge, so this walk must reach every expression that a query holds.
 */
#include "engine/expression/tree.h"
#include "planner/plan/planner.h"

typedef struct Walk {
    Planner *planner;
    Footprint footprint;
} Walk;

static void walk_query(Walk *walk, const Query *query);
static void walk_expression(Walk *walk, const Expression *expression);

static bool note_node(const Expression *node, void *context)
{
    Walk *walk = context;
    Planner *planner = walk->planner;
    walk->footprint.size++;
    if (node->kind == EXPRESSION_SUBQUERY) {
        walk_query(walk, planner->statement->subqueries.items[node->subquery.number]);
    } else if (node->kind == EXPRESSION_FUNCTION) {
        walk->footprint.is_volatile |= node->function->volatility == VOLATILITY_VOLATILE;
    } else if (node->kind == EXPRESSION_COLUMN) {
        bitset_add(planner->arena, &walk->footprint.reads, node->column.slot);
        walk_expression(walk, planner_pulled_up_column(planner, node));
    }
    return false;
}

static void walk_expression(Walk *walk, const Expression *expression)
{
    if (expression != NULL) {
        expression_visit(expression, note_node, walk);
    }
}

static void walk_expressions(Walk *walk, const List *expressions)
{
    list_for_each (const Expression, expression, expressions) {
        walk_expression(walk, expression);
    }
}

static void walk_source(Walk *walk, const Source *source)
{
    walk->footprint.is_volatile |= source->has_row_lock;
    walk_expression(walk, source->call);
    list_for_each (const Expression *, row, &source->rows) {
        for (int i = 0; i < source->column_count; i++) {
            walk_expression(walk, row[i]);
        }
    }
    if (source->kind == SOURCE_SUBQUERY) {
        walk_query(walk, source->query);
    }
    list_for_each (const Query, branch, &source->branches) {
        walk_query(walk, branch);
    }
}

static void walk_item(Walk *walk, const FromItem *item)
{
    backend_check_stack(walk->planner->backend);
    backend_check_interrupts(walk->planner->backend);
    if (item == NULL) {
        return;
    }
    if (item->source != NULL) {
        walk_source(walk, item->source);
        return;
    }
    walk_item(walk, item->left);
    walk_item(walk, item->right);
    walk_expression(walk, item->condition);
}

static void walk_query(Walk *walk, const Query *query)
{
    walk_item(walk, query->from);
    walk_expression(walk, query->where);
    walk_expressions(walk, &query->group_by);
    list_for_each (const AggregateCall, aggregate, &query->aggregates) {
        walk_expression(walk, aggregate->call);
        walk_expression(walk, aggregate->filter);
        list_for_each (const SortKey, key, &aggregate->order) {
            walk_expression(walk, key->expression);
        }
    }
    walk_expression(walk, query->having);
    walk_expressions(walk, &query->outputs);
    walk_expression(walk, query->limit);
    walk_expression(walk, query->offset);
}

Footprint planner_expression_footprint(Planner *planner, const Expression *expression)
{
    Walk walk = {.planner = planner};
    walk_expression(&walk, expression);
    return walk.footprint;
}

Footprint planner_item_footprint(Planner *planner, const FromItem *item)
{
    Walk walk = {.planner = planner};
    walk_item(&walk, item);
    return walk.footprint;
}

bool planner_is_transparent(const Query *query)
{
    return !query->is_grouped && query->distinct.count == 0 && query->limit == NULL &&
           query->offset == NULL;
}

int64_t planner_constant_limit(Planner *planner, const Query *query)
{
    if (query->limit == NULL) {
        return -1;
    }
    const Expression *limit =
        expression_simplify(planner->backend, planner->arena, query->limit, planner->parameters);
    bool is_known = limit->kind == EXPRESSION_CONSTANT && !limit->constant.is_null;
    return is_known ? limit->constant.integer : -1;
}

void planner_add_slots(Planner *planner, const FromItem *item, Bitset *slots)
{
    if (item == NULL) {
        return;
    }
    if (item->source != NULL) {
        bitset_add(planner->arena, slots, item->source->slot);
    } else {
        planner_add_slots(planner, item->left, slots);
        planner_add_slots(planner, item->right, slots);
    }
}
