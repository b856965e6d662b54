/*
 * implication.c: proves that rows which pass some conditions pass another. In PostgreSQL:
 * predtest.c. Only truth matters here: a condition that is NULL fails like one that is false.
 */
#include "engine/expression/tree.h"

#include "engine/types/array.h"

/* A longer IN list is compared only as a whole, since two lists take quadratic time. */
enum {
    LONGEST_EXPANDED_LIST = 100
};

static bool is_value(const Expression *node)
{
    return node->kind == EXPRESSION_CONSTANT && !node->constant.is_null;
}

static const Expression *negation_of(Arena *arena, const Expression *operand)
{
    return expression_unary(arena, EXPRESSION_NOT, operand->type, operand);
}

/* Puts the constant on the right, and writes `flag = false` as `NOT flag`. */
static const Expression *normalize_comparison(Arena *arena, const Expression *node)
{
    Comparison comparison = node->compare.comparison;
    const Expression *left = node->arguments[0];
    const Expression *right = node->arguments[1];
    if (is_value(left) && !is_value(right)) {
        return normalize_comparison(
            arena, expression_compare(arena, comparison_mirror(comparison), right, left));
    }
    bool is_equal = comparison == COMPARE_EQUAL;
    if (is_value(right) && right->type.id == TYPE_BOOL &&
        (is_equal || comparison == COMPARE_NOT_EQUAL)) {
        return value_is_true(right->constant) == is_equal ? left : negation_of(arena, left);
    }
    return node;
}

static const Expression *expand_list(Arena *arena, const Expression *node)
{
    const Expression *list = node->arguments[1];
    if (!is_value(list) || array_length(list->constant) > LONGEST_EXPANDED_LIST) {
        return node;
    }
    Type type = type_plain(type_element_of(list->type.id));
    List comparisons = {0};
    for (int i = 0; i < array_length(list->constant); i++) {
        const Expression *item = expression_constant(arena, type, array_element(list->constant, i));
        list_append(arena, &comparisons,
                    expression_compare(arena, node->compare.comparison, node->arguments[0], item));
    }
    ExpressionKind junction = node->compare.needs_all ? EXPRESSION_AND : EXPRESSION_OR;
    return expression_of_list(arena, junction, node->type, &comparisons);
}

/* One spelling for conditions that are true of the same rows. */
static const Expression *normalize(Arena *arena, const Expression *node)
{
    switch (node->kind) {
    case EXPRESSION_COMPARE:
        return normalize_comparison(arena, node);
    case EXPRESSION_COMPARE_ARRAY:
        return expand_list(arena, node);
    case EXPRESSION_IS_TRUE:
        return normalize(arena, node->arguments[0]);
    case EXPRESSION_IS_FALSE:
        return negation_of(arena, node->arguments[0]);
    default:
        return node;
    }
}

/* Whether the node is NULL whenever `operand` is. */
static bool passes_on_null(const Expression *node, const Expression *operand)
{
    bool is_strict = node->kind == EXPRESSION_COMPARE || node->kind == EXPRESSION_NOT ||
                     (node->kind == EXPRESSION_FUNCTION && !node->function->accepts_null);
    for (int i = 0; is_strict && i < node->argument_count; i++) {
        if (passes_on_null(node->arguments[i], operand)) {
            return true;
        }
    }
    return expression_equal(node, operand);
}

/* Whether `x > 5` implies `x <> 3`, and the like. */
static bool limit_implies(const Expression *known, const Expression *wanted)
{
    const Expression *limit = known->arguments[1];
    const Expression *target = wanted->arguments[1];
    Comparator comparator = known->compare.comparator;
    if (!is_value(limit) || !is_value(target) ||
        !expression_equal(known->arguments[0], wanted->arguments[0]) ||
        wanted->compare.comparator != comparator ||
        type_comparator(limit->type.id, target->type.id) != comparator) {
        return false;
    }
    int order = comparator(limit->constant, target->constant);
    Comparison have = known->compare.comparison;
    Comparison want = wanted->compare.comparison;
    return (!comparison_holds(have, 0) || comparison_holds(want, order)) &&
           (!comparison_holds(have, -1) || (order <= 0 && comparison_holds(want, -1))) &&
           (!comparison_holds(have, 1) || (order >= 0 && comparison_holds(want, 1)));
}

static bool test_implies(const Expression *known, const Expression *wanted)
{
    if (expression_equal(known, wanted)) {
        return true;
    }
    if (wanted->kind == EXPRESSION_NOT && wanted->arguments[0]->kind == EXPRESSION_IS_NULL) {
        return passes_on_null(known, wanted->arguments[0]->arguments[0]);
    }
    return known->kind == EXPRESSION_COMPARE && wanted->kind == EXPRESSION_COMPARE &&
           limit_implies(known, wanted);
}

static bool implies(Backend *backend, Arena *arena, const Expression *known,
                    const Expression *wanted)
{
    backend_check_stack(backend);
    backend_check_interrupts(backend);
    known = normalize(arena, known);
    wanted = normalize(arena, wanted);
    if (wanted->kind == EXPRESSION_AND || known->kind == EXPRESSION_OR) {
        bool splits_wanted = wanted->kind == EXPRESSION_AND;
        const Expression *junction = splits_wanted ? wanted : known;
        for (int i = 0; i < junction->argument_count; i++) {
            const Expression *part = junction->arguments[i];
            if (!implies(backend, arena, splits_wanted ? known : part,
                         splits_wanted ? part : wanted)) {
                return false;
            }
        }
        return true;
    }
    for (int i = 0; wanted->kind == EXPRESSION_OR && i < wanted->argument_count; i++) {
        if (implies(backend, arena, known, wanted->arguments[i])) {
            return true;
        }
    }
    for (int i = 0; known->kind == EXPRESSION_AND && i < known->argument_count; i++) {
        if (implies(backend, arena, known->arguments[i], wanted)) {
            return true;
        }
    }
    return test_implies(known, wanted);
}

bool expression_is_implied(Backend *backend, const List *conditions, const Expression *wanted)
{
    if (is_value(wanted) && value_is_true(wanted->constant)) {
        return true;
    }
    Arena *scratch = arena_create_child(backend->arena);
    const Expression *all = expression_of_list(scratch, EXPRESSION_AND, wanted->type, conditions);
    bool is_implied = implies(backend, scratch, all, wanted);
    arena_destroy(scratch);
    return is_implied;
}
