/* strictness.c: which conditions fail on NULLs. In PostgreSQL: find_nonnullable_rels. */
#include "engine/types/array.h"
#include "planner/plan/planner.h"

static bool is_strict(const Expression *node)
{
    if (node->kind == EXPRESSION_FUNCTION) {
        return node->function->call != NULL && !node->function->accepts_null;
    }
    return node->kind == EXPRESSION_COMPARE || node->kind == EXPRESSION_NOT;
}

/* Whether it is sure to be NULL when all columns of the slots are. */
static bool yields_null(const Expression *node, const Bitset *slots)
{
    if (node->kind == EXPRESSION_COLUMN) {
        return bitset_contains(slots, node->column.slot);
    }
    for (int i = 0; is_strict(node) && i < node->argument_count; i++) {
        if (yields_null(node->arguments[i], slots)) {
            return true;
        }
    }
    return false;
}

/* ALL over an empty array is true even of NULL. */
static bool needs_an_element(const Expression *comparison)
{
    const Expression *array = comparison->arguments[1];
    if (!comparison->compare.needs_all) {
        return true;
    }
    if (array->kind == EXPRESSION_CONSTANT) {
        return array->constant.is_null || array_length(array->constant) > 0;
    }
    return array->kind == EXPRESSION_ARRAY && array->argument_count > 0;
}

static bool rejects_nulls(const Expression *condition, const Bitset *slots)
{
    const Expression **arguments = condition->arguments;
    switch (condition->kind) {
    case EXPRESSION_AND:
    case EXPRESSION_OR: {
        bool decisive = condition->kind == EXPRESSION_AND;
        for (int i = 0; i < condition->argument_count; i++) {
            if (rejects_nulls(arguments[i], slots) == decisive) {
                return decisive;
            }
        }
        return !decisive;
    }
    case EXPRESSION_COMPARE_ARRAY:
        return needs_an_element(condition) && yields_null(arguments[0], slots);
    case EXPRESSION_IS_TRUE:
    case EXPRESSION_IS_FALSE:
        return yields_null(arguments[0], slots);
    case EXPRESSION_NOT: {
        bool is_null_test = arguments[0]->kind == EXPRESSION_IS_NULL;
        return yields_null(is_null_test ? arguments[0]->arguments[0] : arguments[0], slots);
    }
    default:
        return yields_null(condition, slots);
    }
}

bool planner_rejects_null_rows(const List *conditions, const Bitset *slots)
{
    list_for_each (const Expression, condition, conditions) {
        if (rejects_nulls(condition, slots)) {
            return true;
        }
    }
    return false;
}
