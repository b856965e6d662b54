/* evaluate.c: computes an expression by walking its tree. In PostgreSQL: execExprInterp.c. */
#include "engine/expression/expression.h"

#include "engine/expression/program.h"
#include "engine/types/array.h"

typedef Value (*Evaluator)(const Expression *node, Evaluation *evaluation);

static Value evaluate_constant(const Expression *node, Evaluation *evaluation UNUSED)
{
    return node->constant;
}

static Value evaluate_parameter(const Expression *node, Evaluation *evaluation)
{
    return evaluation->parameters[node->parameter];
}

static Value evaluate_column(const Expression *node, Evaluation *evaluation)
{
    return evaluation->slots[node->column.slot][node->column.number];
}

/* Most arguments are leaves, which are not worth a call. */
static inline Value evaluate_argument(const Expression *node, int position, Evaluation *evaluation)
{
    const Expression *argument = node->arguments[position];
    switch (argument->kind) {
    case EXPRESSION_COLUMN:
        return evaluate_column(argument, evaluation);
    case EXPRESSION_PARAMETER:
        return evaluate_parameter(argument, evaluation);
    case EXPRESSION_CONSTANT:
        return evaluate_constant(argument, evaluation);
    default:
        return expression_evaluate(argument, evaluation);
    }
}

static Value evaluate_function(const Expression *node, Evaluation *evaluation)
{
    Value few[FUNCTION_MAX_DECLARED_ARGUMENTS];
    Value *arguments = few;
    if (UNLIKELY(node->argument_count > ARRAY_LENGTH(few))) {
        arguments = ARENA_NEW_ARRAY(evaluation->arena, Value, node->argument_count);
    }
    bool has_null = false;
    for (int i = 0; i < node->argument_count; i++) {
        arguments[i] = evaluate_argument(node, i, evaluation);
        has_null = has_null || arguments[i].is_null;
    }
    if (has_null && !node->function->accepts_null) {
        return value_null();
    }
    FunctionCall call = {evaluation->backend, evaluation->arena, node, arguments,
                         node->argument_count};
    return node->function->call(&call);
}

static inline int order_of(const Expression *node, Value left, Value right)
{
    if (node->compare.comparator == type_compare_integers) {
        return (left.integer > right.integer) - (left.integer < right.integer);
    }
    return node->compare.comparator(left, right);
}

static Value evaluate_compare(const Expression *node, Evaluation *evaluation)
{
    Value left = evaluate_argument(node, 0, evaluation);
    Value right = evaluate_argument(node, 1, evaluation);
    if (left.is_null || right.is_null) {
        return value_null();
    }
    int order = order_of(node, left, right);
    return value_from_boolean(comparison_holds(node->compare.comparison, order));
}

/* Only IN and NOT IN have a sorted array, and for both an equal element decides. */
static Value search_sorted_array(const Expression *node, Value left, Value array)
{
    int low = 0;
    int high = array_length(array);
    while (low < high) {
        int middle = low + (high - low) / 2;
        Value element = array_element(array, middle);
        int order = element.is_null ? -1 : order_of(node, left, element);
        if (order == 0) {
            return value_from_boolean(!node->compare.needs_all);
        }
        if (order < 0) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    bool has_null = array_element(array, array_length(array) - 1).is_null;
    return has_null ? value_null() : value_from_boolean(node->compare.needs_all);
}

static Value evaluate_compare_array(const Expression *node, Evaluation *evaluation)
{
    Value left = evaluate_argument(node, 0, evaluation);
    Value array = evaluate_argument(node, 1, evaluation);
    if (array.is_null || (left.is_null && array_length(array) > 0)) {
        return value_null();
    }
    if (node->compare.is_sorted) {
        return search_sorted_array(node, left, array);
    }
    bool decisive = !node->compare.needs_all;
    Value result = value_from_boolean(!decisive);
    for (int i = 0; i < array_length(array); i++) {
        Value element = array_element(array, i);
        if (element.is_null) {
            result = value_null();
        } else if (comparison_holds(node->compare.comparison, order_of(node, left, element)) ==
                   decisive) {
            return value_from_boolean(decisive);
        }
    }
    return result;
}

static Value evaluate_is_distinct(const Expression *node, Evaluation *evaluation)
{
    Value left = evaluate_argument(node, 0, evaluation);
    Value right = evaluate_argument(node, 1, evaluation);
    if (left.is_null || right.is_null) {
        return value_from_boolean(left.is_null != right.is_null);
    }
    return value_from_boolean(order_of(node, left, right) != 0);
}

static Value evaluate_and_or(const Expression *node, Evaluation *evaluation)
{
    bool decisive = node->kind == EXPRESSION_OR;
    Value result = value_from_boolean(!decisive);
    for (int i = 0; i < node->argument_count; i++) {
        Value argument = expression_evaluate(node->arguments[i], evaluation);
        if (argument.is_null) {
            result = argument;
        } else if (value_is_true(argument) == decisive) {
            return argument;
        }
    }
    return result;
}

static Value evaluate_not(const Expression *node, Evaluation *evaluation)
{
    Value argument = evaluate_argument(node, 0, evaluation);
    return argument.is_null ? argument : value_from_boolean(!value_is_true(argument));
}

static Value evaluate_is_null(const Expression *node, Evaluation *evaluation)
{
    return value_from_boolean(evaluate_argument(node, 0, evaluation).is_null);
}

static Value evaluate_is_true(const Expression *node, Evaluation *evaluation)
{
    return value_from_boolean(value_is_true(evaluate_argument(node, 0, evaluation)));
}

static Value evaluate_is_false(const Expression *node, Evaluation *evaluation)
{
    return value_from_boolean(value_is_true(evaluate_not(node, evaluation)));
}

static Value evaluate_case(const Expression *node, Evaluation *evaluation)
{
    int otherwise = node->argument_count - 1;
    for (int i = 0; i < otherwise; i += 2) {
        if (value_is_true(evaluate_argument(node, i, evaluation))) {
            return evaluate_argument(node, i + 1, evaluation);
        }
    }
    return evaluate_argument(node, otherwise, evaluation);
}

static Value evaluate_let(const Expression *node, Evaluation *evaluation)
{
    Value outer = evaluation->operand;
    evaluation->operand = evaluate_argument(node, 0, evaluation);
    Value result = evaluate_argument(node, 1, evaluation);
    evaluation->operand = outer;
    return result;
}

static Value evaluate_operand(const Expression *node UNUSED, Evaluation *evaluation)
{
    return evaluation->operand;
}

static Value evaluate_coalesce(const Expression *node, Evaluation *evaluation)
{
    Value result = value_null();
    for (int i = 0; i < node->argument_count && result.is_null; i++) {
        result = evaluate_argument(node, i, evaluation);
    }
    return result;
}

static Value evaluate_array(const Expression *node, Evaluation *evaluation)
{
    Value *elements = ARENA_NEW_ARRAY(evaluation->arena, Value, node->argument_count);
    for (int i = 0; i < node->argument_count; i++) {
        elements[i] = evaluate_argument(node, i, evaluation);
    }
    TypeId element_type = type_element_of(node->type.id);
    return array_build(evaluation->arena, element_type, elements, node->argument_count);
}

static Value evaluate_subquery(const Expression *node, Evaluation *evaluation)
{
    return evaluation->evaluate_subquery(node, evaluation);
}

static Value evaluate_program(const Expression *node, Evaluation *evaluation)
{
    Value result;
    program_run(node->program, evaluation, &result);
    return result;
}

static const Evaluator EVALUATORS[] = {
    [EXPRESSION_CONSTANT] = evaluate_constant,
    [EXPRESSION_PARAMETER] = evaluate_parameter,
    [EXPRESSION_COLUMN] = evaluate_column,
    [EXPRESSION_FUNCTION] = evaluate_function,
    [EXPRESSION_COMPARE] = evaluate_compare,
    [EXPRESSION_COMPARE_ARRAY] = evaluate_compare_array,
    [EXPRESSION_IS_DISTINCT] = evaluate_is_distinct,
    [EXPRESSION_AND] = evaluate_and_or,
    [EXPRESSION_OR] = evaluate_and_or,
    [EXPRESSION_NOT] = evaluate_not,
    [EXPRESSION_IS_NULL] = evaluate_is_null,
    [EXPRESSION_IS_TRUE] = evaluate_is_true,
    [EXPRESSION_IS_FALSE] = evaluate_is_false,
    [EXPRESSION_CASE] = evaluate_case,
    [EXPRESSION_LET] = evaluate_let,
    [EXPRESSION_OPERAND] = evaluate_operand,
    [EXPRESSION_COALESCE] = evaluate_coalesce,
    [EXPRESSION_ARRAY] = evaluate_array,
    [EXPRESSION_SUBQUERY] = evaluate_subquery,
    [EXPRESSION_PROGRAM] = evaluate_program,
};

Value expression_evaluate(const Expression *expression, Evaluation *evaluation)
{
    return EVALUATORS[expression->kind](expression, evaluation);
}

bool expression_all_true(const List *conditions, Evaluation *evaluation)
{
    for (int i = 0; i < conditions->count; i++) {
        if (!value_is_true(expression_evaluate(conditions->items[i], evaluation))) {
            return false;
        }
    }
    return true;
}
