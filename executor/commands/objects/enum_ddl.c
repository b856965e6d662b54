/* enum_ddl.c: CREATE, ALTER and DROP TYPE, for enums. In PostgreSQL: typecmds.c. */
#include "executor/commands/objects/enum_ddl.h"

#include "engine/catalog/enum_types.h"
#include "executor/commands/handlers.h"
#include "executor/commands/tables/alter_column.h"

/* A label between two others halves their gap, which can so be done 40 times in one place. */
static const int64_t POSITION_GAP = INT64_C(1) << 40;

static EnumLabelRow *find_label(Backend *backend, Oid type, const char *name)
{
    return catalog_find(backend, backend->arena, key_oid_name(ENUM_LABEL_BY_NAME, type, name));
}

static EnumLabelRow *require_label(Backend *backend, Oid type, const char *name)
{
    EnumLabelRow *label = find_label(backend, type, name);
    if (label == NULL) {
        error_raise(backend, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "\"%s\" is not an existing enum label", name);
    }
    return label;
}

static void check_label(Backend *backend, const char *name)
{
    if (strlen(name) >= NAME_SIZE) {
        error_raise(backend, SQLSTATE_INVALID_NAME,
                    "invalid enum label \"%s\": labels must be %d bytes or less", name,
                    NAME_SIZE - 1);
    }
}

static void add_label(Backend *backend, Oid type, const char *name, int64_t position)
{
    EnumLabelRow label = {
        .oid = catalog_new_oid(backend),
        .type = type,
        .position = position,
        .name = name,
    };
    catalog_insert(backend, PG_ENUM, &label);
}

void command_create_enum(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__CreateEnumStmt *statement = parsed->tree->create_enum_stmt;
    RelationName name = target_dotted_name(backend, statement->type_name, statement->n_type_name);
    Persistence persistence = PERSISTENCE_PERMANENT;
    EnumTypeRow type = {
        .oid = catalog_new_oid(backend),
        .name = name.name,
        .schema = schema_for_creation(backend, &name, &persistence),
        .owner = backend->settings.role,
    };
    if (persistence == PERSISTENCE_TEMPORARY) {
        error_unsupported(backend, "a temporary type");
    }
    if (!type_is_enum(type.oid)) {
        error_raise(backend, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "there are no OIDs left for types");
    }

    /* In PostgreSQL, a table or view is also a type of its name. */
    const ClassRow *namesake = rows_find_class(backend, type.schema, name.name);
    CatalogKey key = key_oid_name(ENUM_TYPE_BY_SCHEMA, type.schema, name.name);
    if (catalog_find(backend, backend->arena, key) != NULL ||
        (namesake != NULL && !class_is_index(namesake) && namesake->kind != RELATION_SEQUENCE)) {
        error_raise(backend, SQLSTATE_DUPLICATE_OBJECT, "type \"%s\" already exists", name.name);
    }
    target_hold_role(backend, type.owner);
    type.array_type = type_array_of(type.oid);
    catalog_insert(backend, PG_ENUM_TYPE, &type);
    for (size_t i = 0; i < statement->n_vals; i++) {
        check_label(backend, node_string(statement->vals[i]));
        add_label(backend, type.oid, node_string(statement->vals[i]),
                  (int64_t)(i + 1) * POSITION_GAP);
    }
}

static void check_owner(Backend *backend, const EnumTypeRow *type)
{
    if (!role_has_rights_of(backend, type->owner)) {
        error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE, "must be owner of type %s",
                    type->name);
    }
}

/* The row as it is under the lock. NULL if it is optional and does not exist. */
static EnumTypeRow *lock_own_type(Backend *backend, PgQuery__Node *const *parts, size_t count,
                                  LockMode mode, bool is_optional)
{
    RelationName name = target_dotted_name(backend, parts, count);
    bool lacks_schema = is_optional && names_is_qualified(&name) &&
                        schema_find(backend, name.schema, true) == INVALID_OID;
    EnumTypeRow *type = lacks_schema ? NULL : enum_types_find(backend, name.schema, name.name);
    if (type != NULL) {
        check_owner(backend, type);
        lock_object(backend, type->oid, mode);
        type = rows_find(backend, ENUM_TYPE_BY_OID, type->oid);
    }
    if (type != NULL) {
        check_owner(backend, type);
    } else if (type_by_name(name.name) != TYPE_INVALID) {
        error_unsupported(backend, "changing or dropping a built-in type");
    } else {
        report_missing(backend, is_optional, SQLSTATE_UNDEFINED_OBJECT,
                       "type \"%s\" does not exist", name.name);
    }
    return type;
}

static int64_t choose_position(Backend *backend, Oid type, const PgQuery__AlterEnumStmt *statement)
{
    List labels = rows_list(backend, ENUM_LABEL_BY_POSITION, type);
    if (node_optional_string(statement->new_val_neighbor) == NULL) {
        const EnumLabelRow *last = labels.count == 0 ? NULL : labels.items[labels.count - 1];
        return (last == NULL ? 0 : last->position) + POSITION_GAP;
    }
    int64_t neighbour = require_label(backend, type, statement->new_val_neighbor)->position;
    int direction = statement->new_val_is_after ? 1 : -1;
    int64_t gap = 2 * POSITION_GAP;
    list_for_each (const EnumLabelRow, label, &labels) {
        int64_t distance = (label->position - neighbour) * direction;
        gap = distance > 0 && distance < gap ? distance : gap;
    }
    if (gap == 1) {
        error_raise(backend, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                    "there is no room for another label next to \"%s\"",
                    statement->new_val_neighbor);
    }
    return neighbour + gap / 2 * direction;
}

void command_alter_enum(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__AlterEnumStmt *statement = parsed->tree->alter_enum_stmt;
    Oid type =
        lock_own_type(backend, statement->type_name, statement->n_type_name, LOCK_EXCLUSIVE, false)
            ->oid;
    check_label(backend, statement->new_val);
    EnumLabelRow *renamed = node_optional_string(statement->old_val) == NULL
                                ? NULL
                                : require_label(backend, type, statement->old_val);
    if (find_label(backend, type, statement->new_val) != NULL) {
        report_duplicate(backend, statement->skip_if_new_val_exists, SQLSTATE_DUPLICATE_OBJECT,
                         "enum label \"%s\" already exists", statement->new_val);
    } else if (find_label(backend, type, "") != NULL && renamed == NULL) {
        /* The parse tree does not tell the empty label from an absent one. */
        error_unsupported(backend, "this change to an enum with an empty label");
    } else if (renamed != NULL) {
        renamed->name = statement->new_val;
        catalog_update(backend, PG_ENUM, renamed);
    } else {
        add_label(backend, type, statement->new_val, choose_position(backend, type, statement));
    }
}

void enum_ddl_alter_owner(Backend *backend, const PgQuery__AlterOwnerStmt *statement)
{
    const PgQuery__List *name = statement->object->list;
    EnumTypeRow *type = lock_own_type(backend, name->items, name->n_items, LOCK_EXCLUSIVE, false);
    type->owner = target_new_owner(backend, statement->newowner);
    catalog_update(backend, PG_ENUM_TYPE, type);
}

static bool is_of_type(TypeId candidate, TypeId type)
{
    return candidate == type || candidate == type_array_of(type);
}

static void drop_column(Removal *removal, const AttributeRow *listed, const char *needs)
{
    Backend *backend = removal->backend;
    if (removal->cascades) {
        lock_relation(backend, listed->table, LOCK_ACCESS_EXCLUSIVE);
    }
    ClassRow *table = rows_find(backend, CLASS_BY_OID, listed->table);
    if (table == NULL || table->is_partition) {
        return;
    }
    const AttributeRow *column = rows_column(backend, table->oid, listed->number);
    const PartitionedTableRow *key = rows_find(backend, PARTITIONED_TABLE_BY_OID, table->oid);
    if (table->kind == RELATION_VIEW ||
        (key != NULL && column_list_contains(key->columns, column->number))) {
        removal_note_finding(removal, removal_describe_relation(backend, table), needs);
        if (removal->cascades) {
            removal_drop_relation(removal, table->oid);
        }
    } else if (!column->is_dropped) {
        removal_note_finding(removal, removal_describe_column(backend, table->oid, column->number),
                             needs);
        PgQuery__AlterTableCmd command = {.name = arena_copy_string(backend->arena, column->name)};
        if (removal->cascades) {
            alter_column_drop(&(Alteration){backend, table, &command, true, .cascades = true});
        }
    }
}

static bool has_type(const Expression *node, void *type)
{
    return is_of_type(node->type.id, *(TypeId *)type);
}

/* Finds the stored expressions that hold a value of the type, though none of their columns does. */
static void note_expressions(Removal *removal, TypeId type, const char *needs)
{
    static const struct {
        SystemTable table;
        size_t offset;
        const char *description;
    } FIELDS[] = {
        {PG_ATTRIBUTE, offsetof(AttributeRow, default_value), "a default value"},
        {PG_CONSTRAINT, offsetof(ConstraintRow, condition), "a CHECK constraint"},
        {PG_INDEX, offsetof(IndexRow, expressions), "an index expression"},
        {PG_INDEX, offsetof(IndexRow, predicate), "an index predicate"},
        {PG_PARTITIONED_TABLE, offsetof(PartitionedTableRow, expressions), "a partition key"},
    };
    Backend *backend = removal->backend;
    for (int i = 0; i < ARRAY_LENGTH(FIELDS); i++) {
        CatalogScan *scan = catalog_scan_table(backend, backend->arena, FIELDS[i].table);
        for (const char *row; (row = catalog_scan_next(scan)) != NULL;) {
            Value stored = *(const Value *)(row + FIELDS[i].offset);
            if (stored.is_null ||
                !expression_visit(expression_deserialize(backend, backend->arena, stored), has_type,
                                  &type)) {
                continue;
            }
            if (removal->cascades) {
                error_unsupported(backend, "CASCADE from %s to %s", needs, FIELDS[i].description);
            }
            removal_note_finding(removal, FIELDS[i].description, needs);
        }
    }
}

void enum_ddl_drop(Removal *removal, Oid type)
{
    Backend *backend = removal->backend;
    lock_object(backend, type, LOCK_ACCESS_EXCLUSIVE);
    const char *needs = arena_format(backend->arena, "type %s", type_describe(backend, type));
    int earlier_findings = removal->findings.count;
    CatalogScan *columns = catalog_scan_table(backend, backend->arena, PG_ATTRIBUTE);
    for (const AttributeRow *column; (column = catalog_scan_next(columns)) != NULL;) {
        if (is_of_type(column->type.id, type) && !column->is_dropped) {
            drop_column(removal, column, needs);
        }
    }
    if (removal->cascades || removal->findings.count == earlier_findings) {
        note_expressions(removal, type, needs);
    }
    List views = rows_list(backend, DEPEND_BY_REFERENCED, type);
    removal_note_uses(removal, &views, needs);
    catalog_delete_all(backend, key_oid(ENUM_LABEL_BY_POSITION, type));
    catalog_delete_all(backend, key_oid(ENUM_TYPE_BY_OID, type));
}

void enum_ddl_drop_in_schema(Removal *removal, const NamespaceRow *schema)
{
    Backend *backend = removal->backend;
    List types = rows_list(backend, ENUM_TYPE_BY_SCHEMA, schema->oid);
    list_for_each (const EnumTypeRow, type, &types) {
        removal_note_finding(removal,
                             arena_format(backend->arena, "type %s.%s", schema->name, type->name),
                             arena_format(backend->arena, "schema %s", schema->name));
        enum_ddl_drop(removal, type->oid);
    }
}

void enum_ddl_drop_named(Removal *removal, const PgQuery__DropStmt *statement)
{
    Backend *backend = removal->backend;
    OidList types = {0};
    for (size_t i = 0; i < statement->n_objects; i++) {
        const PgQuery__TypeName *name = statement->objects[i]->type_name;
        if (name->n_array_bounds > 0 || name->n_typmods > 0) {
            error_unsupported(backend, "DROP TYPE of anything but an enum");
        }
        const EnumTypeRow *type = lock_own_type(backend, name->names, name->n_names,
                                                LOCK_ACCESS_EXCLUSIVE, statement->missing_ok);
        if (type != NULL) {
            oid_list_append(backend->arena, &types, type->oid);
        }
    }
    const char *subject = types.count != 1 ? NULL
                                           : arena_format(backend->arena, "type %s",
                                                          type_describe(backend, types.items[0]));
    for (int i = 0; i < types.count; i++) {
        enum_ddl_drop(removal, types.items[i]);
    }
    removal_finish(removal, subject);
}
