/*
 * contradictions.c: notices conditions that no row can satisfy, on any column, so that every
 * partition is pruned. In PostgreSQL: relation_excluded_by_constraints, which proves more.
 */
#include "engine/expression/tree.h"
#include "engine/types/array.h"
#include "planner/plan/planner.h"

enum {
    MAX_VALUES_TRIED = 100 /* Each of them, or of as many limits, is tested against the others. */
};

/* Whether it compares one of the table's own columns with a constant, or with a list of them. */
static bool is_simple(const Source *source, const Expression *condition)
{
    if (condition->kind != EXPRESSION_COMPARE && condition->kind != EXPRESSION_COMPARE_ARRAY) {
        return false;
    }
    const Expression *value = condition->arguments[1];
    return planner_is_own_column(source, condition->arguments[0]) &&
           value->kind == EXPRESSION_CONSTANT && !value->constant.is_null;
}

static bool allows_value(Planner *planner, const List *simple, const Expression *column,
                         Value value)
{
    Evaluation evaluation = {.backend = planner->backend, .arena = planner->arena};
    const Expression *constant = expression_constant(planner->arena, column->type, value);
    list_for_each (const Expression, condition, simple) {
        if (condition->arguments[0]->column.number != column->column.number) {
            continue;
        }
        Expression *test = expression_copy_node(planner->arena, condition);
        test->arguments[0] = constant;
        if (!value_is_true(expression_evaluate(test, &evaluation))) {
            return false;
        }
    }
    return true;
}

/* Whether it is `column = value` or `column IN (...)`, with few values of the column's own type. */
static bool lists_values(const Expression *condition)
{
    TypeId column_type = condition->arguments[0]->type.id;
    const Expression *values = condition->arguments[1];
    if (condition->compare.comparison != COMPARE_EQUAL) {
        return false;
    }
    if (condition->kind == EXPRESSION_COMPARE) {
        return values->type.id == column_type;
    }
    return !condition->compare.needs_all && type_element_of(values->type.id) == column_type &&
           array_length(values->constant) <= MAX_VALUES_TRIED;
}

static bool allows_a_listed_value(Planner *planner, const List *simple, const Expression *listing)
{
    const Expression *column = listing->arguments[0];
    Value values = listing->arguments[1]->constant;
    if (listing->kind == EXPRESSION_COMPARE) {
        return allows_value(planner, simple, column, values);
    }
    for (int i = 0; i < array_length(values); i++) {
        backend_check_interrupts(planner->backend);
        if (allows_value(planner, simple, column, array_element(values, i))) {
            return true;
        }
    }
    return false;
}

static bool is_limit(const Expression *condition, int inward)
{
    return condition->kind == EXPRESSION_COMPARE &&
           !comparison_holds(condition->compare.comparison, -inward);
}

static bool limits_cross(const Expression *lower, const Expression *upper)
{
    if (!is_limit(lower, 1) || !is_limit(upper, -1) ||
        lower->arguments[0]->column.number != upper->arguments[0]->column.number) {
        return false;
    }
    const Expression *low = lower->arguments[1];
    const Expression *high = upper->arguments[1];
    Comparator comparator = type_comparator(low->type.id, high->type.id);
    int order = comparator != NULL ? comparator(low->constant, high->constant) : -1;
    return order > 0 || (order == 0 && !(comparison_holds(lower->compare.comparison, 0) &&
                                         comparison_holds(upper->compare.comparison, 0)));
}

static bool has_crossed_limits(const List *simple)
{
    for (int i = 0; i < simple->count && i < MAX_VALUES_TRIED; i++) {
        list_for_each (const Expression, upper, simple) {
            if (limits_cross(simple->items[i], upper)) {
                return true;
            }
        }
    }
    return false;
}

static const Expression *with_column_first(Arena *arena, const Expression *condition)
{
    if (condition->kind != EXPRESSION_COMPARE ||
        condition->arguments[0]->kind != EXPRESSION_CONSTANT) {
        return condition;
    }
    return expression_compare(arena, comparison_mirror(condition->compare.comparison),
                              condition->arguments[1], condition->arguments[0]);
}

/* The table's column that the condition tests for NULL, or a negative number. */
static int null_tested_column(const Source *source, const Expression *condition)
{
    bool is_tested = condition->kind == EXPRESSION_IS_NULL &&
                     planner_is_own_column(source, condition->arguments[0]);
    return is_tested ? condition->arguments[0]->column.number : -1;
}

/* The same for a column that the condition keeps from being NULL. */
static int non_null_column(const Source *source, const Expression *condition)
{
    if (condition->kind == EXPRESSION_NOT) {
        return null_tested_column(source, condition->arguments[0]);
    }
    bool is_compared = is_simple(source, condition) &&
                       (condition->kind == EXPRESSION_COMPARE || !condition->compare.needs_all);
    return is_compared ? condition->arguments[0]->column.number : -1;
}

static bool asks_for_forbidden_null(Arena *arena, const Source *source, const List *conditions)
{
    Bitset asked = {0};
    list_for_each (const Expression, condition, conditions) {
        int column = null_tested_column(source, condition);
        if (column >= 0) {
            bitset_add(arena, &asked, column);
        }
    }
    list_for_each (const Expression, condition, conditions) {
        int column = non_null_column(source, condition);
        if (column >= 0 && bitset_contains(&asked, column)) {
            return true;
        }
    }
    return bitset_overlaps(&asked, &source->table->shape->not_null_columns);
}

bool planner_finds_contradiction(Planner *planner, const Source *source, const List *conditions)
{
    List simple = {0};
    list_for_each (const Expression, written, conditions) {
        const Expression *condition = with_column_first(planner->arena, written);
        if (is_simple(source, condition)) {
            list_append(planner->arena, &simple, condition);
        }
    }
    if (asks_for_forbidden_null(planner->arena, source, conditions) ||
        has_crossed_limits(&simple)) {
        return true;
    }

    Bitset tried_columns = {0};
    for (int i = 0; simple.count > 1 && i < simple.count; i++) {
        const Expression *condition = simple.items[i];
        int column = condition->arguments[0]->column.number;
        if (!lists_values(condition) || bitset_contains(&tried_columns, column)) {
            continue;
        }
        if (!allows_a_listed_value(planner, &simple, condition)) {
            return true;
        }
        bitset_add(planner->arena, &tried_columns, column);
    }
    return false;
}
