/* membership.c: recognises IN (subquery), and restates it in a form that prunes. */
#include "engine/expression/tree.h"
#include "planner/plan/planner.h"

static bool reads_slot(const Expression *node, void *slot)
{
    return node->kind == EXPRESSION_COLUMN && node->column.slot == *(const int *)slot;
}

bool plan_is_membership_test(const Expression *expression, const PlanNode *subquery)
{
    const Expression *test = expression->arguments[0];
    int slot = subquery->slot;
    Comparison wanted =
        expression->subquery.kind == SUBQUERY_ANY ? COMPARE_EQUAL : COMPARE_NOT_EQUAL;
    return test->kind == EXPRESSION_COMPARE && test->compare.comparison == wanted &&
           !expression_visit(test->arguments[0], reads_slot, &slot) &&
           type_hashes_alike(test->arguments[0]->type.id, test->arguments[1]->type.id);
}

static bool may_be_a_key(const Expression *operand)
{
    return expression_contains(operand, EXPRESSION_COLUMN) &&
           !expression_contains(operand, EXPRESSION_SUBQUERY) &&
           expression_volatility(operand) == VOLATILITY_IMMUTABLE;
}

static bool is_column_in_subquery(const Planner *planner, const Expression *condition)
{
    if (condition->kind != EXPRESSION_SUBQUERY || condition->subquery.kind != SUBQUERY_ANY) {
        return false;
    }
    const PlanNode *subquery = planner->plan->subqueries[condition->subquery.number];
    const Expression *test = condition->arguments[0];
    return bitset_is_empty(&subquery->reads) && plan_is_membership_test(condition, subquery) &&
           may_be_a_key(test->arguments[0]) &&
           type_array_of(test->arguments[1]->type.id) != TYPE_INVALID;
}

static const Expression *as_array_comparison(Arena *arena, const Expression *condition)
{
    const Expression *test = condition->arguments[0];
    Expression *members = expression_copy_node(arena, condition);
    members->subquery.kind = SUBQUERY_MEMBERS;
    members->arguments[0] = test->arguments[1];
    members->type = type_plain(type_array_of(test->arguments[1]->type.id));

    Expression *comparison = expression_copy_node(arena, test);
    comparison->kind = EXPRESSION_COMPARE_ARRAY;
    comparison->arguments[1] = members;
    return comparison;
}

const List *planner_add_memberships(Planner *planner, const List *conditions)
{
    List *all = ARENA_NEW(planner->arena, List);
    list_for_each (const Expression, condition, conditions) {
        list_append(planner->arena, all, condition);
        if (is_column_in_subquery(planner, condition)) {
            list_append(planner->arena, all, as_array_comparison(planner->arena, condition));
        }
    }
    return all;
}
