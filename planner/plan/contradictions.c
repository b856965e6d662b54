/*
 * contradictions.c: notices conditions that no row can satisfy, on any column, so that every
 * partition is pruned. In PostgreSQL: relation_excluded_by_constraints, which proves more.
 */
#include "engine/expression/tree.h"
#include "engine/types/array.h"
#include "planner/plan/planner.h"

enum {
    MAX_VALUES_TRIED = 100 /* Each is tested against every other condition. */
};

/* Whether it compares one of the table's own columns with a constant, or with a list of them. */
static bool is_simple(const Source *source, const Expression *condition)
{
    if (condition->kind != EXPRESSION_COMPARE && condition->kind != EXPRESSION_COMPARE_ARRAY) {
        return false;
    }
    const Expression *column = condition->arguments[0];
    const Expression *value = condition->arguments[1];
    return column->kind == EXPRESSION_COLUMN && column->column.slot == source->slot &&
           column->column.number >= 0 && value->kind == EXPRESSION_CONSTANT &&
           !value->constant.is_null;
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

static bool asks_for_forbidden_null(const Source *source, const Expression *condition)
{
    if (condition->kind != EXPRESSION_IS_NULL) {
        return false;
    }
    const Expression *column = condition->arguments[0];
    return column->kind == EXPRESSION_COLUMN && column->column.slot == source->slot &&
           column->column.number >= 0 &&
           bitset_contains(&source->table->shape->not_null_columns, column->column.number);
}

bool planner_finds_contradiction(Planner *planner, const Source *source, const List *conditions)
{
    List simple = {0};
    list_for_each (const Expression, condition, conditions) {
        if (asks_for_forbidden_null(source, condition)) {
            return true;
        }
        if (is_simple(source, condition)) {
            list_append(planner->arena, &simple, condition);
        }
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
