#include "executor/commands/tables/columns.h"

#include "executor/commands/objects/sequence_ddl.h"
#include "planner/analyze/name_lookup.h"

/* A key in a column's definition is read as the table's key on that one column. */
static const PgQuery__Constraint *
as_table_constraint(Arena *arena, const PgQuery__Constraint *clause, char *column)
{
    PgQuery__String *name = ARENA_NEW(arena, PgQuery__String);
    name->sval = column;
    PgQuery__Node node = {.node_case = PG_QUERY__NODE__NODE_STRING, .string = name};
    PgQuery__Constraint *copy = arena_copy(arena, clause, sizeof(*clause));
    copy->keys = copy->fk_attrs = ARENA_NEW(arena, PgQuery__Node *);
    copy->keys[0] = arena_copy(arena, &node, sizeof(node));
    copy->n_keys = copy->n_fk_attrs = 1;
    return copy;
}

static TypeId serial_type(const PgQuery__TypeName *name)
{
    static const struct {
        const char *name;
        TypeId type;
    } SERIALS[] = {
        {"smallserial", TYPE_INT2}, {"serial2", TYPE_INT2},   {"serial", TYPE_INT4},
        {"serial4", TYPE_INT4},     {"bigserial", TYPE_INT8}, {"serial8", TYPE_INT8},
    };
    if (name->n_names != 1 || name->n_array_bounds > 0 || name->n_typmods > 0) {
        return TYPE_INVALID;
    }
    for (int i = 0; i < ARRAY_LENGTH(SERIALS); i++) {
        if (strcmp(SERIALS[i].name, node_string(name->names[0])) == 0) {
            return SERIALS[i].type;
        }
    }
    return TYPE_INVALID;
}

/* How often each kind of clause was written, or is implied by a serial type. */
typedef struct ClauseCounts {
    int nulls;
    int defaults;
    int identities;
} ClauseCounts;

static void check_clauses_agree(Backend *backend, const ClassRow *table,
                                const ColumnDefinition *column, ClauseCounts counts)
{
    const char *conflict = NULL;
    if (counts.defaults > 1) {
        conflict = "multiple default values specified";
    } else if (counts.identities > 1) {
        conflict = "multiple identity specifications";
    } else if (counts.defaults > 0 && counts.identities > 0) {
        conflict = "both default and identity specified";
    } else if (counts.nulls > 0 && column->is_not_null) {
        conflict = "conflicting NULL/NOT NULL declarations";
    }
    if (conflict != NULL) {
        error_raise(backend, SQLSTATE_SYNTAX_ERROR, "%s for column \"%s\" of table \"%s\"",
                    conflict, column->name, table->name);
    }
}

ColumnDefinition *columns_read_definition(Backend *backend, const ClassRow *table,
                                          const PgQuery__ColumnDef *node, List *clauses)
{
    ColumnDefinition *column = ARENA_NEW(backend->arena, ColumnDefinition);
    column->name = node->colname;
    if (node->type_name != NULL) {
        TypeId serial = serial_type(node->type_name);
        column->is_serial = serial != TYPE_INVALID;
        column->type =
            column->is_serial ? type_plain(serial) : analyze_type_name(backend, node->type_name);
    }
    if (node->coll_clause != NULL) {
        analyze_collation_name(backend, node->coll_clause->collname, node->coll_clause->n_collname);
    }
    column->is_not_null = column->is_serial;
    ClauseCounts counts = {.defaults = column->is_serial ? 1 : 0};
    for (size_t i = 0; i < node->n_constraints; i++) {
        const PgQuery__Constraint *clause = node->constraints[i]->constraint;
        switch (clause->contype) {
        case PG_QUERY__CONSTR_TYPE__CONSTR_NULL:
            counts.nulls++;
            break;
        case PG_QUERY__CONSTR_TYPE__CONSTR_NOTNULL:
            column->is_not_null = true;
            column->not_null_name = node_optional_string(clause->conname);
            break;
        case PG_QUERY__CONSTR_TYPE__CONSTR_DEFAULT:
            column->default_value = clause->raw_expr;
            counts.defaults++;
            break;
        case PG_QUERY__CONSTR_TYPE__CONSTR_IDENTITY:
            column->identity = clause;
            column->is_not_null = true;
            counts.identities++;
            break;
        default:
            column->is_not_null |= clause->contype == PG_QUERY__CONSTR_TYPE__CONSTR_PRIMARY;
            list_append(backend->arena, clauses,
                        as_table_constraint(backend->arena, clause, node->colname));
            break;
        }
    }
    check_clauses_agree(backend, table, column, counts);
    return column;
}

void columns_check_name(Backend *backend, const char *name)
{
    static const char *const RESERVED[] = {"tableoid", "ctid", "xmin", "xmax", "cmin", "cmax"};
    if (name_is_among(name, RESERVED, ARRAY_LENGTH(RESERVED))) {
        error_raise(backend, SQLSTATE_DUPLICATE_COLUMN,
                    "column name \"%s\" conflicts with a system column name", name);
    }
}

void columns_raise_repeated(Backend *backend, const char *name)
{
    error_raise(backend, SQLSTATE_DUPLICATE_COLUMN, "column \"%s\" specified more than once", name);
}

AttributeRow *columns_append(Backend *backend, Oid table, List *columns, const char *name,
                             Type type)
{
    if (rows_pick_column(columns, name) != NULL) {
        columns_raise_repeated(backend, name);
    }
    AttributeRow *column = columns_insert(backend, table, columns->count, name, type);
    list_append(backend->arena, columns, column);
    return column;
}

AttributeRow *columns_insert(Backend *backend, Oid table, int number, const char *name, Type type)
{
    columns_check_name(backend, name);
    if (type.id == TYPE_VOID || type.id == TYPE_UNKNOWN) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION, "column \"%s\" has pseudo-type %s",
                    name, type_name(type.id));
    }
    if (number >= MOST_COLUMNS) {
        error_raise(backend, SQLSTATE_TOO_MANY_COLUMNS, "tables can have at most %d columns",
                    MOST_COLUMNS);
    }
    AttributeRow *column = ARENA_NEW(backend->arena, AttributeRow);
    *column = (AttributeRow){
        .table = table,
        .number = number,
        .name = name,
        .type = type,
        .default_value = value_null(),
        .missing = value_null(),
    };
    catalog_insert(backend, PG_ATTRIBUTE, column);
    return column;
}

List columns_in_tree(Backend *backend, const ClassRow *table, const char *name)
{
    List columns = {0};
    List tree = rows_tree(backend, table, LOCK_ACCESS_EXCLUSIVE);
    list_for_each (const ClassRow, member, &tree) {
        list_append(backend->arena, &columns, rows_require_column(backend, member, name));
    }
    return columns;
}

typedef struct ExpressionOwner {
    Backend *backend;
    Oid object;
    int column;
} ExpressionOwner;

static bool record_dependency(const Expression *node, void *context)
{
    if (node->kind != EXPRESSION_CONSTANT || node->type.id != TYPE_REGCLASS ||
        node->constant.is_null) {
        return false;
    }
    const ExpressionOwner *owner = context;
    DependRow row = {
        .object = owner->object,
        .column = owner->column,
        .referenced = (Oid)node->constant.integer,
        .referenced_column = NO_COLUMN,
    };
    if (rows_lock_class(owner->backend, row.referenced, LOCK_ACCESS_SHARE) == NULL) {
        error_raise(owner->backend, SQLSTATE_UNDEFINED_TABLE, "relation with OID %u does not exist",
                    row.referenced);
    }
    catalog_insert(owner->backend, PG_DEPEND, &row);
    return false;
}

void columns_record_dependencies(Backend *backend, Oid object, int column, const Expression *value)
{
    expression_visit(value, record_dependency, &(ExpressionOwner){backend, object, column});
}

void columns_store_default(Backend *backend, AttributeRow *column, IdentityKind identity,
                           const Expression *value)
{
    catalog_delete_all(backend, key_oid_number(DEPEND_BY_TABLE, column->table, column->number));
    column->identity = identity;
    column->default_value = value_null();
    if (value != NULL) {
        column->default_value = expression_serialize(backend, backend->arena, value);
        columns_record_dependencies(backend, column->table, column->number, value);
    }
    catalog_update(backend, PG_ATTRIBUTE, column);
}

const Expression *columns_default(Backend *backend, const AttributeRow *column)
{
    if (column->default_value.is_null) {
        return NULL;
    }
    return expression_deserialize(backend, backend->arena, column->default_value);
}

const Expression *columns_analyze_default(Backend *backend, const AttributeRow *column,
                                          const PgQuery__Node *tree)
{
    if (tree == NULL) {
        return NULL;
    }
    NamedType named = {column->name, column->type};
    const Expression *value = analyze_default(backend, backend->arena, tree, &named);
    return value->kind == EXPRESSION_CONSTANT && value->constant.is_null ? NULL : value;
}

void columns_apply_default(Backend *backend, const ClassRow *table,
                           const ColumnDefinition *definition)
{
    const PgQuery__Constraint *identity = definition->identity;
    if (!definition->is_serial && identity == NULL && definition->default_value == NULL) {
        return;
    }
    List columns = columns_in_tree(backend, table, definition->name);
    const Expression *value =
        definition->default_value != NULL
            ? columns_analyze_default(backend, columns.items[0], definition->default_value)
            : sequence_ddl_create_for_column(backend, table, columns.items[0], identity);
    IdentityKind kind =
        identity == NULL ? IDENTITY_NONE : (IdentityKind)identity->generated_when[0];
    list_for_each (AttributeRow, column, &columns) {
        if (column->identity == IDENTITY_NONE) {
            columns_store_default(backend, column, kind, value);
        }
    }
}
