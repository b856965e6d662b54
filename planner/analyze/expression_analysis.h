/* expression_analysis.h: parse trees of expressions to typed ones. In PostgreSQL: parse_expr.h. */
#pragma once

#include "planner/analyze/scope.h"

/* Under the rules of scope->clause. A quoted literal or an open parameter stays TYPE_UNKNOWN. */
const Expression *analyze_expression(Scope *scope, const PgQuery__Node *node);
List analyze_expressions(Scope *scope, PgQuery__Node *const *nodes, size_t count);

/* The same under other rules, for this one expression. */
const Expression *analyze_in_clause(Scope *scope, Clause clause, const PgQuery__Node *node);

/* Converts as an assignment, or raises "argument of WHERE must be type boolean". */
const Expression *analyze_argument_of(Scope *scope, const char *construct, const Expression *value,
                                      TypeId type);

/* A Boolean clause such as WHERE, under its own rules. NULL gives NULL. */
const Expression *analyze_condition(Scope *scope, Clause clause, const char *construct,
                                    const PgQuery__Node *node);

/* Converts a value for storing in a column. `what` is "expression" or "default expression". */
const Expression *analyze_assigned_value(Scope *scope, const Expression *value,
                                         const NamedType *column, const char *what);

/* Makes text of a value whose type is still open. */
const Expression *analyze_unknown_as_text(Scope *scope, const Expression *value);

/* Small nodes. The last is an AND or an OR, unless there is just one condition. */
const Expression *analyze_null(const Scope *scope, Type type);
const Expression *analyze_boolean(const Scope *scope, bool truth);
Expression *analyze_test(const Scope *scope, ExpressionKind kind, const Expression *argument);
const Expression *analyze_negation(const Scope *scope, const Expression *condition);
const Expression *analyze_junction(const Scope *scope, ExpressionKind kind, const List *conditions);

/* Where the text of an expression starts, or -1. */
int analyze_start_of(const Expression *expression);

/* analyze.c. The second gives NULL unless the reference names a variable of a DO block. */
const Expression *analyze_parameter(Scope *scope, const PgQuery__ParamRef *reference);
const Expression *analyze_variable(Scope *scope, const PgQuery__ColumnRef *reference);

/* operators.c */
const Expression *analyze_operator(Scope *scope, const PgQuery__AExpr *operation);
const Expression *analyze_subquery(Scope *scope, const PgQuery__SubLink *link);

/* An expression for each column of a subquery's one row. They must be evaluated in order. */
List analyze_row_subquery(Scope *scope, const PgQuery__SubLink *link);

/* An operand that is to appear more than once. Raises if it is too large for that. */
const Expression *analyze_repeatable(Scope *scope, const Expression *operand);

/* whole_rows.c */

/* The items of ROW(...) or of VALUES, with `table.*` spelled out, and NULL for DEFAULT. */
List analyze_row_items(Scope *scope, PgQuery__Node *const *items, size_t count,
                       bool allows_default);

/* What IS NULL tests: the fields of a row of any kind, or else the one value. */
List analyze_tested_fields(Scope *scope, PgQuery__Node *node);

/* The argument of count(). Of a whole row, that asks only whether there is one. */
const Expression *analyze_counted_value(Scope *scope, const PgQuery__Node *node);

/* Whether both operands are rows, and one at least is `table` or `table.*`. */
bool analyze_compares_whole_rows(Scope *scope, const PgQuery__AExpr *operation);

/* For a comparison operator, or with COMPARE_NOT_EQUAL for IS DISTINCT FROM. */
const Expression *analyze_whole_row_comparison(Scope *scope, const PgQuery__AExpr *operation,
                                               Comparison comparison);

/* calls.c. The second returns the call itself even if that gives a set, as FROM needs. */
const Expression *analyze_call(Scope *scope, const PgQuery__FuncCall *call);
const Expression *analyze_any_call(Scope *scope, const PgQuery__FuncCall *call);
const Expression *analyze_value_keyword(Scope *scope, const PgQuery__Node *keyword);

/* column_names.c: the heading of an analyzed expression that has no alias. */
const char *analyze_column_name(const Scope *scope, const PgQuery__Node *node);
