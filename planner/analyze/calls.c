/* calls.c: calls of functions and aggregates. In PostgreSQL: parse_func.c and parse_agg.c. */
#include "engine/catalog/names.h"
#include "engine/expression/tree.h"
#include "planner/analyze/clauses.h"

static const char *function_name(Scope *scope, const PgQuery__FuncCall *call)
{
    Backend *backend = scope->analyzer->backend;
    QualifiedName name = node_qualified_name(backend, call->funcname, call->n_funcname);
    if (name.schema == NULL || strcmp(name.schema, "pg_catalog") == 0) {
        return name.name;
    }
    /* Every function is built in, so this name finds none, and the error shows it whole. */
    schema_find(backend, name.schema, false);
    return arena_format(scope->analyzer->scratch, "%s.%s", name.schema, name.name);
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
    Arena *arena = scope->analyzer->arena;
    AggregateCall *aggregate = ARENA_NEW(arena, AggregateCall);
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
        list_append(arena, &aggregate->order, analyze_sort_key(scope, order, key));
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

/* Its column in the aggregate slot. Equal calls share one, so that their expressions are equal. */
static int place_aggregate(Scope *scope, const AggregateCall *aggregate)
{
    List *aggregates = &scope->query->aggregates;
    bool can_share = expression_volatility(aggregate->call) != VOLATILITY_VOLATILE;
    for (int i = 0; can_share && i < aggregates->count; i++) {
        if (same_aggregate(aggregates->items[i], aggregate)) {
            return i;
        }
    }
    list_append(scope->analyzer->arena, aggregates, aggregate);
    analyze_check_column_count(scope, aggregates->count);
    return aggregates->count - 1;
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
    analyze_mark_grouped(scope);
    Expression *column =
        expression_column(scope->analyzer->arena, resolved->type, scope->query->aggregate_slot,
                          place_aggregate(scope, aggregate));
    column->location = call->location;
    return column;
}

const Expression *analyze_add_aggregate(Scope *scope, const char *name, const Expression *argument)
{
    Analyzer *analyzer = scope->analyzer;
    List arguments = {0};
    list_append(analyzer->scratch, &arguments, argument);
    AggregateCall *aggregate = ARENA_NEW(analyzer->arena, AggregateCall);
    aggregate->call = builder_call(&analyzer->builder, name, &arguments, -1);
    analyze_mark_grouped(scope);
    return expression_column(analyzer->arena, aggregate->call->type, scope->query->aggregate_slot,
                             place_aggregate(scope, aggregate));
}

static bool returns_set(const Expression *call)
{
    return call->kind == EXPRESSION_FUNCTION && call->function->table != NULL;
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
    Analyzer *analyzer = scope->analyzer;
    const Expression *zero =
        expression_constant(analyzer->arena, type_plain(TYPE_UNKNOWN), value_from_string("0"));
    List arguments = {0};
    while (arguments.count < function_declared_count(function)) {
        list_append(analyzer->scratch, &arguments, zero);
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
    const List *overloads = function_overloads(scope->analyzer->backend->engine, name);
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
    list_append(scope->analyzer->scratch, &arguments, analyze_counted_value(scope, call->args[0]));
    return arguments;
}

static const Expression *analyze_any_call(Scope *scope, const PgQuery__FuncCall *call)
{
    Scope before = *scope;
    const char *name = function_name(scope, call);
    List arguments = analyze_arguments(scope, call, name);
    if (strcmp(name, "nextval_identity") == 0) {
        /* It checks no rights, so only the default that an identity column is given may call it. */
        scope_raise(scope, call->location, SQLSTATE_UNDEFINED_FUNCTION,
                    "function %s does not exist", name);
    }
    const Expression *result =
        builder_call(&scope->analyzer->builder, name, &arguments, call->location);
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
    if (!returns_set(result)) {
        return result;
    }
    if (!scope->clause.allows_set_function || function_column_count(result) > 1) {
        scope_raise_with_hint(scope, call->location, SQLSTATE_FEATURE_NOT_SUPPORTED,
                              "Call the function in FROM.",
                              "set-returning functions are not allowed here");
    }
    return analyze_set_function_output(scope, result);
}

const Expression *analyze_call_in_from(Scope *scope, const PgQuery__Node *node)
{
    return NODE_IS(node, FUNC_CALL) ? analyze_any_call(scope, node->func_call)
                                    : analyze_expression(scope, node);
}

const Expression *analyze_value_keyword(Scope *scope, const PgQuery__SQLValueFunction *keyword)
{
    static const char *const FUNCTIONS[] = {
        [PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_CURRENT_DATE] = "current_date",
        [PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_CURRENT_TIMESTAMP] = "current_timestamp",
        [PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_CURRENT_TIMESTAMP_N] = "current_timestamp",
        [PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_LOCALTIMESTAMP] = "localtimestamp",
        [PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_LOCALTIMESTAMP_N] = "localtimestamp",
        [PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_CURRENT_ROLE] = "current_user",
        [PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_CURRENT_USER] = "current_user",
        [PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_USER] = "current_user",
        [PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_SESSION_USER] = "session_user",
        [PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_CURRENT_CATALOG] = "current_database",
        [PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_CURRENT_SCHEMA] = "current_schema",
    };
    const Builder *builder = &scope->analyzer->builder;
    const Expression *call =
        builder_call(builder, FUNCTIONS[keyword->op], &(List){0}, keyword->location);
    if (keyword->typmod < 0) {
        return call;
    }
    Type rounded = call->type;
    rounded.modifier = type_encode_modifier(builder->backend, rounded.id, &keyword->typmod, 1);
    return builder_cast(builder, call, rounded, CAST_EXPLICIT);
}
