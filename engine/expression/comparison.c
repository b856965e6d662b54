/* comparison.c: builds comparisons of values of any two types. In PostgreSQL: make_op. */
#include "engine/expression/coerce.h"
#include "engine/expression/tree.h"

typedef struct SideTypes {
    TypeId left;
    TypeId right;
} SideTypes;

/* There is no varchar operator, so PostgreSQL reads a literal beside one as text. */
static TypeId type_for_unknown(TypeId other)
{
    return other == TYPE_UNKNOWN || other == TYPE_VARCHAR ? TYPE_TEXT : other;
}

/* The type of the operator that PostgreSQL would choose, where no comparator takes both. */
static TypeId shared_type(TypeId left, TypeId right)
{
    if (type_category(left) != type_category(right) || type_category(left) == CATEGORY_ARRAY) {
        return TYPE_INVALID;
    }
    if (type_category(left) == CATEGORY_STRING) {
        return left == TYPE_TEXT || right == TYPE_TEXT ? TYPE_TEXT : TYPE_BPCHAR;
    }
    if (cast_exists(left, right, CAST_IMPLICIT)) {
        return right;
    }
    return cast_exists(right, left, CAST_IMPLICIT) ? left : TYPE_INVALID;
}

/* The types to which the sides must be cast. */
static SideTypes choose_types(const Builder *builder, Comparison comparison, SideTypes given,
                              int location)
{
    SideTypes chosen = {
        .left = given.left == TYPE_UNKNOWN ? type_for_unknown(given.right) : given.left,
        .right = given.right == TYPE_UNKNOWN ? type_for_unknown(given.left) : given.right,
    };
    if (type_comparator(chosen.left, chosen.right) != NULL) {
        return chosen;
    }
    TypeId shared = shared_type(chosen.left, chosen.right);
    if (shared == TYPE_FLOAT4) {
        /* Of the operators that take a real, PostgreSQL prefers the one with a double. */
        return chosen.left == shared ? (SideTypes){shared, TYPE_FLOAT8}
                                     : (SideTypes){TYPE_FLOAT8, shared};
    }
    if (shared == TYPE_INVALID || type_comparator(shared, shared) == NULL) {
        coerce_raise_no_operator(builder, given.left, comparison_symbol(comparison), given.right,
                                 location);
    }
    return (SideTypes){shared, shared};
}

Expression *builder_compare(const Builder *builder, Comparison comparison, const Expression *left,
                            const Expression *right, int location)
{
    SideTypes given = {left->type.id, right->type.id};
    SideTypes types = choose_types(builder, comparison, given, location);
    left = coerce_implicitly(builder, left, types.left);
    right = coerce_implicitly(builder, right, types.right);
    Expression *node = expression_compare(builder->arena, comparison, left, right);
    node->location = location;
    return node;
}

const Expression *builder_is_distinct(const Builder *builder, const Expression *left,
                                      const Expression *right, int location)
{
    Expression *node = builder_compare(builder, COMPARE_EQUAL, left, right, location);
    node->kind = EXPRESSION_IS_DISTINCT;
    return node;
}

const Expression *builder_compare_array(const Builder *builder, Comparison comparison,
                                        bool needs_all, const Expression *left,
                                        const Expression *array, int location)
{
    TypeId element =
        array->type.id == TYPE_UNKNOWN ? TYPE_UNKNOWN : type_element_of(array->type.id);
    if (element == TYPE_INVALID) {
        error_raise_at(builder->backend, location, SQLSTATE_WRONG_OBJECT_TYPE,
                       "op ANY/ALL (array) requires array on right side");
    }
    SideTypes given = {left->type.id, element};
    SideTypes types = choose_types(builder, comparison, given, location);
    if (type_array_of(types.right) == TYPE_INVALID) {
        error_raise_at(builder->backend, location, SQLSTATE_UNDEFINED_OBJECT,
                       "could not find array type for data type %s", type_name(types.right));
    }
    left = coerce_implicitly(builder, left, types.left);
    array = coerce_implicitly(builder, array, type_array_of(types.right));
    Expression *node = expression_binary(builder->arena, EXPRESSION_COMPARE_ARRAY,
                                         type_plain(TYPE_BOOL), left, array);
    node->location = location;
    node->compare.comparison = comparison;
    node->compare.comparator = type_comparator(types.left, types.right);
    node->compare.needs_all = needs_all;
    return node;
}

static bool reads_rows(const Expression *node, void *context UNUSED)
{
    return node->kind == EXPRESSION_COLUMN || node->kind == EXPRESSION_SUBQUERY;
}

/* The fixed items become one array, if there is a type that they share with `left`. */
static const Expression *test_list(const Builder *builder, bool is_negated, const Expression *left,
                                   const List *fixed, List others, int location)
{
    Comparison comparison = is_negated ? COMPARE_NOT_EQUAL : COMPARE_EQUAL;
    List tests = {0};
    List all = {0};
    list_append(builder->arena, &all, left);
    list_append_all(builder->arena, &all, fixed);
    TypeId element = builder_common_type(builder, NULL, &all).id;
    if (fixed->count > 1 && type_array_of(element) != TYPE_INVALID) {
        const Expression *array = builder_array(builder, fixed, element, location);
        list_append(builder->arena, &tests,
                    builder_compare_array(builder, comparison, is_negated, left, array, location));
    } else {
        list_append_all(builder->arena, &others, fixed);
    }
    list_for_each (const Expression, item, &others) {
        list_append(builder->arena, &tests,
                    builder_compare(builder, comparison, left, item, location));
    }
    if (tests.count == 1) {
        return tests.items[0];
    }
    ExpressionKind kind = is_negated ? EXPRESSION_AND : EXPRESSION_OR;
    return expression_of_list(builder->arena, kind, type_plain(TYPE_BOOL), &tests);
}

const Expression *builder_in_list(const Builder *builder, bool is_negated, const Expression *left,
                                  const List *items, int location)
{
    List fixed = {0};
    List others = {0};
    list_for_each (const Expression, item, items) {
        bool is_fixed = !expression_visit(item, reads_rows, NULL);
        list_append(builder->arena, is_fixed ? &fixed : &others, item);
    }
    if (left->argument_count == 0 && left->kind != EXPRESSION_SUBQUERY) {
        return test_list(builder, is_negated, left, &fixed, others, location);
    }

    /* There may be several tests, and nested lists would multiply the copies of `left`. */
    const Expression *operand = expression_new(builder->arena, EXPRESSION_OPERAND, left->type, 0);
    const Expression *body = test_list(builder, is_negated, operand, &fixed, others, location);
    return expression_binary(builder->arena, EXPRESSION_LET, body->type, left, body);
}
