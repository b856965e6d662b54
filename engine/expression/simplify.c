/* simplify.c: folds constants and normalizes logic. In PostgreSQL: eval_const_expressions. */
#include "engine/expression/tree.h"

#include "engine/base/sort.h"
#include "engine/types/array.h"

enum {
    SHORTEST_SORTED_ARRAY = 16,   /* Below this, a linear search is as fast. */
    LARGEST_REPEATED_OPERAND = 8, /* In nodes. The limit keeps nested copies from multiplying. */
};

typedef struct Simplifier {
    Backend *backend;
    Arena *arena;
    const Value *parameters;
    const Expression *operand; /* What replaces OPERAND nodes, or NULL. */
} Simplifier;

static const Expression *simplify(const Simplifier *simplifier, const Expression *node);

static bool is_constant(const Expression *node)
{
    return node->kind == EXPRESSION_CONSTANT;
}

static bool is_null_constant(const Expression *node)
{
    return is_constant(node) && node->constant.is_null;
}

static const Expression *constant_for(const Simplifier *simplifier, const Expression *node,
                                      Value value)
{
    Expression *constant = expression_constant(simplifier->arena, node->type, value);
    constant->location = node->location;
    return constant;
}

/* For a node that evaluates all of its arguments. */
static const Expression *fold(const Simplifier *simplifier, const Expression *node)
{
    Expression *copy = expression_copy_node(simplifier->arena, node);
    bool all_constant = true;
    bool has_null = false;
    for (int i = 0; i < node->argument_count; i++) {
        copy->arguments[i] = simplify(simplifier, node->arguments[i]);
        all_constant = all_constant && is_constant(copy->arguments[i]);
        has_null = has_null || is_null_constant(copy->arguments[i]);
    }
    /* Aggregates and table functions have no `call`, and are never folded. */
    bool is_call = node->kind == EXPRESSION_FUNCTION;
    if (node->kind == EXPRESSION_SUBQUERY || (is_call && node->function->call == NULL)) {
        return copy;
    }
    bool is_strict = is_call ? !node->function->accepts_null : node->kind == EXPRESSION_COMPARE;
    if (has_null && is_strict) {
        return constant_for(simplifier, node, value_null());
    }
    if (!all_constant || (is_call && node->function->volatility != VOLATILITY_IMMUTABLE)) {
        return copy;
    }
    Evaluation evaluation = {.backend = simplifier->backend, .arena = simplifier->arena};
    return constant_for(simplifier, node, expression_evaluate(copy, &evaluation));
}

static int compare_elements(const void *left, const void *right, void *comparator)
{
    return array_compare_elements(*(Comparator *)comparator, *(const Value *)left,
                                  *(const Value *)right);
}

/* Sorts a long list of constants after IN or NOT IN, so that each row costs a binary search. */
static const Expression *sort_long_list(Arena *arena, const Expression *node)
{
    if (node->kind != EXPRESSION_COMPARE_ARRAY || node->compare.is_sorted ||
        node->compare.comparison != (node->compare.needs_all ? COMPARE_NOT_EQUAL : COMPARE_EQUAL)) {
        return node;
    }
    const Expression *list = node->arguments[1];
    if (!is_constant(list) || list->constant.is_null ||
        array_length(list->constant) < SHORTEST_SORTED_ARRAY) {
        return node;
    }
    TypeId element_type = type_element_of(list->type.id);
    Comparator comparator = type_comparator(element_type, element_type);
    ArrayBuilder sorted = {.arena = arena};
    array_builder_add_all(&sorted, list->constant);
    sort_items(arena, sorted.elements, sorted.count, sizeof(Value), compare_elements, &comparator);

    Expression *copy = expression_copy_node(arena, node);
    copy->arguments[1] =
        expression_constant(arena, list->type, array_builder_finish(&sorted, element_type));
    copy->compare.is_sorted = true;
    return copy;
}

static const Expression *simplify_and_or(const Simplifier *simplifier, const Expression *node)
{
    bool decisive = node->kind == EXPRESSION_OR;
    List kept = {0};
    for (int i = 0; i < node->argument_count; i++) {
        const Expression *argument = simplify(simplifier, node->arguments[i]);
        if (argument->kind == node->kind) {
            for (int j = 0; j < argument->argument_count; j++) {
                list_append(simplifier->arena, &kept, argument->arguments[j]);
            }
        } else if (!is_constant(argument) || argument->constant.is_null) {
            list_append(simplifier->arena, &kept, argument);
        } else if (value_is_true(argument->constant) == decisive) {
            return argument;
        }
    }
    bool all_null = true;
    list_for_each (const Expression, argument, &kept) {
        all_null = all_null && is_null_constant(argument);
    }
    if (kept.count == 0) {
        return constant_for(simplifier, node, value_from_boolean(!decisive));
    }
    if (kept.count == 1 || all_null) {
        return kept.items[0];
    }
    return expression_of_list(simplifier->arena, node->kind, node->type, &kept);
}

const Expression *expression_negate(Arena *arena, const Expression *node)
{
    Expression *copy = expression_copy_node(arena, node);
    switch (node->kind) {
    case EXPRESSION_CONSTANT:
        copy->constant.integer = !node->constant.integer;
        return copy;
    case EXPRESSION_NOT:
        return node->arguments[0];
    case EXPRESSION_COMPARE_ARRAY:
    case EXPRESSION_COMPARE:
        copy->compare.comparison = comparison_negate(node->compare.comparison);
        copy->compare.needs_all = node->kind != EXPRESSION_COMPARE && !node->compare.needs_all;
        return copy;
    case EXPRESSION_AND:
    case EXPRESSION_OR:
        copy->kind = node->kind == EXPRESSION_AND ? EXPRESSION_OR : EXPRESSION_AND;
        for (int i = 0; i < node->argument_count; i++) {
            copy->arguments[i] = expression_negate(arena, node->arguments[i]);
        }
        return copy;
    default:
        return expression_unary(arena, EXPRESSION_NOT, node->type, node);
    }
}

/* Makes `x = true` into `x`, and its kin likewise. A column stays compared, for indexes' sake. */
static const Expression *drop_truth_comparison(Arena *arena, const Expression *node,
                                               bool takes_columns)
{
    bool is_equal = node->kind == EXPRESSION_COMPARE && node->compare.comparison == COMPARE_EQUAL;
    bool is_unequal =
        node->kind == EXPRESSION_COMPARE && node->compare.comparison == COMPARE_NOT_EQUAL;
    for (int side = 0; (is_equal || is_unequal) && side < 2; side++) {
        const Expression *truth = node->arguments[side];
        const Expression *other = node->arguments[1 - side];
        if (is_constant(truth) && truth->type.id == TYPE_BOOL &&
            (takes_columns || other->kind != EXPRESSION_COLUMN)) {
            return value_is_true(truth->constant) == is_equal ? other
                                                              : expression_negate(arena, other);
        }
    }
    return node;
}

static const Expression *simplify_test(const Simplifier *simplifier, const Expression *node)
{
    const Expression *test = fold(simplifier, node);
    if (is_constant(test)) {
        return test;
    }
    const Expression *operand = drop_truth_comparison(simplifier->arena, test->arguments[0], true);
    return expression_unary(simplifier->arena, test->kind, test->type, operand);
}

/* A result that cannot be reached is not simplified, so it cannot raise an error. */
static const Expression *simplify_case(const Simplifier *simplifier, const Expression *node)
{
    List kept = {0};
    int otherwise = node->argument_count - 1;
    for (int i = 0; i < otherwise; i += 2) {
        const Expression *condition = simplify(simplifier, node->arguments[i]);
        if (!is_constant(condition)) {
            list_append(simplifier->arena, &kept, condition);
            list_append(simplifier->arena, &kept, simplify(simplifier, node->arguments[i + 1]));
        } else if (value_is_true(condition->constant)) {
            otherwise = i + 1;
        }
    }
    list_append(simplifier->arena, &kept, simplify(simplifier, node->arguments[otherwise]));
    if (kept.count == 1) {
        return kept.items[0];
    }
    return expression_of_list(simplifier->arena, EXPRESSION_CASE, node->type, &kept);
}

static const Expression *simplify_coalesce(const Simplifier *simplifier, const Expression *node)
{
    List kept = {0};
    for (int i = 0; i < node->argument_count; i++) {
        const Expression *argument = simplify(simplifier, node->arguments[i]);
        if (is_null_constant(argument)) {
            continue;
        }
        if (is_constant(argument) && kept.count == 0) {
            return argument;
        }
        list_append(simplifier->arena, &kept, argument);
        if (is_constant(argument)) {
            break;
        }
    }
    if (kept.count == 0) {
        return constant_for(simplifier, node, value_null());
    }
    return expression_of_list(simplifier->arena, EXPRESSION_COALESCE, node->type, &kept);
}

static bool forbids_repeating(const Expression *node, void *nodes_seen)
{
    return ++*(int *)nodes_seen > LARGEST_REPEATED_OPERAND || node->kind == EXPRESSION_SUBQUERY;
}

/* Copies a cheap operand to where it is used, so that pruning and indexes see BETWEEN's column. */
static const Expression *simplify_let(const Simplifier *simplifier, const Expression *node)
{
    const Expression *value = simplify(simplifier, node->arguments[0]);
    int nodes_seen = 0;
    bool is_repeated = !expression_visit(value, forbids_repeating, &nodes_seen) &&
                       expression_volatility(value) != VOLATILITY_VOLATILE;
    Simplifier inner = *simplifier;
    inner.operand = is_repeated ? value : NULL;
    const Expression *body = simplify(&inner, node->arguments[1]);
    if (is_repeated) {
        return body;
    }
    return expression_binary(simplifier->arena, EXPRESSION_LET, node->type, value, body);
}

static const Expression *simplify(const Simplifier *simplifier, const Expression *node)
{
    backend_check_stack(simplifier->backend);
    backend_check_interrupts(simplifier->backend);
    switch (node->kind) {
    case EXPRESSION_CONSTANT:
    case EXPRESSION_COLUMN:
        return node;
    case EXPRESSION_PARAMETER:
        if (simplifier->parameters == NULL) {
            return node;
        }
        return constant_for(simplifier, node,
                            value_copy(simplifier->arena, simplifier->parameters[node->parameter]));
    case EXPRESSION_OPERAND:
        return simplifier->operand != NULL ? simplifier->operand : node;
    case EXPRESSION_AND:
    case EXPRESSION_OR:
        return simplify_and_or(simplifier, node);
    case EXPRESSION_NOT:
        return expression_negate(simplifier->arena, simplify(simplifier, node->arguments[0]));
    case EXPRESSION_CASE:
        return simplify_case(simplifier, node);
    case EXPRESSION_COALESCE:
        return simplify_coalesce(simplifier, node);
    case EXPRESSION_LET:
        return simplify_let(simplifier, node);
    case EXPRESSION_COMPARE:
        return drop_truth_comparison(simplifier->arena, fold(simplifier, node), false);
    case EXPRESSION_IS_NULL:
    case EXPRESSION_IS_TRUE:
    case EXPRESSION_IS_FALSE:
        return simplify_test(simplifier, node);
    case EXPRESSION_COMPARE_ARRAY:
        return sort_long_list(simplifier->arena, fold(simplifier, node));
    default:
        return fold(simplifier, node);
    }
}

const Expression *expression_simplify(Backend *backend, Arena *arena, const Expression *tree,
                                      const Value *parameters)
{
    Simplifier simplifier = {.backend = backend, .arena = arena, .parameters = parameters};
    return simplify(&simplifier, tree);
}
