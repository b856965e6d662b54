/*
 * unions.c: VALUES and set operations, whose rows come from several places yet agree in type.
 * In PostgreSQL: transformValuesClause and transformSetOperationStmt.
 */
#include "planner/analyze/clauses.h"

const PgQuery__List *analyze_values_row(Scope *scope, const PgQuery__SelectStmt *select, size_t row)
{
    const PgQuery__List *items = select->values_lists[row]->list;
    if (items->n_items != select->values_lists[0]->list->n_items) {
        scope_raise(scope, node_location(items->items[0]), SQLSTATE_SYNTAX_ERROR,
                    "VALUES lists must all be the same length");
    }
    return items;
}

/* Converts one column of all the rows, which are arrays of expressions, to a common type. */
static Type unify_column(Scope *scope, const char *construct, const List *rows, int column)
{
    List values = {0};
    list_for_each (const Expression *, row, rows) {
        list_append(scope->scratch, &values, row[column]);
    }
    Type type = builder_common_type(scope->builder, construct, &values);
    list_for_each (const Expression *, row, rows) {
        row[column] = builder_cast(scope->builder, row[column], type, CAST_IMPLICIT);
    }
    return type;
}

void analyze_values(Scope *scope)
{
    const PgQuery__SelectStmt *select = scope->select;
    Source *source = analyzer_add_source(scope->analyzer, SOURCE_VALUES, "*VALUES*");
    source->column_count = (int)select->values_lists[0]->list->n_items;
    analyze_check_column_count(scope, source->column_count);

    scope->clause = (Clause){.name = "VALUES"};
    for (size_t i = 0; i < select->n_values_lists; i++) {
        const PgQuery__List *row = analyze_values_row(scope, select, i);
        List values = analyze_expressions(scope, row->items, row->n_items);
        list_append(scope->arena, &source->rows,
                    arena_copy(scope->arena, values.items, sizeof(void *) * values.count));
    }

    NamedType *columns = ARENA_NEW_ARRAY(scope->arena, NamedType, source->column_count);
    for (int i = 0; i < source->column_count; i++) {
        columns[i].name = arena_format(scope->arena, "column%d", i + 1);
        columns[i].type = unify_column(scope, "VALUES", &source->rows, i);
    }
    source->columns = columns;
    analyze_select_all(scope, source);
    analyze_order_by(scope);
}

/* An open query whose outputs are all visible, and can be converted without a change of rows. */
static Scope *analyze_branch(Scope *scope, const PgQuery__SelectStmt *select)
{
    if (select->n_locking_clause > 0) {
        scope_raise(scope, -1, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "FOR UPDATE and its kin are not allowed with UNION/INTERSECT/EXCEPT");
    }
    Scope *branch = analyze_open_query(scope->analyzer, scope, select);
    if (branch->query->order_by.count == 0 && branch->query->distinct.count == 0) {
        return branch;
    }
    analyze_close_query(branch);
    Scope *wrapper = analyze_empty_query(scope->analyzer, scope);
    analyze_select_all(wrapper, analyze_as_source(branch, "*SELECT*"));
    return wrapper;
}

static bool is_union(const PgQuery__SelectStmt *select)
{
    return select->op == PG_QUERY__SET_OPERATION__SETOP_UNION;
}

/* Whether the branches of `inner` can stand in its place among those of `outer`. */
static bool can_flatten(const PgQuery__SelectStmt *outer, const PgQuery__SelectStmt *inner)
{
    return is_union(outer) && is_union(inner) && (inner->all || !outer->all) &&
           inner->with_clause == NULL && inner->n_sort_clause == 0 &&
           inner->n_locking_clause == 0 && inner->limit_count == NULL &&
           inner->limit_offset == NULL;
}

static void collect_branches(Scope *scope, const PgQuery__SelectStmt *operation, List *branches)
{
    backend_check_stack(scope->backend);
    const PgQuery__SelectStmt *sides[] = {operation->larg, operation->rarg};
    for (int i = 0; i < ARRAY_LENGTH(sides); i++) {
        if (can_flatten(scope->select, sides[i])) {
            collect_branches(scope, sides[i], branches);
        } else {
            list_append(scope->scratch, branches, analyze_branch(scope, sides[i]));
        }
    }
}

static Source *unite_branches(Scope *scope, const List *branches)
{
    const Scope *first = branches->items[0];
    int column_count = first->query->outputs.count;
    List rows = {0};
    list_for_each (const Scope, branch, branches) {
        const List *outputs = &branch->query->outputs;
        if (outputs->count != column_count) {
            scope_raise(scope, outputs->count > 0 ? analyze_start_of(outputs->items[0]) : -1,
                        SQLSTATE_SYNTAX_ERROR,
                        "each UNION query must have the same number of columns");
        }
        list_append(scope->scratch, &rows, outputs->items);
    }

    NamedType *columns =
        analyze_named_types(scope->analyzer, &first->query->outputs, &first->output_names);
    for (int i = 0; i < column_count; i++) {
        columns[i].type = unify_column(scope, "UNION", &rows, i);
    }

    Source *source = analyzer_add_source(scope->analyzer, SOURCE_UNION_ALL, NULL);
    source->columns = columns;
    source->column_count = column_count;
    list_for_each (Scope, branch, branches) {
        analyze_close_query(branch);
        list_append(scope->arena, &source->branches, branch->query);
    }
    return source;
}

/* INTERSECT and EXCEPT group the rows of both sides, and ask which sides a group came from. */
static void compare_sides(Scope *scope, const List *branches)
{
    Query *query = scope->query;
    if (scope->select->all) {
        scope_unsupported(scope, -1, "INTERSECT ALL or EXCEPT ALL");
    }
    analyze_add_output(branches->items[0], analyze_boolean(scope, true), "?is_left?");
    analyze_add_output(branches->items[1], analyze_boolean(scope, false), "?is_left?");
    analyze_select_all(scope, unite_branches(scope, branches));

    const Expression *is_left = query->outputs.items[--query->outputs.count];
    query->visible_output_count--;
    scope->output_names.count--;
    list_for_each (const Expression, output, &query->outputs) {
        analyze_check_comparable(scope, output, "equality");
        list_append(scope->arena, &query->group_by, output);
    }
    query->having = analyze_add_aggregate(scope, "bool_and", is_left);
    if (scope->select->op == PG_QUERY__SET_OPERATION__SETOP_INTERSECT) {
        query->having = expression_compare(scope->arena, COMPARE_NOT_EQUAL, query->having,
                                           analyze_add_aggregate(scope, "bool_or", is_left));
    }
}

void analyze_union(Scope *scope)
{
    List branches = {0};
    collect_branches(scope, scope->select, &branches);
    if (is_union(scope->select)) {
        analyze_select_all(scope, unite_branches(scope, &branches));
        if (!scope->select->all) {
            analyze_distinct_on_all(scope);
        }
    } else {
        compare_sides(scope, &branches);
    }

    scope->clause = (Clause){.name = "ORDER BY of a UNION"};
    analyze_order_by(scope);
    const Query *query = scope->query;
    if (query->outputs.count > query->visible_output_count) {
        scope_raise_with_hint(
            scope, analyze_start_of(query->outputs.items[query->visible_output_count]),
            SQLSTATE_FEATURE_NOT_SUPPORTED,
            "Add the expression/function to every SELECT, or move the UNION into a FROM clause.",
            "invalid UNION/INTERSECT/EXCEPT ORDER BY clause");
    }
}
