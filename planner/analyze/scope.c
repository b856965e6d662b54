/* scope.c: from names to columns. In PostgreSQL: parse_relation.c. */
#include "planner/analyze/scope.h"

#include "engine/catalog/names.h"
#include "planner/analyze/expression_analysis.h"
#include "planner/analyze/synthetic_catalogs.h"

Analyzer *analyzer_create(Backend *backend, Arena *arena)
{
    Analyzer *analyzer = ARENA_NEW(backend->arena, Analyzer);
    analyzer->backend = backend;
    analyzer->arena = arena;
    analyzer->scratch = backend->arena;
    analyzer->statement = ARENA_NEW(arena, Statement);
    analyzer->builder = (Builder){
        .backend = backend,
        .arena = arena,
        .named_relations = &analyzer->statement->other_relations,
    };
    return analyzer;
}

Source *analyzer_add_source(Analyzer *analyzer, SourceKind kind, const char *alias)
{
    /* A plan's nodes each hold a set of slots, so its size grows with the square of this. */
    if (analyzer->statement->sources.count == STATEMENT_MAX_SLOTS) {
        error_raise(analyzer->backend, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                    "a statement can have at most %d FROM items and subqueries",
                    STATEMENT_MAX_SLOTS);
    }
    Source *source = ARENA_NEW(analyzer->arena, Source);
    source->kind = kind;
    source->slot = analyzer->statement->sources.count;
    source->alias = alias == NULL ? NULL : arena_copy_string(analyzer->arena, alias);
    list_append(analyzer->arena, &analyzer->statement->sources, source);
    return source;
}

Source *analyzer_source(const Analyzer *analyzer, int slot)
{
    return analyzer->statement->sources.items[slot];
}

int analyzer_number_subquery(const Scope *inner)
{
    list_append(inner->arena, &inner->analyzer->statement->subqueries, inner->query);
    list_append(inner->scratch, &inner->analyzer->subquery_scopes, inner);
    return inner->analyzer->statement->subqueries.count - 1;
}

Expression *analyzer_column(const Analyzer *analyzer, const Source *source, int number)
{
    TypeId system_type = number == COLUMN_ROW_ID ? TYPE_TID : TYPE_OID;
    Type type = number < 0 ? type_plain(system_type) : source->columns[number].type;
    return expression_column(analyzer->arena, type, source->slot, number);
}

Scope *scope_create(Analyzer *analyzer, Scope *outer)
{
    backend_check_stack(analyzer->backend);
    backend_check_interrupts(analyzer->backend);
    Scope *scope = ARENA_NEW(analyzer->scratch, Scope);
    scope->analyzer = analyzer;
    scope->backend = analyzer->backend;
    scope->arena = analyzer->arena;
    scope->scratch = analyzer->scratch;
    scope->builder = &analyzer->builder;
    scope->outer = outer;
    scope->query = ARENA_NEW(analyzer->arena, Query);
    scope->query->aggregate_slot = NO_SLOT;
    scope->query->output_slot = NO_SLOT;
    return scope;
}

void scope_raise_with_hint(const Scope *scope, int location, const char *sqlstate, const char *hint,
                           const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ErrorReport report = {
        .sqlstate = sqlstate,
        .message = arena_format_list(scope->scratch, format, arguments),
        .hint = hint,
        .position = location + 1,
    };
    va_end(arguments);
    error_raise_report(scope->backend, &report);
}

static bool is_named(const ScopeItem *item, const char *name)
{
    return item->name != NULL && strcmp(item->name, name) == 0;
}

static const Relation *item_table(const ScopeItem *item)
{
    return item->relation == NULL ? NULL : item->relation->table;
}

/* Only a table without an alias can be told apart by its schema. */
static Oid item_schema(const ScopeItem *item)
{
    const Relation *table = item_table(item);
    return table == NULL || item->has_alias ? INVALID_OID : table->schema;
}

static bool names_conflict(const ScopeItem *left, const ScopeItem *right)
{
    if (right->name == NULL || !is_named(left, right->name)) {
        return false;
    }
    return item_schema(left) == INVALID_OID || item_schema(right) == INVALID_OID ||
           item_schema(left) == item_schema(right);
}

void scope_add_item(Scope *scope, ScopeItem *item)
{
    for (int i = scope->first_rival; i < scope->items.count; i++) {
        if (names_conflict(scope->items.items[i], item)) {
            scope_raise(scope, -1, SQLSTATE_DUPLICATE_ALIAS,
                        "table name \"%s\" specified more than once", item->name);
        }
    }
    list_append(scope->scratch, &scope->items, item);
    list_append(scope->scratch, &scope->all_items, item);
}

ScopeItem *scope_add_source(Scope *scope, Source *source, bool has_alias)
{
    ScopeItem *item = ARENA_NEW(scope->scratch, ScopeItem);
    item->name = source->alias;
    item->source = source;
    item->relation = source->table != NULL ? source : source->view;
    item->stored_row = source->table != NULL ? source : NULL;
    item->has_alias = has_alias;

    ScopeColumn *columns = ARENA_NEW_ARRAY(scope->scratch, ScopeColumn, source->column_count);
    for (int i = 0; i < source->column_count; i++) {
        if (source->columns[i].name == NULL) {
            continue;
        }
        columns[i] = (ScopeColumn){
            .name = source->columns[i].name,
            .type = source->columns[i].type,
            .source = source,
            .number = i,
            .table = item->relation,
        };
        list_append(scope->scratch, &item->columns, &columns[i]);
    }
    scope_add_item(scope, item);
    return item;
}

static const ScopeColumn *system_column(const Scope *scope, const ScopeItem *item, const char *name,
                                        int location)
{
    static const char *const UNSUPPORTED[] = {"xmin", "xmax", "cmin", "cmax"};
    if (item->stored_row == NULL || item_table(item)->kind == RELATION_VIEW) {
        return NULL;
    }
    if (name_is_among(name, UNSUPPORTED, ARRAY_LENGTH(UNSUPPORTED))) {
        scope_unsupported(scope, location, "a system column other than tableoid and ctid");
    }
    bool is_ctid = strcmp(name, "ctid") == 0;
    if (!is_ctid && strcmp(name, "tableoid") != 0) {
        return NULL;
    }
    ScopeColumn column = {
        .name = name,
        .type = type_plain(is_ctid ? TYPE_TID : TYPE_OID),
        .source = item->stored_row,
        .number = is_ctid ? COLUMN_ROW_ID : COLUMN_TABLE_OID,
        .table = item->relation,
    };
    return arena_copy(scope->scratch, &column, sizeof(column));
}

static void check_first_match(const Scope *scope, bool has_match, const char *name, int location)
{
    if (has_match) {
        scope_raise(scope, location, SQLSTATE_AMBIGUOUS_COLUMN,
                    "column reference \"%s\" is ambiguous", name);
    }
}

static void check_readable(const Scope *scope, const ScopeItem *item, int location)
{
    if (item->is_off_limits) {
        scope_raise(scope, location, SQLSTATE_INVALID_COLUMN_REFERENCE,
                    "invalid reference to FROM-clause entry for table \"%s\"",
                    item->name == NULL ? "unnamed_join" : item->name);
    }
}

const ScopeColumn *scope_item_column(const Scope *scope, const ScopeItem *item, const char *name,
                                     int location)
{
    const ScopeColumn *found = NULL;
    list_for_each (const ScopeColumn, column, &item->columns) {
        if (strcmp(column->name, name) == 0) {
            check_first_match(scope, found != NULL, name, location);
            found = column;
        }
    }
    return found != NULL ? found : system_column(scope, item, name, location);
}

const ScopeColumn *scope_own_column(const Scope *scope, const char *name, int location)
{
    const ScopeColumn *found = NULL;
    list_for_each (const ScopeItem, item, &scope->items) {
        const ScopeColumn *column =
            item->is_joined ? NULL : scope_item_column(scope, item, name, location);
        if (column != NULL) {
            check_first_match(scope, found != NULL, name, location);
            check_readable(scope, item, location);
            found = column;
        }
    }
    return found;
}

static void require_select(Arena *arena, Source *table, int number)
{
    table->required.privileges |= PRIVILEGE_SELECT;
    if (number >= 0) {
        bitset_add(arena, &table->columns_read, number);
        bitset_add(arena, &table->required.selected_columns, number);
        return;
    }
    /* Nothing can be granted on a system column, so it takes the right to read the whole row. */
    for (int i = 0; i < table->column_count; i++) {
        if (table->columns[i].name != NULL) {
            bitset_add(arena, &table->required.selected_columns, i);
        }
    }
}

const ScopeColumn *scope_column_origin(const ScopeColumn *column)
{
    while (column->below != NULL) {
        column = column->below;
    }
    return column;
}

/* `owner` is the level that has the column: `scope` itself, or one further out. */
static const Expression *read_column(Scope *scope, Scope *owner, const ScopeColumn *column,
                                     int location)
{
    if (column->table != NULL) {
        require_select(scope->arena, column->table, column->number);
    }
    const ScopeColumn *origin = scope_column_origin(column);
    if (origin->value != NULL && origin->source->kind == SOURCE_COMPUTED) {
        scope_unsupported(scope, location, "a view's computed column in EXCLUDED, OLD or NEW");
    }
    Expression *expression = analyzer_column(scope->analyzer, origin->source, origin->number);
    expression->location = location;

    owner->reference_count++;
    for (Scope *inner = scope; inner != owner; inner = inner->outer) {
        list_append(scope->scratch, &inner->outer_references, expression);
    }
    if (origin->value != NULL) {
        return origin->value;
    }
    return builder_cast(scope->builder, expression, column->type, CAST_IMPLICIT);
}

const Expression *scope_read_column(Scope *scope, const ScopeColumn *column, int location)
{
    return read_column(scope, scope, column, location);
}

/* Searches outward from *owner, and leaves there the level that has the item. */
static const ScopeItem *find_item(Scope **owner, QualifiedName name, int location)
{
    Backend *backend = (*owner)->backend;
    Oid schema = name.schema == NULL ? INVALID_OID : schema_find(backend, name.schema, true);
    if (name.schema != NULL && schema == INVALID_OID) {
        return NULL;
    }
    for (Scope *scope = *owner; scope != NULL; scope = scope->outer) {
        const ScopeItem *found = NULL;
        list_for_each (const ScopeItem, item, &scope->items) {
            if (!is_named(item, name.name) ||
                (name.schema != NULL && item_schema(item) != schema)) {
                continue;
            }
            if (found != NULL) {
                scope_raise(scope, location, SQLSTATE_AMBIGUOUS_ALIAS,
                            "table reference \"%s\" is ambiguous", name.name);
            }
            check_readable(scope, item, location);
            found = item;
        }
        if (found != NULL) {
            *owner = scope;
            return found;
        }
    }
    return NULL;
}

static const ScopeItem *item_in_reach(Scope *scope, const char *name, int location)
{
    return find_item(&scope, (QualifiedName){.name = name}, location);
}

_Noreturn static void raise_missing_item(const Scope *scope, const char *name, int location)
{
    for (const Scope *level = scope; level != NULL; level = level->outer) {
        list_for_each (const ScopeItem, item, &level->all_items) {
            const Relation *table = item_table(item);
            const char *hint = NULL;
            if (!is_named(item, name)) {
                if (table == NULL || strcmp(table->name, name) != 0) {
                    continue;
                }
                hint = arena_format(scope->scratch,
                                    "Perhaps you meant to reference the table alias \"%s\".",
                                    item->name);
            }
            scope_raise_with_hint(scope, location, SQLSTATE_UNDEFINED_TABLE, hint,
                                  "invalid reference to FROM-clause entry for table \"%s\"", name);
        }
    }
    scope_raise(scope, location, SQLSTATE_UNDEFINED_TABLE,
                "missing FROM-clause entry for table \"%s\"", name);
}

/* The item that the reference names: by all but its last part, or by its only one. */
static const ScopeItem *qualifying_item(Scope **owner, const PgQuery__ColumnRef *reference)
{
    size_t count = reference->n_fields > 1 ? reference->n_fields - 1 : 1;
    QualifiedName name = node_qualified_name((*owner)->backend, reference->fields, count);
    const ScopeItem *item = find_item(owner, name, reference->location);
    if (item == NULL) {
        raise_missing_item(*owner, name.name, reference->location);
    }
    return item;
}

/* The item of this level that has a computed column of that name, or NULL. */
static const ScopeItem *item_that_computes(const Scope *scope, const char *name, int location)
{
    const ScopeItem *found = NULL;
    list_for_each (const ScopeItem, item, &scope->items) {
        if (synthetic_column_exists(item, name)) {
            check_first_match(scope, found != NULL, name, location);
            check_readable(scope, item, location);
            found = item;
        }
    }
    return found;
}

static const Expression *resolve_bare_name(Scope *scope, const char *name, int location)
{
    for (Scope *owner = scope; owner != NULL; owner = owner->outer) {
        const ScopeColumn *column = scope_own_column(owner, name, location);
        if (column != NULL) {
            return read_column(scope, owner, column, location);
        }
        const ScopeItem *catalog = item_that_computes(owner, name, location);
        if (catalog != NULL) {
            return synthetic_column_read(scope, owner, catalog, name);
        }
    }
    if (item_in_reach(scope, name, location) != NULL) {
        scope_unsupported(scope, location, "a whole row as a value");
    }
    scope_raise(scope, location, SQLSTATE_UNDEFINED_COLUMN, "column \"%s\" does not exist", name);
}

static bool is_column_in_reach(const Scope *scope, const char *name, int location)
{
    while (scope != NULL && scope_own_column(scope, name, location) == NULL) {
        scope = scope->outer;
    }
    return scope != NULL;
}

bool scope_has_name(Scope *scope, const char *qualifier, const char *name, int location)
{
    const ScopeItem *item = item_in_reach(scope, qualifier == NULL ? name : qualifier, location);
    if (qualifier == NULL) {
        return is_column_in_reach(scope, name, location) || item != NULL;
    }
    return item != NULL && scope_item_column(scope, item, name, location) != NULL;
}

const Expression *scope_resolve_column(Scope *scope, const PgQuery__ColumnRef *reference)
{
    int location = reference->location;
    if (scope->clause.refuses_columns != NULL) {
        scope_raise(scope, location, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "cannot use column reference in %s", scope->clause.refuses_columns);
    }
    const PgQuery__Node *last = reference->fields[reference->n_fields - 1];
    if (NODE_IS(last, A_STAR)) {
        scope_unsupported(scope, location, "a whole row as a value");
    }
    const char *name = node_string(last);
    const Expression *variable =
        reference->n_fields > 2 ? NULL : analyze_variable(scope, reference);
    if (variable != NULL) {
        return variable;
    }
    if (reference->n_fields == 1) {
        return resolve_bare_name(scope, name, location);
    }

    Scope *owner = scope;
    const ScopeItem *item = qualifying_item(&owner, reference);
    const ScopeColumn *column = scope_item_column(owner, item, name, location);
    if (column == NULL && synthetic_column_exists(item, name)) {
        return synthetic_column_read(scope, owner, item, name);
    }
    if (column == NULL) {
        scope_raise(scope, location, SQLSTATE_UNDEFINED_COLUMN, "column %s.%s does not exist",
                    item->name, name);
    }
    return read_column(scope, owner, column, location);
}

bool scope_names_whole_row(Scope *scope, const PgQuery__Node *node)
{
    if (!NODE_IS(node, COLUMN_REF) || scope->clause.refuses_columns != NULL) {
        return false;
    }
    const PgQuery__ColumnRef *reference = node->column_ref;
    const char *name = node_bare_name(node);
    if (name == NULL) {
        return reference->n_fields > 1 &&
               NODE_IS(reference->fields[reference->n_fields - 1], A_STAR);
    }
    return !is_column_in_reach(scope, name, reference->location) &&
           item_in_reach(scope, name, reference->location) != NULL;
}

WholeRow scope_resolve_whole_row(Scope *scope, const PgQuery__ColumnRef *reference)
{
    Scope *owner = scope;
    const ScopeItem *item = qualifying_item(&owner, reference);
    WholeRow row = {.may_be_missing = item->is_nullable};
    list_for_each (const ScopeColumn, column, &item->columns) {
        list_append(scope->scratch, &row.fields,
                    read_column(scope, owner, column, reference->location));
    }
    if (item->stored_row != NULL) {
        row.witness = analyzer_column(scope->analyzer, item->stored_row, COLUMN_TABLE_OID);
    }
    return row;
}

void scope_expand_star(Scope *scope, const PgQuery__ColumnRef *reference, List *expressions,
                       List *names)
{
    Scope *owner = scope;
    List columns = {0};
    if (reference->n_fields > 1) {
        columns = qualifying_item(&owner, reference)->columns;
    } else if (scope->items.count == 0) {
        scope_raise(scope, reference->location, SQLSTATE_SYNTAX_ERROR,
                    "SELECT * with no tables specified is not valid");
    } else {
        list_for_each (const ScopeItem, item, &scope->items) {
            if (!item->is_joined) {
                list_append_all(scope->scratch, &columns, &item->columns);
            }
        }
    }

    list_for_each (const ScopeColumn, column, &columns) {
        const Expression *value = read_column(scope, owner, column, reference->location);
        list_append(scope->arena, expressions, value);
        list_append(scope->scratch, names, column->name);
    }
}
