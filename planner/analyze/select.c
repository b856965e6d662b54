/* select.c: a query's clauses, in PostgreSQL's order. In PostgreSQL: transformSelectStmt. */
#include "planner/analyze/clauses.h"

void analyze_check_column_count(Scope *scope, int count)
{
    if (count > QUERY_MAX_COLUMNS) {
        scope_raise(scope, -1, SQLSTATE_TOO_MANY_COLUMNS,
                    "target lists can have at most %d entries", QUERY_MAX_COLUMNS);
    }
}

bool analyze_is_star(const PgQuery__Node *node)
{
    return NODE_IS(node, COLUMN_REF) &&
           NODE_IS(node->column_ref->fields[node->column_ref->n_fields - 1], A_STAR);
}

void analyze_target_list(Scope *scope, PgQuery__Node *const *targets, size_t count, List *values,
                         List *names)
{
    Analyzer *analyzer = scope->analyzer;
    for (size_t i = 0; i < count; i++) {
        const PgQuery__ResTarget *target = targets[i]->res_target;
        if (analyze_is_star(target->val)) {
            scope_expand_star(scope, target->val->column_ref, values, names);
        } else {
            list_append(analyzer->arena, values, analyze_expression(scope, target->val));
            const char *alias = node_optional_string(target->name);
            list_append(analyzer->scratch, names,
                        alias != NULL ? alias : analyze_column_name(scope, target->val));
        }
        analyze_check_column_count(scope, values->count);
    }
}

NamedType *analyze_named_types(Analyzer *analyzer, const List *values, const List *names)
{
    NamedType *columns = ARENA_NEW_ARRAY(analyzer->arena, NamedType, values->count);
    for (int i = 0; i < values->count; i++) {
        const Expression *value = values->items[i];
        columns[i].type = value->type;
        if (i < names->count) {
            columns[i].name = arena_copy_string(analyzer->arena, names->items[i]);
        }
    }
    return columns;
}

Scope *analyze_empty_query(Analyzer *analyzer, Scope *outer)
{
    Scope *scope = scope_create(analyzer, outer);
    scope->query->output_slot = analyzer_add_source(analyzer, SOURCE_COMPUTED, NULL)->slot;
    return scope;
}

void analyze_add_output(Scope *scope, const Expression *value, const char *name)
{
    list_append(scope->analyzer->arena, &scope->query->outputs, value);
    list_append(scope->analyzer->scratch, &scope->output_names, name);
    scope->query->visible_output_count++;
}

void analyze_select_all(Scope *scope, Source *source)
{
    analyze_join_source(scope, source);
    const ScopeItem *item = scope_add_source(scope, source, true);
    list_for_each (const ScopeColumn, column, &item->columns) {
        analyze_add_output(scope, scope_read_column(scope, column, -1), column->name);
    }
}

void analyze_fence_query(Analyzer *analyzer, Query *query)
{
    if (query->offset == NULL) {
        query->offset =
            expression_constant(analyzer->arena, type_plain(TYPE_INT8), value_from_integer(0));
    }
}

void analyze_select_clauses(Scope *scope)
{
    const PgQuery__SelectStmt *select = scope->select;
    Query *query = scope->query;
    scope->clause = (Clause){.allows_aggregates = true, .allows_set_function = true};
    analyze_target_list(scope, select->target_list, select->n_target_list, &query->outputs,
                        &scope->output_names);
    query->visible_output_count = query->outputs.count;

    query->where =
        analyze_condition(scope, (Clause){.name = "WHERE"}, "WHERE", select->where_clause);
    query->having = analyze_condition(scope, (Clause){.allows_aggregates = true}, "HAVING",
                                      select->having_clause);
    if (query->having != NULL) {
        analyze_mark_grouped(scope);
    }
    analyze_order_by(scope);
    analyze_group_by(scope);
    analyze_distinct(scope);
}

Scope *analyze_open_query(Analyzer *analyzer, Scope *outer, const PgQuery__SelectStmt *select)
{
    Scope *scope = analyze_empty_query(analyzer, outer);
    scope->select = select;
    analyze_with(scope, select->with_clause, outer == NULL && analyzer->view == NULL);
    if (select->op != PG_QUERY__SET_OPERATION__SETOP_NONE) {
        analyze_union(scope, select);
    } else if (select->n_values_lists > 0) {
        analyze_values(scope, select);
    } else {
        analyze_from(scope, select->from_clause, select->n_from_clause);
        analyze_select_clauses(scope);
    }
    analyze_limit(scope);
    analyze_row_locks(scope);
    analyze_finish_grouping(scope);
    return scope;
}

void analyze_close_query(Scope *scope)
{
    List *outputs = &scope->query->outputs;
    for (int i = 0; i < outputs->count; i++) {
        outputs->items[i] = (void *)analyze_unknown_as_text(scope, outputs->items[i]);
    }
    Source *output = analyzer_source(scope->analyzer, scope->query->output_slot);
    output->columns = analyze_named_types(scope->analyzer, outputs, &scope->output_names);
    output->column_count = outputs->count;
}

Scope *analyze_query(Analyzer *analyzer, Scope *outer, const PgQuery__SelectStmt *select)
{
    Scope *scope = analyze_open_query(analyzer, outer, select);
    analyze_close_query(scope);
    return scope;
}
