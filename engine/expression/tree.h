/* tree.h: questions about expression trees, and changed copies of them. */
#pragma once

#include "engine/expression/expression.h"

/* Visits each node, parents first, until `visit` returns true. Returns whether it did. */
typedef bool (*ExpressionVisitor)(const Expression *node, void *context);
bool expression_visit(const Expression *tree, ExpressionVisitor visit, void *context);

/* A copy in which `replace` has supplied some subtrees. It returns NULL to keep a node. */
typedef const Expression *(*ExpressionReplacer)(const Expression *node, void *context);
const Expression *expression_replace(Arena *arena, const Expression *tree,
                                     ExpressionReplacer replace, void *context);

/* Copies a tree on one row to read `slot`, and column_map[n] for column n if there is a map. */
const Expression *expression_relocate(Arena *arena, const Expression *tree, int slot,
                                      const int *column_map);

/* Adds the columns that a tree on one row reads, other than system columns. */
void expression_add_columns(Arena *arena, const Expression *tree, Bitset *columns);

bool expression_equal(const Expression *left, const Expression *right);
bool expression_contains(const Expression *tree, ExpressionKind kind);

/* That of its most volatile function. Looks into no subquery. */
Volatility expression_volatility(const Expression *tree);

/*
 * Evaluates what is constant, puts in `parameters` unless that is NULL, flattens AND and OR, and
 * pushes NOT down to the comparisons. Raises what the evaluation raises, as PostgreSQL's
 * eval_const_expressions does. The result may share nodes with `tree`.
 */
const Expression *expression_simplify(Backend *backend, Arena *arena, const Expression *tree,
                                      const Value *parameters);

/* NOT of a simplified tree, in simplified form. */
const Expression *expression_negate(Arena *arena, const Expression *node);

/* True only if `wanted` is true wherever all the conditions are. All must be simplified. */
bool expression_is_implied(Backend *backend, const List *conditions, const Expression *wanted);

/* The form in which the catalog keeps defaults and checks. It names functions, not addresses. */
Value expression_serialize(Backend *backend, Arena *arena, const Expression *tree);
const Expression *expression_deserialize(Backend *backend, Arena *arena, Value stored);

/* Prints SQL as EXPLAIN does. `name` prints the COLUMN and SUBQUERY nodes. */
typedef void (*ExpressionNamer)(const Expression *node, void *context, TextBuffer *output);
void expression_print(Backend *backend, const Expression *tree, ExpressionNamer name, void *context,
                      TextBuffer *output);

/* The same with fewer brackets, as psql shows a definition. */
void expression_print_pretty(Backend *backend, const Expression *tree, ExpressionNamer name,
                             void *context, TextBuffer *output);

/* For a namer: prints a column, with the cast between varchar and text that takes no node. */
void expression_print_column(const Expression *node, const char *name, TypeId declared,
                             bool is_pretty, TextBuffer *output);
