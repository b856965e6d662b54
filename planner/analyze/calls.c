/* calls.c: calls of functions and aggregates. In PostgreSQL: parse_func.c and parse_agg.c. */
#include "engine/catalog/names.h"
#include "engine/expression/tree.h"
#include "planner/analyze/clauses.h"

static const char *function_name(Scope *scope, const PgQuery__FuncCall *call)
{
    QualifiedName name = node_qualified_name(scope->backend, call->funcname, call->n_funcname);
    if (node_schema_is_built_in(name.schema)) {
        return name.name;
    }
    /* Every function is built in, so this name finds none, and the error shows it whole. */
    schema_find(scope->backend, name.schema, false);
    return arena_format(scope->scratch, "%s.%s", name.schema, name.name);
}

static const char *aggregate_syntax(const PgQuery__FuncCall *call)
{
    if (call->agg_star) {
        return "*";
    }
    if (call->agg_distinct) {
        return "DISTINCT";
    }
    if (call->n_agg_order > 0) {
        return "ORDER BY";
    }
    return call->agg_filter != NULL ? "FILTER" : NULL;
}

static bool is_argument(const Expression *call, const Expression *value)
{
    for (int i = 0; i < call->argument_count; i++) {
        if (expression_equal(call->arguments[i], value)) {
            return true;
        }
    }
    return false;
}

static AggregateCall *make_aggregate(Scope *scope, const PgQuery__FuncCall *call,
                                     const Expression *resolved)
{
    AggregateCall *aggregate = ARENA_NEW(scope->arena, AggregateCall);
    aggregate->call = resolved;
    aggregate->is_distinct = call->agg_distinct;
    aggregate->filter =
        analyze_condition(scope, (Clause){.name = "FILTER"}, "FILTER", call->agg_filter);
    for (int i = 0; aggregate->is_distinct && i < resolved->argument_count; i++) {
        analyze_check_comparable(scope, resolved->arguments[i], "equality");
    }

    for (size_t i = 0; i < call->n_agg_order; i++) {
        const PgQuery__SortBy *order = call->agg_order[i]->sort_by;
        const Expression *key =
            analyze_unknown_as_text(scope, analyze_expression(scope, order->node));
        if (aggregate->is_distinct && !is_argument(resolved, key)) {
            scope_raise(scope, analyze_start_of(key), SQLSTATE_INVALID_COLUMN_REFERENCE,
                        "in an aggregate with DISTINCT, ORDER BY expressions must appear in "
                        "argument list");
        }
        list_append(scope->arena, &aggregate->order, analyze_sort_key(scope, order, key));
    }
    return aggregate;
}

static bool same_order(const List *left, const List *right)
{
    if (left->count != right->count) {
        return false;
    }
    for (int i = 0; i < left->count; i++) {
        const SortKey *one = left->items[i];
        const SortKey *other = right->items[i];
        if (one->is_descending != other->is_descending || one->nulls_first != other->nulls_first ||
            !expression_equal(one->expression, other->expression)) {
            return false;
        }
    }
    return true;
}

static bool same_aggregate(const AggregateCall *left, const AggregateCall *right)
{
    bool same_filter = left->filter == NULL || right->filter == NULL
                           ? left->filter == right->filter
                           : expression_equal(left->filter, right->filter);
    return same_filter && left->is_distinct == right->is_distinct &&
           expression_equal(left->call, right->call) && same_order(&left->order, &right->order);
}

/* Reads its column of the aggregate slot. Equal calls share one, and so are equal expressions. */
static Expression *place_aggregate(Scope *scope, const AggregateCall *aggregate)
{
    analyze_mark_grouped(scope);
    List *aggregates = &scope->query->aggregates;
    bool can_share = expression_volatility(aggregate->call) != VOLATILITY_VOLATILE;
    int place = can_share ? 0 : aggregates->count;
    while (place < aggregates->count && !same_aggregate(aggregates->items[place], aggregate)) {
        place++;
    }
    if (place == aggregates->count) {
        list_append(scope->arena, aggregates, aggregate);
        analyze_check_column_count(scope, aggregates->count);
    }
    Type type = aggregate->call->type;
    return expression_column(scope->arena, type, scope->query->aggregate_slot, place);
}

/* `before` is the scope as it was before the arguments were analyzed. */
static const Expression *analyze_aggregate(Scope *scope, const Scope *before,
                                           const PgQuery__FuncCall *call,
                                           const Expression *resolved)
{
    if (call->n_args == 0 && !call->agg_star) {
        scope_raise(scope, call->location, SQLSTATE_WRONG_OBJECT_TYPE,
                    "%s(*) must be used to call a parameterless aggregate function",
                    resolved->function->name);
    }
    const AggregateCall *aggregate = make_aggregate(scope, call, resolved);
    if (scope->reference_count == before->reference_count &&
        scope->outer_references.count > before->outer_references.count) {
        scope_unsupported(scope, call->location,
                          "an aggregate over an outer query's columns alone");
    }
    if (!scope->clause.allows_aggregates) {
        scope_raise(scope, call->location, SQLSTATE_GROUPING_ERROR,
                    "aggregate functions are not allowed in %s", scope->clause.name);
    }
    if (scope->aggregate_count > before->aggregate_count) {
        scope_raise(scope, call->location, SQLSTATE_GROUPING_ERROR,
                    "aggregate function calls cannot be nested");
    }

    scope->aggregate_count++;
    Expression *column = place_aggregate(scope, aggregate);
    column->location = call->location;
    return column;
}

const Expression *analyze_add_aggregate(Scope *scope, const char *name, const Expression *argument)
{
    List arguments = {0};
    list_append(scope->scratch, &arguments, argument);
    AggregateCall *aggregate = ARENA_NEW(scope->arena, AggregateCall);
    aggregate->call = builder_call(scope->builder, name, &arguments, -1);
    return place_aggregate(scope, aggregate);
}

/* Where an argument goes: in its own place, unless it is named. -1 if there is no such place. */
static int place_of(const Function *function, const PgQuery__FuncCall *call, int position)
{
    const PgQuery__Node *node = call->args[position];
    for (int i = 0; i < function_declared_count(function); i++) {
        if (NODE_IS(node, NAMED_ARG_EXPR)
                ? strcmp(node->named_arg_expr->name, function->argument_names[i]) == 0
                : i == position) {
            return i;
        }
    }
    return -1;
}

static List analyze_optional_arguments(Scope *scope, const PgQuery__FuncCall *call,
                                       const Function *function)
{
    const Expression *zero =
        expression_constant(scope->arena, type_plain(TYPE_UNKNOWN), value_from_string("0"));
    List arguments = {0};
    while (arguments.count < function_declared_count(function)) {
        list_append(scope->scratch, &arguments, zero);
    }
    for (int i = 0; i < (int)call->n_args; i++) {
        const PgQuery__Node *node = call->args[i];
        int place = place_of(function, call, i);
        if (i > 0 && NODE_IS(call->args[i - 1], NAMED_ARG_EXPR) && !NODE_IS(node, NAMED_ARG_EXPR)) {
            scope_raise(scope, node_location(node), SQLSTATE_SYNTAX_ERROR,
                        "positional argument cannot follow named argument");
        }
        if (place < 0 || arguments.items[place] != zero) {
            bool is_named_twice =
                place >= 0 && (place >= i || NODE_IS(call->args[place], NAMED_ARG_EXPR));
            scope_raise(scope, node_location(node),
                        is_named_twice ? SQLSTATE_SYNTAX_ERROR : SQLSTATE_UNDEFINED_FUNCTION,
                        "function %s has no such argument, or has it already", function->name);
        }
        arguments.items[place] = (void *)analyze_expression(
            scope, NODE_IS(node, NAMED_ARG_EXPR) ? node->named_arg_expr->arg : node);
    }
    return arguments;
}

static List analyze_arguments(Scope *scope, const PgQuery__FuncCall *call, const char *name)
{
    const List *overloads = function_overloads(scope->backend->engine, name);
    const Function *first = overloads == NULL ? NULL : overloads->items[0];
    if (first != NULL && first->argument_names != NULL) {
        return analyze_optional_arguments(scope, call, first);
    }
    if (call->n_args > 0 && NODE_IS(call->args[call->n_args - 1], NAMED_ARG_EXPR)) {
        scope_unsupported(scope, call->location, "a named argument of this function");
    }
    if (strcmp(name, "count") != 0 || call->n_args != 1 || call->agg_distinct) {
        return analyze_expressions(scope, call->args, call->n_args);
    }
    List arguments = {0};
    list_append(scope->scratch, &arguments, analyze_counted_value(scope, call->args[0]));
    return arguments;
}

const Expression *analyze_any_call(Scope *scope, const PgQuery__FuncCall *call)
{
    Scope before = *scope;
    const char *name = function_name(scope, call);
    List arguments = analyze_arguments(scope, call, name);
    if (strcmp(name, "nextval_identity") == 0) {
        /* It checks no rights, so only the default that an identity column is given may call it. */
        scope_raise(scope, call->location, SQLSTATE_UNDEFINED_FUNCTION,
                    "function %s does not exist", name);
    }
    const Expression *result = builder_call(scope->builder, name, &arguments, call->location);
    if (result->kind == EXPRESSION_FUNCTION &&
        result->function->volatility == VOLATILITY_VOLATILE) {
        scope->analyzer->effect_count++;
    }
    if (result->kind == EXPRESSION_FUNCTION && result->function->aggregate != NULL) {
        return analyze_aggregate(scope, &before, call, result);
    }
    if (aggregate_syntax(call) != NULL) {
        scope_raise(scope, call->location, SQLSTATE_WRONG_OBJECT_TYPE,
                    "%s specified, but %s is not an aggregate function", aggregate_syntax(call),
                    name);
    }
    return result;
}

const Expression *analyze_call(Scope *scope, const PgQuery__FuncCall *call)
{
    const Expression *result = analyze_any_call(scope, call);
    if (result->kind != EXPRESSION_FUNCTION || result->function->table == NULL) {
        return result;
    }
    if (!scope->clause.allows_set_function || function_column_count(result) > 1) {
        scope_raise_with_hint(scope, call->location, SQLSTATE_FEATURE_NOT_SUPPORTED,
                              "Call the function in FROM.",
                              "set-returning functions are not allowed here");
    }
    return analyze_set_function_output(scope, result);
}

/* CURRENT_DATE and its kin call the function that has their heading for a name, or a synonym. */
const Expression *analyze_value_keyword(Scope *scope, const PgQuery__Node *keyword)
{
    const PgQuery__SQLValueFunction *syntax = keyword->sqlvalue_function;
    const char *name = analyze_column_name(scope, keyword);
    if (strcmp(name, "current_role") == 0 || strcmp(name, "user") == 0) {
        name = "current_user";
    } else if (strcmp(name, "current_catalog") == 0) {
        name = "current_database";
    }
    const Expression *call = builder_call(scope->builder, name, &(List){0}, syntax->location);
    if (syntax->typmod < 0) {
        return call;
    }
    Type rounded = call->type;
    rounded.modifier = type_encode_modifier(scope->backend, rounded.id, &syntax->typmod, 1);
    return builder_cast(scope->builder, call, rounded, CAST_EXPLICIT);
}
