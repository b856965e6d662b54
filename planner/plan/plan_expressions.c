/* plan_expressions.c: readies expressions for a plan, and says what they depend on. */
#include "engine/expression/tree.h"
#include "planner/plan/planner.h"

void planner_plan_subquery(Planner *planner, int number)
{
    if (planner->plan->subqueries[number] != NULL) {
        return;
    }
    const Query *query = planner->statement->subqueries.items[number];
    bool had_seen_volatile = planner->has_seen_volatile;
    bool was_repeated = planner->is_repeated;
    planner->has_seen_volatile = false;
    planner->is_repeated = true;

    const PlanNode *node =
        query->write != NULL ? planner_plan_modification(planner, query->write, query->output_slot)
                             : planner_plan_query(planner, query, &(List){0}, NULL);
    planner->is_repeated = was_repeated;
    planner->plan->subqueries[number] = node;
    bitset_add(planner->arena, &planner->subquery_output_slots, query->output_slot);

    /* One that reads no outer row runs only once, so its value is fixed whatever it calls. */
    if (planner->has_seen_volatile && !bitset_is_empty(&node->reads)) {
        bitset_add(planner->arena, &planner->volatile_subqueries, number);
    }
    planner->has_seen_volatile |= had_seen_volatile;
}

static bool is_volatile_call(const Expression *node)
{
    return node->kind == EXPRESSION_FUNCTION && node->function->volatility == VOLATILITY_VOLATILE;
}

static bool note_node(const Expression *node, void *context)
{
    Planner *planner = context;
    if (node->kind == EXPRESSION_SUBQUERY) {
        planner_plan_subquery(planner, node->subquery.number);
    } else if (node->kind == EXPRESSION_COLUMN &&
               node->column.number >= planner->slot_widths[node->column.slot]) {
        planner->slot_widths[node->column.slot] = node->column.number + 1;
    }
    planner->has_seen_volatile |= is_volatile_call(node);
    return false;
}

const Expression *planner_prepare(Planner *planner, const Expression *expression)
{
    if (expression == NULL) {
        return NULL;
    }
    expression = planner_resolve_columns(planner, expression);
    expression =
        expression_simplify(planner->backend, planner->arena, expression, planner->parameters);
    expression_visit(expression, note_node, planner);
    return expression;
}

List planner_prepare_list(Planner *planner, const List *expressions)
{
    List prepared = {0};
    list_for_each (const Expression, expression, expressions) {
        list_append(planner->arena, &prepared, planner_prepare(planner, expression));
    }
    return prepared;
}

void planner_add_conditions(Planner *planner, const Expression *condition, List *conditions)
{
    condition = planner_prepare(planner, condition);
    if (condition == NULL) {
        return;
    }
    if (condition->kind == EXPRESSION_AND) {
        for (int i = 0; i < condition->argument_count; i++) {
            list_append(planner->arena, conditions, condition->arguments[i]);
        }
    } else if (condition->kind != EXPRESSION_CONSTANT || !value_is_true(condition->constant)) {
        list_append(planner->arena, conditions, condition);
    }
}

typedef struct SlotSearch {
    Planner *planner;
    Bitset slots;
} SlotSearch;

static bool collect_slot(const Expression *node, void *context)
{
    SlotSearch *search = context;
    Planner *planner = search->planner;
    if (node->kind == EXPRESSION_COLUMN) {
        bitset_add(planner->arena, &search->slots, node->column.slot);
    } else if (node->kind == EXPRESSION_SUBQUERY) {
        const PlanNode *subquery = planner->plan->subqueries[node->subquery.number];
        bitset_add_all(planner->arena, &search->slots, &subquery->reads);
    }
    return false;
}

Bitset planner_slots_read(Planner *planner, const Expression *expression)
{
    SlotSearch search = {.planner = planner};
    expression_visit(expression, collect_slot, &search);

    /* The test of an IN reads the subquery's own rows, which is no dependence on an outer one. */
    bitset_remove_all(&search.slots, &planner->subquery_output_slots);
    return search.slots;
}

static bool is_volatile_node(const Expression *node, void *context)
{
    const Planner *planner = context;
    if (node->kind == EXPRESSION_SUBQUERY) {
        return bitset_contains(&planner->volatile_subqueries, node->subquery.number);
    }
    return is_volatile_call(node);
}

bool planner_is_volatile(Planner *planner, const Expression *expression)
{
    return expression_visit(expression, is_volatile_node, planner);
}
