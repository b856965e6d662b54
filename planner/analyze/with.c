/*
 * with.c: WITH queries. In PostgreSQL: parse_cte.c, and inline_cte in the planner.
 *
 * Each query is analyzed where it is defined, and every reference starts as a FROM item that reads
 * its kept rows. Only at the end of the statement is it known how often each is read. One that is
 * read once and has no effects then becomes a subquery in that item's place, so that the reader's
 * conditions prune it. Kept rows last for a whole execution, so a query that reads an outer row is
 * never kept.
 */
#include "planner/analyze/clauses.h"

typedef struct WithQuery {
    const PgQuery__CommonTableExpr *syntax;
    Scope *owner; /* The level whose WITH clause it is in. */
    int position; /* Its number in that clause. It sees only the queries before it. */
    Scope *body;
    int first_slot; /* The body's slots lie from here to before end_slot. */
    int end_slot;
    bool has_effects; /* It writes, locks rows or calls a volatile function. */
    List readers;     /* Source */
} WithQuery;

static Scope *analyze_writing_body(Scope *outer, const PgQuery__Node *tree)
{
    Analyzer *analyzer = outer->analyzer;
    Statement *write = ARENA_NEW(outer->arena, Statement);
    analyze_write(analyzer, outer, write, tree);
    analyzer->effect_count++;
    analyzer->statement->has_writing_with = true;

    Scope *body = analyze_empty_query(analyzer, NULL);
    body->query->write = write;
    body->query->visible_output_count = write->result_column_count;
    body->output->columns = write->result_columns;
    body->output->column_count = write->result_column_count;
    return body;
}

static void rename_outputs(const WithQuery *query)
{
    const PgQuery__CommonTableExpr *syntax = query->syntax;
    int available = query->body->query->visible_output_count;
    if (syntax->n_aliascolnames > (size_t)available) {
        scope_raise(query->body, syntax->location, SQLSTATE_INVALID_COLUMN_REFERENCE,
                    "WITH query \"%s\" has %d columns available but %zu columns specified",
                    syntax->ctename, available, syntax->n_aliascolnames);
    }
    analyze_rename_columns(query->body->analyzer, query->body->output, syntax->aliascolnames,
                           syntax->n_aliascolnames);
}

/* `owner` holds only the queries that were defined before this one. */
static WithQuery *analyze_body(Scope *owner, const PgQuery__CommonTableExpr *syntax)
{
    Analyzer *analyzer = owner->analyzer;
    WithQuery *query = ARENA_NEW(owner->scratch, WithQuery);
    query->syntax = syntax;
    query->owner = owner;
    query->position = owner->with_queries.count;
    query->first_slot = analyzer->statement->sources.count;

    int earlier_effects = analyzer->effect_count;
    query->body = NODE_IS(syntax->ctequery, SELECT_STMT)
                      ? analyze_query(analyzer, owner, syntax->ctequery->select_stmt)
                      : analyze_writing_body(owner, syntax->ctequery);
    query->has_effects = analyzer->effect_count > earlier_effects;
    query->end_slot = analyzer->statement->sources.count;
    rename_outputs(query);
    list_append(owner->scratch, &analyzer->with_queries, query);
    return query;
}

static WithQuery *find_own(const Scope *scope, const char *name)
{
    backend_check_interrupts(scope->backend);
    list_for_each (WithQuery, query, &scope->with_queries) {
        if (strcmp(query->syntax->ctename, name) == 0) {
            return query;
        }
    }
    return NULL;
}

void analyze_with(Scope *scope, const PgQuery__WithClause *clause)
{
    bool is_top_level = scope->outer == NULL && scope->analyzer->expansion == NULL;
    for (size_t i = 0; clause != NULL && i < clause->n_ctes; i++) {
        const PgQuery__CommonTableExpr *syntax = clause->ctes[i]->common_table_expr;
        if (find_own(scope, syntax->ctename) != NULL) {
            scope_raise(scope, syntax->location, SQLSTATE_DUPLICATE_ALIAS,
                        "WITH query name \"%s\" specified more than once", syntax->ctename);
        }
        if (!NODE_IS(syntax->ctequery, SELECT_STMT) && !is_top_level) {
            scope_raise(
                scope, syntax->location, SQLSTATE_FEATURE_NOT_SUPPORTED,
                "WITH clause containing a data-modifying statement must be at the top level");
        }
        list_append(scope->scratch, &scope->with_queries, analyze_body(scope, syntax));
    }
}

static WithQuery *find_visible(const Scope *scope, const PgQuery__RangeVar *name)
{
    WithQuery *query = NULL;
    bool is_bare = node_optional_string(name->schemaname) == NULL;
    for (; is_bare && query == NULL && scope != NULL; scope = scope->outer) {
        query = find_own(scope, name->relname);
    }
    return query;
}

static bool is_correlated(const WithQuery *query)
{
    return query->body->outer_references.count > 0;
}

static bool is_copied_for_each_reader(const WithQuery *query)
{
    return is_correlated(query) ||
           (query->syntax->ctematerialized == PG_QUERY__CTEMATERIALIZE__CTEMaterializeNever &&
            !query->has_effects);
}

static WithQuery *analyze_copy(const WithQuery *query)
{
    Scope *outer = scope_create(query->owner->analyzer, query->owner->outer);
    outer->with_queries = query->owner->with_queries;
    outer->with_queries.count = query->position;
    return analyze_body(outer, query->syntax);
}

/* Whatever reads the query depends on the same outer rows, up to the level that defines it. */
static void pass_on_correlation(Scope *reader, const WithQuery *query, int location)
{
    if (query->has_effects && (query->readers.count > 0 || reader != query->owner)) {
        scope_unsupported(reader, location,
                          "reading a correlated WITH query that locks rows or is volatile twice, "
                          "or from a subquery,");
    }
    for (Scope *level = reader; find_own(level, query->syntax->ctename) != query;
         level = level->outer) {
        list_append_all(reader->scratch, &level->outer_references, &query->body->outer_references);
    }
}

Source *analyze_with_reference(Scope *scope, const PgQuery__RangeVar *name)
{
    WithQuery *query = find_visible(scope, name);
    if (query == NULL) {
        return NULL;
    }
    const Statement *write = query->body->query->write;
    if (write != NULL && !write->returns_rows) {
        scope_raise(scope, name->location, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "WITH query \"%s\" does not have a RETURNING clause", name->relname);
    }
    if (is_correlated(query)) {
        pass_on_correlation(scope, query, name->location);
    }
    if (query->readers.count > 0 && is_copied_for_each_reader(query)) {
        query = analyze_copy(query);
    }

    Source *reader =
        analyzer_add_source(scope->analyzer, SOURCE_WITH_QUERY, analyze_alias_of(name));
    reader->columns = query->body->output->columns;
    reader->column_count = query->body->output->column_count;
    list_append(scope->scratch, &query->readers, reader);
    return reader;
}

/* A subquery's output slot is that of its FROM item. */
static void move_output(Analyzer *analyzer, Query *query, const Source *reader)
{
    query->output_slot = reader->slot;
    list_for_each (SortKey, key, &query->order_by) {
        key->expression = analyzer_column(analyzer, reader, key->expression->column.number);
    }
    for (int i = 0; i < query->distinct.count; i++) {
        const Expression *key = query->distinct.items[i];
        query->distinct.items[i] = analyzer_column(analyzer, reader, key->column.number);
    }
}

static bool must_run_whole(const WithQuery *query)
{
    return query->has_effects ||
           query->syntax->ctematerialized == PG_QUERY__CTEMATERIALIZE__CTEMaterializeAlways;
}

static void put_in_place(Analyzer *analyzer, const WithQuery *query)
{
    Query *body = query->body->query;
    Source *reader = query->readers.items[0];
    reader->kind = SOURCE_SUBQUERY;
    reader->query = body;
    move_output(analyzer, body, reader);
    if (must_run_whole(query)) {
        analyze_fence_query(analyzer, body);
    }
}

static void keep_rows(Analyzer *analyzer, const WithQuery *query)
{
    query->body->query->with_name = arena_copy_string(analyzer->arena, query->syntax->ctename);
    int number = analyzer_number_subquery(query->body);
    list_for_each (Source, reader, &query->readers) {
        reader->subquery = number;
    }
}

/* As in PostgreSQL, the tables of a query that nobody reads are locked, but need no rights. */
static void waive_privileges(Analyzer *analyzer, const WithQuery *query)
{
    for (int slot = query->first_slot; slot < query->end_slot; slot++) {
        analyzer_source(analyzer, slot)->required.privileges = 0;
    }
}

void analyze_settle_with_queries(Analyzer *analyzer)
{
    list_for_each (const WithQuery, query, &analyzer->with_queries) {
        if (query->readers.count == 0 && query->body->query->write == NULL) {
            waive_privileges(analyzer, query);
        } else if (is_correlated(query) || (query->readers.count == 1 && !must_run_whole(query))) {
            put_in_place(analyzer, query);
        } else {
            keep_rows(analyzer, query);
        }
    }
}
