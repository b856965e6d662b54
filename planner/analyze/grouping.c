/* grouping.c: GROUP BY, and what a grouped query may read. In PostgreSQL: parse_agg.c. */
#include "engine/expression/tree.h"
#include "planner/analyze/clauses.h"
#include "planner/analyze/view_expansion.h"

void analyze_mark_grouped(Scope *scope)
{
    Query *query = scope->query;
    if (!query->is_grouped) {
        query->is_grouped = true;
        query->aggregate_slot = analyzer_add_source(scope->analyzer, SOURCE_COMPUTED, NULL)->slot;
    }
}

static bool refuse_aggregate(const Expression *node, void *context)
{
    const Scope *scope = context;
    if (node->kind == EXPRESSION_COLUMN && node->column.slot == scope->query->aggregate_slot) {
        scope_raise(scope, node->location, SQLSTATE_GROUPING_ERROR,
                    "aggregate functions are not allowed in GROUP BY");
    }
    return false;
}

static const Expression *analyze_group_key(Scope *scope, const PgQuery__Node *node)
{
    /* Unlike in ORDER BY, a column of FROM wins over an output of the same name. */
    const char *name = node_bare_name(node);
    bool is_input = name != NULL && scope_own_column(scope, name, node_location(node)) != NULL;
    int number = is_input ? -1 : analyze_output_reference(scope, node, "GROUP BY");
    if (number < 0) {
        return analyze_unknown_as_text(scope, analyze_expression(scope, node));
    }
    List *outputs = &scope->query->outputs;
    const Expression *key = analyze_unknown_as_text(scope, outputs->items[number]);
    outputs->items[number] = (void *)key;
    expression_visit(key, refuse_aggregate, scope);
    return key;
}

static void add_group_keys(Scope *scope, PgQuery__Node *const *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (NODE_IS(nodes[i], ROW_EXPR) && nodes[i]->row_expr->n_args > 0) {
            add_group_keys(scope, nodes[i]->row_expr->args, nodes[i]->row_expr->n_args);
            continue;
        }
        const Expression *key = analyze_group_key(scope, nodes[i]);
        analyze_check_comparable(scope, key, "equality");

        /* Outputs are computed again from one row of the group, which would give another value. */
        if (expression_volatility(key) == VOLATILITY_VOLATILE) {
            scope_raise_with_hint(scope, analyze_start_of(key), SQLSTATE_FEATURE_NOT_SUPPORTED,
                                  "Compute it in a subquery in FROM.",
                                  "GROUP BY a volatile expression is not supported");
        }
        list_append(scope->arena, &scope->query->group_by, key);
        analyze_check_column_count(scope, scope->query->group_by.count);
    }
}

void analyze_group_by(Scope *scope)
{
    if (scope->select->n_group_clause == 0) {
        return;
    }
    analyze_mark_grouped(scope);
    Clause enclosing = scope->clause;
    scope->clause = (Clause){.name = "GROUP BY"};
    add_group_keys(scope, scope->select->group_clause, scope->select->n_group_clause);
    scope->clause = enclosing;
}

static bool is_group_column(const Query *query, int slot, int number)
{
    list_for_each (const Expression, key, &query->group_by) {
        if (key->kind == EXPRESSION_COLUMN && key->column.slot == slot &&
            key->column.number == number) {
            return true;
        }
    }
    return false;
}

static bool is_grouped_by_primary_key(const Scope *scope, const Source *source)
{
    const Query *query = scope->query;
    for (int i = 0; source->table != NULL && i < source->table->index_count; i++) {
        const Index *index = &source->table->indexes[i];
        if (!index->is_primary) {
            continue;
        }
        const KeyLayout *key = index->tree.key;
        for (int part = 0; part < key->column_count; part++) {
            if (!is_group_column(query, source->slot, key->columns[part].column)) {
                return false;
            }
        }
        view_expansion_depend(scope->analyzer, index->oid);
        return true;
    }
    return false;
}

/* NULL for the slots of other queries, and for aggregates. */
static const Source *own_source(const Scope *scope, int slot)
{
    list_for_each (const ScopeItem, item, &scope->all_items) {
        if (item->source != NULL && item->source->slot == slot) {
            return item->source;
        }
    }
    return NULL;
}

static void check_column(const Scope *scope, const Expression *column, bool is_in_subquery)
{
    int number = column->column.number;
    const Source *source = own_source(scope, column->column.slot);
    if (source == NULL || is_group_column(scope->query, source->slot, number) ||
        is_grouped_by_primary_key(scope, source)) {
        return;
    }
    const char *name = source_column_name(source, number);
    if (is_in_subquery) {
        scope_raise(scope, column->location, SQLSTATE_GROUPING_ERROR,
                    "subquery uses ungrouped column \"%s.%s\" from outer query", source->alias,
                    name);
    }
    scope_raise(scope, column->location, SQLSTATE_GROUPING_ERROR,
                "column \"%s.%s\" must appear in the GROUP BY clause or be used in an aggregate "
                "function",
                source->alias, name);
}

static void check_grouped(const Scope *scope, const Expression *value)
{
    backend_check_stack(scope->backend);
    backend_check_interrupts(scope->backend);
    list_for_each (const Expression, key, &scope->query->group_by) {
        if (expression_equal(key, value)) {
            return;
        }
    }
    if (value->kind == EXPRESSION_COLUMN) {
        check_column(scope, value, false);
    } else if (value->kind == EXPRESSION_SUBQUERY) {
        const Scope *inner = scope->analyzer->subquery_scopes.items[value->subquery.number];
        list_for_each (const Expression, column, &inner->outer_references) {
            check_column(scope, column, true);
        }
    }
    for (int i = 0; i < value->argument_count; i++) {
        check_grouped(scope, value->arguments[i]);
    }
}

void analyze_finish_grouping(Scope *scope)
{
    const Query *query = scope->query;
    if (!query->is_grouped) {
        return;
    }
    if (scope->set_function != NULL) {
        scope_unsupported(scope, scope->set_function->call->location,
                          "a set-returning function in the select list of a grouped query");
    }
    list_for_each (const Expression, output, &query->outputs) {
        check_grouped(scope, output);
    }
    if (query->having != NULL) {
        check_grouped(scope, query->having);
    }

    Source *results = analyzer_source(scope->analyzer, query->aggregate_slot);
    results->column_count = query->aggregates.count;
    NamedType *columns = ARENA_NEW_ARRAY(scope->arena, NamedType, results->column_count);
    for (int i = 0; i < results->column_count; i++) {
        const AggregateCall *aggregate = query->aggregates.items[i];
        columns[i] = (NamedType){aggregate->call->function->name, aggregate->call->type};
    }
    results->columns = columns;
}
