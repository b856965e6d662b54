/*
 * whole_rows.c: `t`, `t.*` and ROW(t.*). No value is a row, so each use is spelled out over the
 * fields. In PostgreSQL: ExpandColumnRefStar, and record_cmp.
 */
#include "planner/analyze/clauses.h"

List analyze_row_items(Scope *scope, PgQuery__Node *const *items, size_t count, bool allows_default)
{
    List values = {0};
    for (size_t i = 0; i < count; i++) {
        if (analyze_is_star(items[i])) {
            scope_expand_star(scope, items[i]->column_ref, &values, &(List){0});
        } else if (allows_default && NODE_IS(items[i], SET_TO_DEFAULT)) {
            list_append(scope->arena, &values, NULL);
        } else {
            list_append(scope->arena, &values, analyze_expression(scope, items[i]));
        }
    }
    return values;
}

static bool is_row(Scope *scope, const PgQuery__Node *node)
{
    return NODE_IS(node, ROW_EXPR) || scope_names_whole_row(scope, node);
}

static WholeRow analyze_row(Scope *scope, const PgQuery__Node *node)
{
    if (!NODE_IS(node, ROW_EXPR)) {
        return scope_resolve_whole_row(scope, node->column_ref);
    }
    const PgQuery__RowExpr *row = node->row_expr;
    return (WholeRow){.fields = analyze_row_items(scope, row->args, row->n_args, false)};
}

List analyze_tested_fields(Scope *scope, PgQuery__Node *node)
{
    return is_row(scope, node) ? analyze_row(scope, node).fields
                               : analyze_expressions(scope, &node, 1);
}

static const Expression *witness_of(const Scope *scope, const WholeRow *row, int location)
{
    if (!row->may_be_missing) {
        return analyze_boolean(scope, true);
    }
    if (row->witness == NULL) {
        scope_unsupported(scope, location,
                          "the whole row of anything but a table on an outer join's nullable side");
    }
    return row->witness;
}

const Expression *analyze_counted_value(Scope *scope, const PgQuery__Node *node)
{
    if (!scope_names_whole_row(scope, node)) {
        return analyze_expression(scope, node);
    }
    WholeRow row = analyze_row(scope, node);
    return witness_of(scope, &row, node_location(node));
}

bool analyze_compares_whole_rows(Scope *scope, const PgQuery__AExpr *operation)
{
    bool are_both_listed =
        NODE_IS(operation->lexpr, ROW_EXPR) && NODE_IS(operation->rexpr, ROW_EXPR);
    return !are_both_listed && is_row(scope, operation->lexpr) && is_row(scope, operation->rexpr);
}

static void check_alike(const Scope *scope, const List *left, const List *right)
{
    if (left->count != right->count) {
        scope_raise(scope, -1, SQLSTATE_DATATYPE_MISMATCH,
                    "cannot compare record types with different numbers of columns");
    }
    for (int i = 0; i < left->count; i++) {
        const Expression *first = left->items[i];
        const Expression *second = right->items[i];
        if (first->type.id != second->type.id) {
            scope_raise(scope, -1, SQLSTATE_DATATYPE_MISMATCH,
                        "cannot compare dissimilar column types %s and %s at record column %d",
                        type_name(first->type.id), type_name(second->type.id), i + 1);
        }
    }
}

/* For two fields that are distinct. Within a whole row, NULL is a value that sorts last. */
static const Expression *decide(const Scope *scope, Comparison comparison, const Expression *left,
                                const Expression *right, int location)
{
    if (comparison == COMPARE_EQUAL || comparison == COMPARE_NOT_EQUAL) {
        return analyze_boolean(scope, comparison == COMPARE_NOT_EQUAL);
    }
    return expression_binary(
        scope->arena, EXPRESSION_COALESCE, type_plain(TYPE_BOOL),
        builder_compare(scope->builder, comparison, left, right, location),
        analyze_test(scope, EXPRESSION_IS_NULL, comparison < COMPARE_EQUAL ? right : left));
}

/* One CASE: first for a row that an outer join lacks, then for each field that could differ. */
const Expression *analyze_whole_row_comparison(Scope *scope, const PgQuery__AExpr *operation,
                                               Comparison comparison)
{
    int location = operation->location;
    WholeRow left = analyze_row(scope, operation->lexpr);
    WholeRow right = analyze_row(scope, operation->rexpr);
    check_alike(scope, &left.fields, &right.fields);

    const Expression *lacks_left =
        analyze_test(scope, EXPRESSION_IS_NULL, witness_of(scope, &left, location));
    const Expression *lacks_right =
        analyze_test(scope, EXPRESSION_IS_NULL, witness_of(scope, &right, location));
    List arms = {0};
    list_append(scope->scratch, &arms,
                expression_binary(scope->arena, EXPRESSION_OR, type_plain(TYPE_BOOL), lacks_left,
                                  lacks_right));
    list_append(scope->scratch, &arms,
                operation->kind == PG_QUERY__A__EXPR__KIND__AEXPR_OP
                    ? analyze_null(scope, type_plain(TYPE_BOOL))
                    : expression_compare(scope->arena, COMPARE_NOT_EQUAL, lacks_left, lacks_right));
    for (int i = 0; i < left.fields.count; i++) {
        const Expression *first = analyze_repeatable(scope, left.fields.items[i]);
        const Expression *second = analyze_repeatable(scope, right.fields.items[i]);
        list_append(scope->scratch, &arms,
                    builder_is_distinct(scope->builder, first, second, location));
        list_append(scope->scratch, &arms, decide(scope, comparison, first, second, location));
    }
    list_append(scope->scratch, &arms, analyze_boolean(scope, comparison_holds(comparison, 0)));
    return expression_of_list(scope->arena, EXPRESSION_CASE, type_plain(TYPE_BOOL), &arms);
}
