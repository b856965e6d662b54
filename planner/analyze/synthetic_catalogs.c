/* synthetic_catalogs.c: analyzes the SQL that defines a catalog's rows or a computed column. */
#include "planner/analyze/synthetic_catalogs.h"

#include "planner/analyze/clauses.h"
#include "planner/analyze/view_expansion.h"

static const PgQuery__SelectStmt *parse_definition(Analyzer *analyzer, const char *sql)
{
    List statements = parse_sql(analyzer->backend, analyzer->scratch, sql);
    const ParsedStatement *only = statements.items[0];
    parse_refuse_unsupported(analyzer->backend, only->tree);
    return only->tree->select_stmt;
}

const SyntheticCatalog *synthetic_catalog_of_query(const PgQuery__RangeVar *name)
{
    const SyntheticCatalog *catalog = synthetic_catalog_find(name->relname);
    if (catalog == NULL || !node_schema_is_built_in(name->schemaname)) {
        return NULL;
    }
    return catalog->is_stored && (catalog->rows == NULL || !name->inh) ? NULL : catalog;
}

Source *synthetic_catalog_rows(Analyzer *analyzer, const SyntheticCatalog *catalog,
                               const char *alias)
{
    if (catalog->rows == NULL) {
        error_unsupported(analyzer->backend, "the catalog %s", catalog->name);
    }
    const PgQuery__SelectStmt *select = parse_definition(analyzer, catalog->rows);
    ViewExpansion *enclosing = view_expansion_switch(analyzer, NULL);
    Scope *inner = analyze_query(analyzer, NULL, select);
    view_expansion_switch(analyzer, enclosing);
    return analyze_as_source(inner, alias);
}

static const ComputedColumn *find_column(const ScopeItem *item, const char *name)
{
    const ComputedColumn *column = item->catalog == NULL ? NULL : item->catalog->columns;
    for (; column != NULL && column->name != NULL; column++) {
        if (strcmp(column->name, name) == 0) {
            return column;
        }
    }
    return NULL;
}

bool synthetic_column_exists(const ScopeItem *item, const char *name)
{
    return find_column(item, name) != NULL;
}

const Expression *synthetic_column_read(Scope *scope, Scope *owner, const ScopeItem *item,
                                        const char *name)
{
    /* Where an outer join finds no row, even a constant column must be NULL. */
    const char *sql =
        arena_format(scope->scratch, "SELECT CASE WHEN this.%s IS NOT NULL THEN %s END",
                     item->source->columns[0].name, find_column(item, name)->expression);
    const PgQuery__Node *tree =
        parse_definition(scope->analyzer, sql)->target_list[0]->res_target->val;

    /* The user's own names must not capture the definition's, so all are hidden meanwhile. */
    ScopeItem row = {.name = "this", .source = item->source, .columns = item->columns};
    row.catalog = item->catalog;
    List hidden = {0};
    for (Scope *level = scope; level != owner->outer; level = level->outer) {
        list_append(scope->scratch, &hidden,
                    arena_copy(scope->scratch, &level->items, sizeof(List)));
        level->items = (List){0};
    }
    list_append(scope->scratch, &owner->items, &row);

    ViewExpansion *enclosing = view_expansion_switch(scope->analyzer, NULL);
    const Expression *value = analyze_expression(scope, tree);
    view_expansion_switch(scope->analyzer, enclosing);

    Scope *level = scope;
    list_for_each (const List, items, &hidden) {
        level->items = *items;
        level = level->outer;
    }
    return value;
}
