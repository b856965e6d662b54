/* operators.c: operators, comparisons of rows, and subqueries. In PostgreSQL: parse_expr.c. */
#include "engine/expression/tree.h"
#include "planner/analyze/clauses.h"

enum {
    MAX_REPEATED_NODES = 10000,
    MAX_ROW_FIELDS = 100,
};

static bool exceeds_budget(const Expression *node UNUSED, void *budget)
{
    return --*(int *)budget < 0;
}

/* Nesting these would double a tree at each level. */
const Expression *analyze_repeatable(Scope *scope, const Expression *operand)
{
    int budget = MAX_REPEATED_NODES;
    if (expression_visit(operand, exceeds_budget, &budget)) {
        scope_raise(scope, analyze_start_of(operand), SQLSTATE_STATEMENT_TOO_COMPLEX,
                    "operand of BETWEEN or a row comparison, or column of a view, is too complex");
    }
    return operand;
}

static const Expression *join_two(Scope *scope, ExpressionKind kind, const Expression *left,
                                  const Expression *right)
{
    return expression_binary(scope->arena, kind, type_plain(TYPE_BOOL), left, right);
}

static const char *operator_symbol(Scope *scope, PgQuery__Node *const *parts, size_t count,
                                   int location)
{
    QualifiedName name = node_qualified_name(scope->backend, parts, count);
    if (!node_schema_is_built_in(name.schema)) {
        scope_raise(scope, location, SQLSTATE_UNDEFINED_FUNCTION, "operator does not exist: %s.%s",
                    name.schema, name.name);
    }
    return name.name;
}

static Comparison as_comparison(Scope *scope, const char *symbol, int location)
{
    Comparison comparison;
    if (!comparison_from_symbol(symbol, &comparison)) {
        scope_raise(scope, location, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "operator %s is not supported with ANY, ALL or rows", symbol);
    }
    return comparison;
}

/* The fields of a row constructor. Anything else counts as a row of one. */
static List analyze_fields(Scope *scope, PgQuery__Node *node)
{
    if (!NODE_IS(node, ROW_EXPR)) {
        return analyze_expressions(scope, &node, 1);
    }
    List fields = analyze_row_items(scope, node->row_expr->args, node->row_expr->n_args, false);
    if (fields.count == 0 || fields.count > MAX_ROW_FIELDS) {
        scope_raise(scope, node_location(node), SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "rows that are compared must have 1 to %d fields", MAX_ROW_FIELDS);
    }
    list_for_each (const Expression, field, &fields) {
        analyze_repeatable(scope, field);
    }
    return fields;
}

/* (a, b) < (x, y) is a < x OR (a = x AND b < y), with the same outcomes for NULL. */
static const Expression *order_rows(Scope *scope, Comparison comparison, const List *left,
                                    const List *right, int location)
{
    Comparison strict = comparison < COMPARE_EQUAL ? COMPARE_LESS : COMPARE_GREATER;
    int last = left->count - 1;
    const Expression *result = builder_compare(scope->builder, comparison, left->items[last],
                                               right->items[last], location);
    for (int i = last - 1; i >= 0; i--) {
        const Expression *decides =
            builder_compare(scope->builder, strict, left->items[i], right->items[i], location);
        const Expression *ties = builder_compare(scope->builder, COMPARE_EQUAL, left->items[i],
                                                 right->items[i], location);
        result =
            join_two(scope, EXPRESSION_OR, decides, join_two(scope, EXPRESSION_AND, ties, result));
    }
    return result;
}

static void check_same_length(Scope *scope, const List *left, const List *right, int location)
{
    if (left->count != right->count) {
        scope_raise(scope, location, SQLSTATE_SYNTAX_ERROR,
                    "unequal number of entries in row expressions");
    }
}

static const Expression *compare_rows(Scope *scope, Comparison comparison, const List *left,
                                      const List *right, int location)
{
    check_same_length(scope, left, right, location);
    if (comparison != COMPARE_EQUAL && comparison != COMPARE_NOT_EQUAL) {
        return order_rows(scope, comparison, left, right, location);
    }
    List pairs = {0};
    for (int i = 0; i < left->count; i++) {
        list_append(
            scope->scratch, &pairs,
            builder_compare(scope->builder, comparison, left->items[i], right->items[i], location));
    }
    return analyze_junction(scope, comparison == COMPARE_EQUAL ? EXPRESSION_AND : EXPRESSION_OR,
                            &pairs);
}

static const Expression *analyze_plain(Scope *scope, const PgQuery__AExpr *operation,
                                       const char *symbol)
{
    int location = operation->location;
    if (analyze_compares_whole_rows(scope, operation)) {
        return analyze_whole_row_comparison(scope, operation,
                                            as_comparison(scope, symbol, location));
    }
    if (NODE_IS(operation->lexpr, ROW_EXPR) && NODE_IS(operation->rexpr, ROW_EXPR)) {
        List left = analyze_fields(scope, operation->lexpr);
        List right = analyze_fields(scope, operation->rexpr);
        return compare_rows(scope, as_comparison(scope, symbol, location), &left, &right, location);
    }
    const Expression *left =
        operation->lexpr == NULL ? NULL : analyze_expression(scope, operation->lexpr);
    const Expression *right = analyze_expression(scope, operation->rexpr);
    return builder_operator(scope->builder, symbol, left, right, location);
}

static const Expression *analyze_quantified(Scope *scope, const PgQuery__AExpr *operation,
                                            const char *symbol)
{
    Comparison comparison = as_comparison(scope, symbol, operation->location);
    bool needs_all = operation->kind == PG_QUERY__A__EXPR__KIND__AEXPR_OP_ALL;
    const Expression *left = analyze_expression(scope, operation->lexpr);
    const Expression *array = analyze_expression(scope, operation->rexpr);
    return builder_compare_array(scope->builder, comparison, needs_all, left, array,
                                 operation->location);
}

static const Expression *fields_differ(Scope *scope, const Expression *left,
                                       const Expression *right, int location)
{
    /* A comparison with a bare NULL becomes IS NOT NULL, which can prune. */
    if (right->kind == EXPRESSION_CONSTANT && right->type.id == TYPE_UNKNOWN &&
        right->constant.is_null) {
        return analyze_negation(scope, analyze_test(scope, EXPRESSION_IS_NULL, left));
    }
    return builder_is_distinct(scope->builder, left, right, location);
}

static const Expression *analyze_is_distinct(Scope *scope, const PgQuery__AExpr *operation)
{
    if (analyze_compares_whole_rows(scope, operation)) {
        return analyze_whole_row_comparison(scope, operation, COMPARE_NOT_EQUAL);
    }
    if (NODE_IS(operation->lexpr, ROW_EXPR) != NODE_IS(operation->rexpr, ROW_EXPR)) {
        scope_unsupported(scope, operation->location, "a row as a value");
    }
    List left = analyze_fields(scope, operation->lexpr);
    List right = analyze_fields(scope, operation->rexpr);
    check_same_length(scope, &left, &right, operation->location);
    List pairs = {0};
    for (int i = 0; i < left.count; i++) {
        list_append(scope->scratch, &pairs,
                    fields_differ(scope, left.items[i], right.items[i], operation->location));
    }
    return analyze_junction(scope, EXPRESSION_OR, &pairs);
}

/* The result has the first operand's type, as far as the comparison leaves that alone. */
static const Expression *analyze_null_if(Scope *scope, const PgQuery__AExpr *operation)
{
    const Expression *value = analyze_expression(scope, operation->lexpr);
    const Expression *other = analyze_expression(scope, operation->rexpr);
    const Expression *equality =
        builder_compare(scope->builder, COMPARE_EQUAL, value, other, operation->location);
    value = equality->arguments[0];

    Type type = value->type;
    const Expression *operand = expression_new(scope->arena, EXPRESSION_OPERAND, type, 0);
    Expression *choice = expression_new(scope->arena, EXPRESSION_CASE, type, 3);
    choice->arguments[0] =
        expression_compare(scope->arena, COMPARE_EQUAL, operand, equality->arguments[1]);
    choice->arguments[1] = analyze_null(scope, type);
    choice->arguments[2] = operand;
    return expression_binary(scope->arena, EXPRESSION_LET, type, value, choice);
}

static const Expression *analyze_in_list(Scope *scope, const PgQuery__AExpr *operation,
                                         const char *symbol)
{
    Comparison comparison = as_comparison(scope, symbol, operation->location);
    bool is_negated = comparison == COMPARE_NOT_EQUAL;
    const PgQuery__List *items = operation->rexpr->list;
    List left = analyze_fields(scope, operation->lexpr);
    if (!NODE_IS(operation->lexpr, ROW_EXPR)) {
        List values = analyze_expressions(scope, items->items, items->n_items);
        return builder_in_list(scope->builder, is_negated, left.items[0], &values,
                               operation->location);
    }

    List tests = {0};
    for (size_t i = 0; i < items->n_items; i++) {
        List right = analyze_fields(scope, items->items[i]);
        list_append(scope->scratch, &tests,
                    compare_rows(scope, comparison, &left, &right, operation->location));
    }
    return analyze_junction(scope, is_negated ? EXPRESSION_AND : EXPRESSION_OR, &tests);
}

static const Expression *lies_within(Scope *scope, const Expression *value, const Expression *low,
                                     const Expression *high, int location)
{
    const Expression *above =
        builder_compare(scope->builder, COMPARE_GREATER_OR_EQUAL, value, low, location);
    if (value->kind == EXPRESSION_PARAMETER && value->type.id == TYPE_UNKNOWN) {
        value = above->arguments[0]; /* The first comparison has settled its type. */
    }
    const Expression *below =
        builder_compare(scope->builder, COMPARE_LESS_OR_EQUAL, value, high, location);
    return join_two(scope, EXPRESSION_AND, above, below);
}

static const Expression *analyze_between(Scope *scope, const PgQuery__AExpr *operation,
                                         bool is_symmetric)
{
    PgQuery__Node *const *bounds = operation->rexpr->list->items;
    const Expression *value =
        analyze_repeatable(scope, analyze_expression(scope, operation->lexpr));
    const Expression *low = analyze_expression(scope, bounds[0]);
    const Expression *high = analyze_expression(scope, bounds[1]);
    const Expression *ascending = lies_within(scope, value, low, high, operation->location);
    if (!is_symmetric) {
        return ascending;
    }
    const Expression *descending = lies_within(scope, value, analyze_repeatable(scope, high),
                                               analyze_repeatable(scope, low), operation->location);
    return join_two(scope, EXPRESSION_OR, ascending, descending);
}

const Expression *analyze_operator(Scope *scope, const PgQuery__AExpr *operation)
{
    const char *symbol =
        operator_symbol(scope, operation->name, operation->n_name, operation->location);
    switch (operation->kind) {
    case PG_QUERY__A__EXPR__KIND__AEXPR_OP:
    case PG_QUERY__A__EXPR__KIND__AEXPR_LIKE:
    case PG_QUERY__A__EXPR__KIND__AEXPR_ILIKE:
        return analyze_plain(scope, operation, symbol);
    case PG_QUERY__A__EXPR__KIND__AEXPR_OP_ANY:
    case PG_QUERY__A__EXPR__KIND__AEXPR_OP_ALL:
        return analyze_quantified(scope, operation, symbol);
    case PG_QUERY__A__EXPR__KIND__AEXPR_DISTINCT:
        return analyze_is_distinct(scope, operation);
    case PG_QUERY__A__EXPR__KIND__AEXPR_NOT_DISTINCT:
        return analyze_negation(scope, analyze_is_distinct(scope, operation));
    case PG_QUERY__A__EXPR__KIND__AEXPR_NULLIF:
        return analyze_null_if(scope, operation);
    case PG_QUERY__A__EXPR__KIND__AEXPR_IN:
        return analyze_in_list(scope, operation, symbol);
    case PG_QUERY__A__EXPR__KIND__AEXPR_BETWEEN:
        return analyze_between(scope, operation, false);
    case PG_QUERY__A__EXPR__KIND__AEXPR_NOT_BETWEEN:
        return analyze_negation(scope, analyze_between(scope, operation, false));
    case PG_QUERY__A__EXPR__KIND__AEXPR_BETWEEN_SYM:
        return analyze_between(scope, operation, true);
    case PG_QUERY__A__EXPR__KIND__AEXPR_NOT_BETWEEN_SYM:
        return analyze_negation(scope, analyze_between(scope, operation, true));
    default:
        scope_unsupported(scope, operation->location, "this kind of operator");
    }
}

/* Compares the left side of IN, ANY or ALL with the subquery's current row. */
static const Expression *analyze_row_test(Scope *scope, const PgQuery__SubLink *link,
                                          const Scope *inner)
{
    int width = inner->query->visible_output_count;
    List left = analyze_fields(scope, link->testexpr);
    if (left.count != width) {
        scope_raise(scope, link->location, SQLSTATE_SYNTAX_ERROR, "subquery has too %s columns",
                    left.count < width ? "many" : "few");
    }
    List right = {0};
    for (int i = 0; i < left.count; i++) {
        list_append(scope->scratch, &right, analyzer_column(scope->analyzer, inner->output, i));
    }

    Comparison comparison = COMPARE_EQUAL;
    if (link->n_oper_name > 0) {
        const char *symbol =
            operator_symbol(scope, link->oper_name, link->n_oper_name, link->location);
        comparison = as_comparison(scope, symbol, link->location);
    }
    return compare_rows(scope, comparison, &left, &right, link->location);
}

static void check_one_column(Scope *scope, const PgQuery__SubLink *link, const Query *query)
{
    if (query->visible_output_count != 1) {
        scope_raise(scope, link->location, SQLSTATE_SYNTAX_ERROR,
                    "subquery must return only one column");
    }
}

/* ARRAY(query) becomes (SELECT coalesce(array_agg(x), '{}') FROM (query) AS s (x)). */
static Scope *analyze_array_query(Scope *scope, const PgQuery__SubLink *link)
{
    Scope *wrapper = analyze_empty_query(scope->analyzer, scope);
    Scope *inner = analyze_query(scope->analyzer, wrapper, link->subselect->select_stmt);
    check_one_column(scope, link, inner->query);
    const Source *rows = analyze_as_source(inner, "*ARRAY*");
    analyze_join_source(wrapper, rows);

    const Expression *element = analyzer_column(scope->analyzer, rows, 0);
    const Expression *all = analyze_add_aggregate(wrapper, "array_agg", element);
    const Expression *empty = builder_array(scope->builder, &(List){0}, element->type.id, -1);
    const Expression *array =
        expression_binary(scope->arena, EXPRESSION_COALESCE, all->type, all, empty);
    analyze_add_output(wrapper, array, "array");
    analyze_finish_grouping(wrapper);
    analyze_close_query(wrapper);
    return wrapper;
}

/* EXISTS needs no values, and PostgreSQL computes none, unless they decide which rows there are. */
static void drop_needless_outputs(Scope *inner)
{
    Query *query = inner->query;
    if (query->is_grouped || query->distinct.count > 0 || inner->select->n_locking_clause > 0) {
        return;
    }
    query->outputs.count = 0;
    query->visible_output_count = 0;
    query->order_by.count = 0;
    inner->output->column_count = 0;
}

const Expression *analyze_subquery(Scope *scope, const PgQuery__SubLink *link)
{
    if (scope->clause.refuses_subqueries != NULL) {
        scope_raise(scope, link->location, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "cannot use subquery in %s", scope->clause.refuses_subqueries);
    }
    PgQuery__SubLinkType type = link->sub_link_type;
    bool is_array = type == PG_QUERY__SUB_LINK_TYPE__ARRAY_SUBLINK;
    Scope *inner = is_array ? analyze_array_query(scope, link)
                            : analyze_query(scope->analyzer, scope, link->subselect->select_stmt);
    Expression *result = NULL;
    if (type == PG_QUERY__SUB_LINK_TYPE__EXISTS_SUBLINK) {
        drop_needless_outputs(inner);
        result = expression_new(scope->arena, EXPRESSION_SUBQUERY, type_plain(TYPE_BOOL), 0);
        result->subquery.kind = SUBQUERY_EXISTS;
    } else if (type == PG_QUERY__SUB_LINK_TYPE__EXPR_SUBLINK || is_array) {
        check_one_column(scope, link, inner->query);
        result =
            expression_new(scope->arena, EXPRESSION_SUBQUERY, inner->output->columns[0].type, 0);
        result->subquery.kind = SUBQUERY_SCALAR;
    } else {
        bool needs_all = type == PG_QUERY__SUB_LINK_TYPE__ALL_SUBLINK;
        result = analyze_test(scope, EXPRESSION_SUBQUERY, analyze_row_test(scope, link, inner));
        result->subquery.kind = needs_all ? SUBQUERY_ALL : SUBQUERY_ANY;
    }
    result->location = link->location;
    result->subquery.number = analyzer_number_subquery(inner);
    return result;
}

List analyze_row_subquery(Scope *scope, const PgQuery__SubLink *link)
{
    Scope *inner = analyze_query(scope->analyzer, scope, link->subselect->select_stmt);
    int number = analyzer_number_subquery(inner);
    List fields = {0};
    for (int i = 0; i < inner->query->visible_output_count; i++) {
        const Expression *output = inner->query->outputs.items[i];
        Expression *field = expression_new(scope->arena, EXPRESSION_SUBQUERY, output->type, 0);
        field->location = link->location;
        field->subquery.kind = SUBQUERY_SCALAR;
        field->subquery.number = number;
        field->subquery.field = i;
        list_append(scope->scratch, &fields, field);
    }
    return fields;
}
