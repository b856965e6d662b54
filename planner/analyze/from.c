/* from.c: tables, subqueries, functions and joins in FROM. In PostgreSQL: parse_clause.c. */
#include "engine/catalog/relation.h"
#include "engine/expression/tree.h"
#include "planner/analyze/clauses.h"
#include "planner/analyze/synthetic_catalogs.h"
#include "planner/analyze/view_expansion.h"

enum {
    MAX_JOIN_COLUMNS = 32767,
};

const FromItem *analyze_leaf(Scope *scope, const Source *source)
{
    if (++scope->from_item_count > QUERY_MAX_FROM_ITEMS) {
        scope_raise(scope, -1, SQLSTATE_STATEMENT_TOO_COMPLEX,
                    "a query can join at most %d FROM items", QUERY_MAX_FROM_ITEMS);
    }
    return arena_copy(scope->arena, &(FromItem){.source = source}, sizeof(FromItem));
}

FromItem *analyze_pair(Scope *scope, JoinKind kind, const FromItem *left, const FromItem *right)
{
    FromItem join = {.join = kind, .left = left, .right = right};
    return arena_copy(scope->arena, &join, sizeof(join));
}

static void append_to_from(Scope *scope, const FromItem *item)
{
    Query *query = scope->query;
    query->from = query->from == NULL ? item : analyze_pair(scope, JOIN_INNER, query->from, item);
}

void analyze_join_source(Scope *scope, const Source *source)
{
    append_to_from(scope, analyze_leaf(scope, source));
}

static void check_alias_length(Scope *scope, const PgQuery__Alias *alias, int available)
{
    if (alias->n_colnames > (size_t)available) {
        scope_raise(scope, -1, SQLSTATE_INVALID_COLUMN_REFERENCE,
                    "table \"%s\" has %d columns available but %zu columns specified",
                    alias->aliasname, available, alias->n_colnames);
    }
}

int analyze_rename_columns(Analyzer *analyzer, Source *source, PgQuery__Node *const *names,
                           size_t count)
{
    Arena *arena = analyzer->arena;
    NamedType *columns =
        arena_copy(arena, source->columns, sizeof(NamedType) * source->column_count);
    size_t renamed = 0;
    for (int i = 0; i < source->column_count && renamed < count; i++) {
        if (columns[i].name != NULL) {
            columns[i].name = arena_copy_string(arena, node_string(names[renamed++]));
        }
    }
    source->columns = columns;
    return (int)renamed;
}

/* Renames the columns as `alias` says, which may be NULL, and brings the source into reach. */
static ScopeItem *add_aliased(Scope *scope, Source *source, const PgQuery__Alias *alias)
{
    if (alias != NULL && alias->n_colnames > 0) {
        int renamed =
            analyze_rename_columns(scope->analyzer, source, alias->colnames, alias->n_colnames);
        check_alias_length(scope, alias, renamed);
    }
    return scope_add_source(scope, source, alias != NULL);
}

const char *analyze_alias_of(const PgQuery__RangeVar *name)
{
    return name->alias != NULL ? name->alias->aliasname : name->relname;
}

static Source *make_table_source(Analyzer *analyzer, const PgQuery__RangeVar *name,
                                 const Relation *table, LockMode mode)
{
    Source *source = analyzer_add_source(analyzer, SOURCE_TABLE, analyze_alias_of(name));
    source->table = table;
    source->is_only = !name->inh;
    source->lock_mode = mode;

    if (table->kind != RELATION_SEQUENCE) {
        const TableShape *shape = table->shape;
        NamedType *columns = ARENA_NEW_ARRAY(analyzer->arena, NamedType, shape->column_count);
        for (int i = 0; i < shape->column_count; i++) {
            columns[i].name = shape->columns[i].is_dropped ? NULL : shape->columns[i].name;
            columns[i].type = shape->columns[i].type;
        }
        source->columns = columns;
        source->column_count = shape->column_count;
    }
    view_expansion_adopt(analyzer, name, source);
    return source;
}

ScopeItem *analyze_table(Scope *scope, const PgQuery__RangeVar *name, LockMode mode)
{
    const Relation *table = view_expansion_open(scope->analyzer, name, mode);
    return add_aliased(scope, make_table_source(scope->analyzer, name, table, mode), name->alias);
}

/* A subquery with the view's query, and its names for the columns. */
static Source *expand_view(Analyzer *analyzer, Source *view)
{
    Scope *inner = analyze_query(analyzer, NULL, view_expansion_begin(analyzer, view->table));
    view_expansion_end(analyzer);
    if (view->table->view->is_security_barrier) {
        analyze_fence_query(analyzer, inner->query);
    }

    Source *source = analyze_as_source(inner, view->alias);
    NamedType *columns =
        arena_copy(analyzer->arena, source->columns, sizeof(NamedType) * source->column_count);
    for (int i = 0; i < view->column_count; i++) {
        if (columns[i].type.id != view->columns[i].type.id) {
            scope_raise(inner, -1, SQLSTATE_DATATYPE_MISMATCH,
                        "a column of view \"%s\" no longer has its type", view->table->name);
        }
        columns[i].name = view->columns[i].name;
    }
    source->columns = columns;
    source->view = view;
    return source;
}

static NamedType function_column(Scope *scope, const Source *source, int number)
{
    const Expression *call = source->call;
    const TableFunctionMethods *methods = call->function->table;
    if (methods->columns != NULL) {
        return methods->columns[number];
    }
    if (!methods->zips_arrays) {
        return (NamedType){source->alias, call->type};
    }
    TypeId array = call->arguments[number]->type.id;
    if (type_element_of(array) == TYPE_INVALID) {
        scope_raise(scope, call->location, SQLSTATE_UNDEFINED_FUNCTION,
                    "function %s(%s) does not exist", call->function->name,
                    type_describe(scope->backend, array));
    }
    return (NamedType){call->function->name, type_plain(type_element_of(array))};
}

static Source *make_function_source(Scope *scope, const Expression *call, const char *alias)
{
    Source *source = analyzer_add_source(scope->analyzer, SOURCE_FUNCTION, alias);
    source->call = call;
    source->column_count = function_column_count(call);

    /* One more is there for WITH ORDINALITY to count in. */
    NamedType *columns = ARENA_NEW_ARRAY(scope->arena, NamedType, source->column_count + 1);
    for (int i = 0; i < source->column_count; i++) {
        columns[i] = function_column(scope, source, i);
    }
    columns[source->column_count] = (NamedType){"ordinality", type_plain(TYPE_INT8)};
    source->columns = columns;
    return source;
}

bool analyze_is_view(const Scope *scope, const PgQuery__RangeVar *name)
{
    if (!node_schema_is_built_in(name->schemaname)) {
        return false;
    }
    const SyntheticCatalog *catalog = synthetic_catalog_find(name->relname);
    if (catalog != NULL) {
        return !catalog->is_stored;
    }
    const List *overloads = function_overloads(scope->backend->engine, name->relname);
    const Function *function = overloads == NULL ? NULL : overloads->items[0];
    return function != NULL && function->table != NULL && function->table->is_view;
}

/* The one row of a sequence comes from a function. */
static Source *read_sequence(Scope *scope, const PgQuery__RangeVar *name, const Relation *sequence)
{
    oid_list_append(scope->arena, scope->builder->named_relations, sequence->oid);
    Value oid = value_from_integer(sequence->oid);
    List arguments = {0};
    list_append(scope->arena, &arguments,
                expression_constant(scope->arena, type_plain(TYPE_REGCLASS), oid));
    const Expression *call =
        builder_call(scope->builder, "sequence_state", &arguments, name->location);
    return make_function_source(scope, call, analyze_alias_of(name));
}

static Source *read_relation(Scope *scope, const PgQuery__RangeVar *name)
{
    if (analyze_is_view(scope, name)) {
        const Expression *call =
            builder_call(scope->builder, name->relname, &(List){0}, name->location);
        return make_function_source(scope, call, analyze_alias_of(name));
    }
    bool locks_rows = analyze_locks_rows_of(scope, analyze_alias_of(name));
    LockMode mode = locks_rows ? LOCK_ROW_SHARE : LOCK_ACCESS_SHARE;
    const Relation *table = view_expansion_open(scope->analyzer, name, mode);
    if (table->kind == RELATION_SEQUENCE) {
        if (locks_rows) {
            scope_raise(scope, -1, SQLSTATE_WRONG_OBJECT_TYPE,
                        "cannot lock rows in sequence \"%s\"", table->name);
        }
        return read_sequence(scope, name, table);
    }
    Source *source = make_table_source(scope->analyzer, name, table, mode);
    source->required.privileges = PRIVILEGE_SELECT;
    return table->kind == RELATION_VIEW ? expand_view(scope->analyzer, source) : source;
}

static const Source *analyze_named(Scope *scope, const PgQuery__RangeVar *name)
{
    Source *source = analyze_with_reference(scope, name);
    if (source != NULL) {
        return add_aliased(scope, source, name->alias)->source;
    }
    Source *synthetic = synthetic_catalog_rows(scope->analyzer, name);
    source = synthetic != NULL ? synthetic : read_relation(scope, name);
    ScopeItem *item = add_aliased(scope, source, name->alias);

    /* The definitions of computed columns use the other columns' names, which an alias may hide. */
    bool is_catalog =
        synthetic != NULL || (source->table != NULL && source->table->is_system_table);
    if (is_catalog && (name->alias == NULL || name->alias->n_colnames == 0)) {
        item->catalog = synthetic_catalog_find(name->relname);
    }
    return source;
}

Source *analyze_as_source(Scope *inner, const char *alias)
{
    Source *source = inner->output;
    source->kind = SOURCE_SUBQUERY;
    source->alias = arena_copy_string(inner->arena, alias);
    source->query = inner->query;
    return source;
}

static const Source *analyze_subselect(Scope *scope, const PgQuery__RangeSubselect *subselect)
{
    List neighbours = scope->items;
    if (!subselect->lateral) {
        scope->items = (List){0};
    }
    Scope *inner = analyze_query(scope->analyzer, scope, subselect->subquery->select_stmt);
    scope->items = neighbours;

    Source *source = analyze_as_source(inner, subselect->alias->aliasname);
    return add_aliased(scope, source, subselect->alias)->source;
}

static const Source *analyze_function(Scope *scope, const PgQuery__RangeFunction *function)
{
    /* Without ROWS FROM there is one pair, of a call and its column definitions. */
    const PgQuery__Node *node = function->functions[0]->list->items[0];
    scope->clause = (Clause){.name = "functions in FROM"};
    const Expression *call = NODE_IS(node, FUNC_CALL) ? analyze_any_call(scope, node->func_call)
                                                      : analyze_expression(scope, node);
    const char *alias =
        function->alias != NULL ? function->alias->aliasname : analyze_column_name(scope, node);

    Source *source = NULL;
    if (call->kind == EXPRESSION_FUNCTION && call->function->table != NULL) {
        source = make_function_source(scope, call, alias);
        source->column_count += function->ordinality;
    } else {
        Scope *one_row = analyze_empty_query(scope->analyzer, scope);
        analyze_add_output(one_row, call, alias);
        if (function->ordinality) {
            const Expression *one =
                expression_constant(scope->arena, type_plain(TYPE_INT8), value_from_integer(1));
            analyze_add_output(one_row, one, "ordinality");
        }
        analyze_close_query(one_row);
        source = analyze_as_source(one_row, alias);
    }
    return add_aliased(scope, source, function->alias)->source;
}

const Expression *analyze_set_function_output(Scope *scope, const Expression *call)
{
    if (scope->set_function == NULL) {
        Source *source = make_function_source(scope, call, call->function->name);
        analyze_join_source(scope, source);
        scope->set_function = source;
    } else if (!expression_equal(scope->set_function->call, call)) {
        scope_unsupported(scope, call->location,
                          "a second set-returning function in a select list");
    }
    return analyzer_column(scope->analyzer, scope->set_function, 0);
}

/* One side of a join: the last item that it brought into reach has all of its columns. */
typedef struct JoinSide {
    const char *name;
    const FromItem *from;
    ScopeItem *item;
    List merged; /* ScopeColumn: those that USING names, in its order. */
} JoinSide;

static const FromItem *analyze_from_item(Scope *scope, const PgQuery__Node *node);

static JoinSide analyze_side(Scope *scope, const char *name, const PgQuery__Node *node)
{
    JoinSide side = {.name = name, .from = analyze_from_item(scope, node)};
    side.item = scope->items.items[scope->items.count - 1];
    return side;
}

static int count_named(const List *columns, const char *name, const ScopeColumn **last)
{
    int count = 0;
    list_for_each (const ScopeColumn, column, columns) {
        if (strcmp(column->name, name) == 0) {
            *last = column;
            count++;
        }
    }
    return count;
}

static List using_names(Scope *scope, const PgQuery__JoinExpr *join, const JoinSide *left,
                        const JoinSide *right)
{
    if (!join->is_natural) {
        return node_strings(scope->scratch, join->using_clause, join->n_using_clause);
    }
    List names = {0};
    list_for_each (const ScopeColumn, column, &left->item->columns) {
        const ScopeColumn *namesake = NULL;
        if (count_named(&right->item->columns, column->name, &namesake) > 0) {
            list_append(scope->scratch, &names, column->name);
        }
    }
    return names;
}

static const Expression *read_using_column(Scope *scope, JoinSide *side, const char *name)
{
    const ScopeColumn *column = NULL;
    int count = count_named(&side->item->columns, name, &column);
    if (count == 0) {
        scope_raise(scope, -1, SQLSTATE_UNDEFINED_COLUMN,
                    "column \"%s\" specified in USING clause does not exist in %s table", name,
                    side->name);
    }
    if (count > 1) {
        scope_raise(scope, -1, SQLSTATE_AMBIGUOUS_COLUMN,
                    "common column name \"%s\" appears more than once in %s table", name,
                    side->name);
    }
    if (count_named(&side->merged, name, &column) > 0) {
        scope_raise(scope, -1, SQLSTATE_DUPLICATE_COLUMN,
                    "column name \"%s\" appears more than once in USING clause", name);
    }
    list_append(scope->scratch, &side->merged, column);
    return scope_read_column(scope, column, -1);
}

/* Returns the condition of USING or NATURAL, if any, and gives `item` the merged columns. */
static const Expression *merge_columns(Scope *scope, const PgQuery__JoinExpr *join, JoinSide *left,
                                       JoinSide *right, ScopeItem *item)
{
    const JoinSide *preserved = join->jointype == PG_QUERY__JOIN_TYPE__JOIN_RIGHT ? right : left;
    List names = using_names(scope, join, left, right);
    List equalities = {0};
    for (int i = 0; i < names.count; i++) {
        List pair = {0};
        list_append(scope->scratch, &pair, read_using_column(scope, left, names.items[i]));
        list_append(scope->scratch, &pair, read_using_column(scope, right, names.items[i]));
        list_append(
            scope->scratch, &equalities,
            builder_compare(scope->builder, COMPARE_EQUAL, pair.items[0], pair.items[1], -1));

        ScopeColumn *merged =
            arena_copy(scope->scratch, preserved->merged.items[i], sizeof(ScopeColumn));
        merged->type = builder_common_type(scope->builder, "JOIN/USING", &pair);
        list_append(scope->scratch, &item->columns, merged);
    }
    return equalities.count == 0 ? NULL : analyze_junction(scope, EXPRESSION_AND, &equalities);
}

static void add_unmerged_columns(Scope *scope, const JoinSide *side, ScopeItem *item)
{
    list_for_each (const ScopeColumn, column, &side->item->columns) {
        const ScopeColumn *merged = NULL;
        if (count_named(&side->merged, column->name, &merged) == 0) {
            list_append(scope->scratch, &item->columns, column);
        }
    }
    if (item->columns.count > MAX_JOIN_COLUMNS) {
        scope_raise(scope, -1, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "joins can have at most %d columns",
                    MAX_JOIN_COLUMNS);
    }
    side->item->is_joined = true;
}

/* ON sees the items of its own join alone: those from `first` on. */
static const Expression *analyze_on(Scope *scope, int first, const PgQuery__Node *node)
{
    List all = scope->items;
    scope->items = (List){.items = all.items + first, .count = all.count - first};
    const Expression *condition =
        analyze_condition(scope, (Clause){.name = "JOIN conditions"}, "JOIN/ON", node);
    scope->items = all;
    return condition;
}

static void set_off_limits(Scope *scope, int first, bool is_off_limits)
{
    for (int i = first; i < scope->items.count; i++) {
        ScopeItem *item = scope->items.items[i];
        item->is_off_limits = is_off_limits;
    }
}

/* An alias hides the names inside the join, which are the items from `first` on. */
static void apply_join_alias(Scope *scope, int first, const PgQuery__Alias *alias, ScopeItem *item)
{
    scope->items.count = first;
    item->name = alias->aliasname;
    item->has_alias = true;
    check_alias_length(scope, alias, item->columns.count);
    for (size_t i = 0; i < alias->n_colnames; i++) {
        ScopeColumn *renamed =
            arena_copy(scope->scratch, item->columns.items[i], sizeof(ScopeColumn));
        renamed->name = node_string(alias->colnames[i]);
        item->columns.items[i] = renamed;
    }
}

static const FromItem *analyze_join(Scope *scope, const PgQuery__JoinExpr *join)
{
    /* A RIGHT JOIN is a mirrored LEFT JOIN, so its right side runs first. */
    bool is_mirrored = join->jointype == PG_QUERY__JOIN_TYPE__JOIN_RIGHT;
    int first = scope->items.count;
    int first_rival = scope->first_rival;
    scope->first_rival = join->alias != NULL ? first : first_rival;
    JoinSide left = analyze_side(scope, "left", join->larg);
    set_off_limits(scope, first, is_mirrored);
    int first_right = scope->items.count;
    JoinSide right = analyze_side(scope, "right", join->rarg);
    set_off_limits(scope, first, false);
    scope->first_rival = first_rival;

    JoinKind kind = join->jointype == PG_QUERY__JOIN_TYPE__JOIN_INNER ? JOIN_INNER : JOIN_LEFT;
    FromItem *result = is_mirrored ? analyze_pair(scope, kind, right.from, left.from)
                                   : analyze_pair(scope, kind, left.from, right.from);
    ScopeItem *item = ARENA_NEW(scope->scratch, ScopeItem);
    result->condition = join->quals != NULL ? analyze_on(scope, first, join->quals)
                                            : merge_columns(scope, join, &left, &right, item);
    for (int i = first; kind == JOIN_LEFT && i < scope->items.count; i++) {
        ScopeItem *joined = scope->items.items[i];
        joined->is_nullable |= is_mirrored ? i < first_right : i >= first_right;
    }
    add_unmerged_columns(scope, &left, item);
    add_unmerged_columns(scope, &right, item);
    if (join->alias != NULL) {
        apply_join_alias(scope, first, join->alias, item);
    }
    scope_add_item(scope, item);
    return result;
}

static const FromItem *analyze_from_item(Scope *scope, const PgQuery__Node *node)
{
    backend_check_stack(scope->backend);
    switch (node->node_case) {
    case PG_QUERY__NODE__NODE_RANGE_VAR:
        return analyze_leaf(scope, analyze_named(scope, node->range_var));
    case PG_QUERY__NODE__NODE_RANGE_SUBSELECT:
        return analyze_leaf(scope, analyze_subselect(scope, node->range_subselect));
    case PG_QUERY__NODE__NODE_RANGE_FUNCTION:
        return analyze_leaf(scope, analyze_function(scope, node->range_function));
    case PG_QUERY__NODE__NODE_JOIN_EXPR:
        return analyze_join(scope, node->join_expr);
    default:
        scope_unsupported(scope, node_location(node), "this kind of FROM item");
    }
}

void analyze_from(Scope *scope, PgQuery__Node *const *items, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        append_to_from(scope, analyze_from_item(scope, items[i]));
    }
}
