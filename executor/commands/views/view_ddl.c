
#include "executor/commands/handlers.h"
#include "executor/commands/tables/columns.h"
#include "planner/analyze/view_definition.h"
#include "planner/parse/view_text.h"

static ViewCheckOption read_check_option(Backend *backend, const PgQuery__DefElem *option)
{
    const char *value = option->arg == NULL ? "true" : node_option_string(backend, option);
    if (strcasecmp(value, "local") == 0) {
        return VIEW_CHECK_LOCAL;
    }
    if (strcasecmp(value, "cascaded") != 0) {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "invalid value for enum option \"check_option\": %s", value);
    }
    return VIEW_CHECK_CASCADED;
}

static void read_options(Backend *backend, ViewRow *view, PgQuery__Node *const *options,
                         size_t count, bool is_reset)
{
    for (size_t i = 0; i < count; i++) {
        const PgQuery__DefElem *option = options[i]->def_elem;
        if (option->defnamespace[0] != '\0') {
            error_unsupported(backend, "a view's option with a prefix");
        }
        if (strcmp(option->defname, "check_option") == 0) {
            view->check_option = is_reset ? VIEW_CHECK_NONE : read_check_option(backend, option);
        } else if (strcmp(option->defname, "security_invoker") == 0) {
            view->is_security_invoker = !is_reset && node_option_boolean(backend, option);
        } else if (strcmp(option->defname, "security_barrier") == 0) {
            view->is_security_barrier = !is_reset && node_option_boolean(backend, option);
        } else if (!is_reset) {
            error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE, "unrecognized parameter \"%s\"",
                        option->defname);
        }
    }
}

void view_ddl_change_options(Backend *backend, Oid view, const PgQuery__List *options,
                             bool is_reset)
{
    lock_relation(backend, view, LOCK_ACCESS_EXCLUSIVE);
    ViewRow *row = rows_get(backend, VIEW_BY_OID, view);
    read_options(backend, row, options->items, options->n_items, is_reset);
    catalog_update(backend, PG_VIEW_QUERY, row);
}

static bool depends_on_temporary(Backend *backend, const ViewDefinition *definition)
{
    list_for_each (const ViewDependency, dependency, &definition->dependencies) {
        const ClassRow *relation = rows_find(backend, CLASS_BY_OID, dependency->object);
        if (relation != NULL && relation->persistence == PERSISTENCE_TEMPORARY) {
            return true;
        }
    }
    return false;
}

/* The view's row in pg_class, locked: a new one, or the one that is to be replaced. */
static ClassRow *make_room(Backend *backend, const PgQuery__ViewStmt *statement,
                           const ViewDefinition *definition)
{
    PgQuery__RangeVar name = *statement->view;
    char temporary[] = {PERSISTENCE_TEMPORARY, '\0'};
    if (name.relpersistence[0] == PERSISTENCE_UNLOGGED) {
        error_raise(backend, SQLSTATE_SYNTAX_ERROR,
                    "views cannot be unlogged because they do not have storage");
    }
    if (name.relpersistence[0] == PERSISTENCE_PERMANENT &&
        depends_on_temporary(backend, definition)) {
        error_notice(backend, "view \"%s\" will be a temporary view", name.relname);
        name.relpersistence = temporary;
    }
    ClassRow *view = relation_ddl_propose(backend, &name, RELATION_VIEW, false);
    if (statement->replace) {
        RelationName full_name = {schema_name(backend, backend->arena, view->schema), view->name,
                                  .location = -1};
        Target target = {.kind = TARGET_VIEW, .mode = LOCK_ACCESS_EXCLUSIVE, .is_optional = true};
        ClassRow *existing = target_lock_name(backend, full_name, target);
        if (existing != NULL) {
            return existing;
        }
    }
    relation_ddl_create(backend, view);
    return view;
}

static void check_unchanged(Backend *backend, const AttributeRow *old, const char *name, Type type)
{
    if (strcmp(old->name, name) != 0) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                    "cannot change name of view column \"%s\" to \"%s\"", old->name, name);
    }
    if (old->type.id != type.id || old->type.modifier != type.modifier) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                    "cannot change data type of view column \"%s\" from %s to %s", name,
                    type_format(backend, backend->arena, old->type),
                    type_format(backend, backend->arena, type));
    }
}

/* Other views may read the columns that it has already, so a new query can only add to them. */
static void store_columns(Backend *backend, Oid view, const PgQuery__ViewStmt *statement,
                          const ViewDefinition *definition)
{
    List columns = rows_list(backend, ATTRIBUTE_BY_TABLE, view);
    if (definition->column_count < columns.count) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION, "cannot drop columns from view");
    }
    for (int i = 0; i < definition->column_count; i++) {
        const char *name = (size_t)i < statement->n_aliases ? node_string(statement->aliases[i])
                                                            : definition->columns[i].name;
        Type type = definition->columns[i].type;
        if (i < columns.count) {
            check_unchanged(backend, columns.items[i], name, type);
        } else if (rows_pick_column(&columns, name) != NULL) {
            columns_raise_repeated(backend, name);
        } else {
            /* A view has no system columns, so unlike a table's, its own may take their names. */
            AttributeRow *column = ARENA_NEW(backend->arena, AttributeRow);
            *column = (AttributeRow){.table = view, .number = i, .name = name, .type = type};
            catalog_insert(backend, PG_ATTRIBUTE, column);
            list_append(backend->arena, &columns, column);
        }
    }
}

static void store_dependencies(Backend *backend, Oid view, const ViewDefinition *definition)
{
    catalog_delete_all(backend, key_oid(DEPEND_BY_TABLE, view));
    list_for_each (const ViewDependency, dependency, &definition->dependencies) {
        DependRow row = {
            .object = view,
            .column = NO_COLUMN,
            .referenced = dependency->object,
            .referenced_column = NO_COLUMN,
        };
        catalog_insert(backend, PG_DEPEND, &row);
        const Bitset *columns = &dependency->columns;
        for (int i = bitset_next(columns, -1); i >= 0; i = bitset_next(columns, i)) {
            row.referenced_column = i;
            catalog_insert(backend, PG_DEPEND, &row);
        }
    }
}

void command_create_view(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__ViewStmt *statement = parsed->tree->view_stmt;
    ViewText text = view_text_find(backend, parsed, statement);
    ViewDefinition definition =
        view_definition_analyze(backend, statement->query->select_stmt, text.offset);
    ViewRow row = {.query = text.query, .bindings = definition.bindings};
    read_options(backend, &row, statement->options, statement->n_options, false);
    if (statement->with_check_option == PG_QUERY__VIEW_CHECK_OPTION__LOCAL_CHECK_OPTION) {
        row.check_option = VIEW_CHECK_LOCAL;
    } else if (statement->with_check_option == PG_QUERY__VIEW_CHECK_OPTION__CASCADED_CHECK_OPTION) {
        row.check_option = VIEW_CHECK_CASCADED;
    }
    if (row.check_option != VIEW_CHECK_NONE && definition.obstacle != NULL) {
        error_raise(backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "WITH CHECK OPTION is supported only on automatically updatable views");
    }
    if (statement->n_aliases > (size_t)definition.column_count) {
        error_raise(backend, SQLSTATE_SYNTAX_ERROR,
                    "CREATE VIEW specifies more column names than columns");
    }

    row.oid = make_room(backend, statement, &definition)->oid;
    store_columns(backend, row.oid, statement, &definition);
    store_dependencies(backend, row.oid, &definition);
    catalog_delete_all(backend, key_oid(VIEW_BY_OID, row.oid));
    catalog_insert(backend, PG_VIEW_QUERY, &row);
}
