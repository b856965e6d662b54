/* tree.c: walks, copies and compares expression trees. In PostgreSQL: nodeFuncs.c. */
#include "engine/expression/tree.h"

bool expression_visit(const Expression *tree, ExpressionVisitor visit, void *context)
{
    if (visit(tree, context)) {
        return true;
    }
    for (int i = 0; i < tree->argument_count; i++) {
        if (expression_visit(tree->arguments[i], visit, context)) {
            return true;
        }
    }
    return false;
}

const Expression *expression_replace(Arena *arena, const Expression *tree,
                                     ExpressionReplacer replace, void *context)
{
    const Expression *replacement = replace(tree, context);
    if (replacement != NULL) {
        return replacement;
    }
    Expression *copy = expression_copy_node(arena, tree);
    if (tree->kind == EXPRESSION_CONSTANT) {
        copy->constant = value_copy(arena, tree->constant);
    }
    for (int i = 0; i < tree->argument_count; i++) {
        copy->arguments[i] = expression_replace(arena, tree->arguments[i], replace, context);
    }
    return copy;
}

typedef struct Relocation {
    Arena *arena;
    int slot;
    const int *column_map;
} Relocation;

static const Expression *relocate_column(const Expression *node, void *context)
{
    const Relocation *relocation = context;
    if (node->kind != EXPRESSION_COLUMN) {
        return NULL;
    }
    int number = node->column.number;
    if (relocation->column_map != NULL && number >= 0) {
        number = relocation->column_map[number];
    }
    return expression_column(relocation->arena, node->type, relocation->slot, number);
}

const Expression *expression_relocate(Arena *arena, const Expression *tree, int slot,
                                      const int *column_map)
{
    return expression_replace(arena, tree, relocate_column, &(Relocation){arena, slot, column_map});
}

void expression_add_columns(Arena *arena, const Expression *tree, Bitset *columns)
{
    if (tree->kind == EXPRESSION_COLUMN && tree->column.number >= 0) {
        bitset_add(arena, columns, tree->column.number);
    }
    for (int i = 0; i < tree->argument_count; i++) {
        expression_add_columns(arena, tree->arguments[i], columns);
    }
}

/* Of two nodes of one kind, leaving their arguments aside. */
static bool nodes_equal(const Expression *left, const Expression *right)
{
    /* A column is the same column when it has been cast between varchar and text. */
    if (left->kind == EXPRESSION_COLUMN) {
        return left->column.slot == right->column.slot &&
               left->column.number == right->column.number;
    }
    if (left->type.id != right->type.id || left->type.modifier != right->type.modifier) {
        return false;
    }
    switch (left->kind) {
    case EXPRESSION_CONSTANT:
        return value_is_identical(left->constant, right->constant);
    case EXPRESSION_PARAMETER:
        return left->parameter == right->parameter;
    case EXPRESSION_FUNCTION:
        return left->function == right->function;
    case EXPRESSION_COMPARE:
    case EXPRESSION_COMPARE_ARRAY:
        return left->compare.comparison == right->compare.comparison &&
               left->compare.needs_all == right->compare.needs_all;
    case EXPRESSION_SUBQUERY:
        return left->subquery.number == right->subquery.number &&
               left->subquery.field == right->subquery.field;
    default:
        return true;
    }
}

bool expression_equal(const Expression *left, const Expression *right)
{
    if (left->kind != right->kind || left->argument_count != right->argument_count ||
        !nodes_equal(left, right)) {
        return false;
    }
    for (int i = 0; i < left->argument_count; i++) {
        if (!expression_equal(left->arguments[i], right->arguments[i])) {
            return false;
        }
    }
    return true;
}

static bool has_kind(const Expression *node, void *kind)
{
    return node->kind == *(ExpressionKind *)kind;
}

bool expression_contains(const Expression *tree, ExpressionKind kind)
{
    return expression_visit(tree, has_kind, &kind);
}

Volatility expression_volatility(const Expression *tree)
{
    bool is_call = tree->kind == EXPRESSION_FUNCTION;
    Volatility highest = is_call ? tree->function->volatility : VOLATILITY_IMMUTABLE;
    for (int i = 0; i < tree->argument_count; i++) {
        Volatility below = expression_volatility(tree->arguments[i]);
        highest = below > highest ? below : highest;
    }
    return highest;
}
