/* expression.c: makes expression nodes. In PostgreSQL: makefuncs.c. */
#include "engine/expression/expression.h"

static const struct {
    const char *symbol;
    Comparison mirror;
    Comparison opposite;
} COMPARISONS[] = {
    [COMPARE_LESS] = {"<", COMPARE_GREATER, COMPARE_GREATER_OR_EQUAL},
    [COMPARE_LESS_OR_EQUAL] = {"<=", COMPARE_GREATER_OR_EQUAL, COMPARE_GREATER},
    [COMPARE_EQUAL] = {"=", COMPARE_EQUAL, COMPARE_NOT_EQUAL},
    [COMPARE_GREATER_OR_EQUAL] = {">=", COMPARE_LESS_OR_EQUAL, COMPARE_LESS},
    [COMPARE_GREATER] = {">", COMPARE_LESS, COMPARE_LESS_OR_EQUAL},
    [COMPARE_NOT_EQUAL] = {"<>", COMPARE_NOT_EQUAL, COMPARE_EQUAL},
};

Expression *expression_new(Arena *arena, ExpressionKind kind, Type type, int argument_count)
{
    size_t size = sizeof(Expression) + argument_count * sizeof(Expression *);
    Expression *node = arena_allocate_zeroed(arena, size);
    node->kind = kind;
    node->type = type;
    node->location = -1;
    node->argument_count = argument_count;
    node->arguments = (const Expression **)(node + 1);
    return node;
}

Expression *expression_constant(Arena *arena, Type type, Value value)
{
    Expression *node = expression_new(arena, EXPRESSION_CONSTANT, type, 0);
    node->constant = value;
    return node;
}

Expression *expression_column(Arena *arena, Type type, int slot, int number)
{
    Expression *node = expression_new(arena, EXPRESSION_COLUMN, type, 0);
    node->column.slot = slot;
    node->column.number = number;
    return node;
}

Expression *expression_unary(Arena *arena, ExpressionKind kind, Type type, const Expression *only)
{
    Expression *node = expression_new(arena, kind, type, 1);
    node->arguments[0] = only;
    return node;
}

Expression *expression_binary(Arena *arena, ExpressionKind kind, Type type, const Expression *left,
                              const Expression *right)
{
    Expression *node = expression_new(arena, kind, type, 2);
    node->arguments[0] = left;
    node->arguments[1] = right;
    return node;
}

Expression *expression_of_list(Arena *arena, ExpressionKind kind, Type type, const List *arguments)
{
    Expression *node = expression_new(arena, kind, type, arguments->count);
    for (int i = 0; i < arguments->count; i++) {
        node->arguments[i] = arguments->items[i];
    }
    return node;
}

Expression *expression_copy_node(Arena *arena, const Expression *node)
{
    Expression *copy = expression_new(arena, node->kind, node->type, node->argument_count);
    const Expression **arguments = copy->arguments;
    *copy = *node;
    copy->arguments = arguments;
    for (int i = 0; i < node->argument_count; i++) {
        arguments[i] = node->arguments[i];
    }
    return copy;
}

Expression *expression_compare(Arena *arena, Comparison comparison, const Expression *left,
                               const Expression *right)
{
    Expression *node =
        expression_binary(arena, EXPRESSION_COMPARE, type_plain(TYPE_BOOL), left, right);
    node->compare.comparison = comparison;
    node->compare.comparator = type_comparator(left->type.id, right->type.id);
    assert(node->compare.comparator != NULL);
    return node;
}

Comparison comparison_mirror(Comparison comparison)
{
    return COMPARISONS[comparison].mirror;
}

Comparison comparison_negate(Comparison comparison)
{
    return COMPARISONS[comparison].opposite;
}

const char *comparison_symbol(Comparison comparison)
{
    return COMPARISONS[comparison].symbol;
}

bool comparison_from_symbol(const char *symbol, Comparison *comparison)
{
    for (int i = 0; i < ARRAY_LENGTH(COMPARISONS); i++) {
        if (strcmp(COMPARISONS[i].symbol, symbol) == 0) {
            *comparison = i;
            return true;
        }
    }
    return false;
}

bool comparison_holds(Comparison comparison, int order)
{
    switch (comparison) {
    case COMPARE_LESS:
        return order < 0;
    case COMPARE_LESS_OR_EQUAL:
        return order <= 0;
    case COMPARE_GREATER_OR_EQUAL:
        return order >= 0;
    case COMPARE_GREATER:
        return order > 0;
    case COMPARE_NOT_EQUAL:
        return order != 0;
    case COMPARE_EQUAL:
        break;
    }
    return order == 0;
}
