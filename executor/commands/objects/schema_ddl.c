/* schema_ddl.c: CREATE SCHEMA, its OWNER TO, and SET SCHEMA. In PostgreSQL: schemacmds.c. */
#include "engine/types/quote.h"
#include "executor/commands/command.h"
#include "executor/commands/handlers.h"
#include "executor/commands/objects/enum_ddl.h"

/* That takes the CREATE privilege on the database, which nobody can be granted here. */
static void check_may_create_schemas(Backend *backend)
{
    if (!role_is_superuser(backend)) {
        error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE, "permission denied for database");
    }
}

/* The name of what a statement inside CREATE SCHEMA creates, or of its table. NULL for GRANT. */
static const PgQuery__RangeVar *relation_of_element(const PgQuery__Node *element)
{
    switch (element->node_case) {
    case PG_QUERY__NODE__NODE_CREATE_SEQ_STMT:
        return element->create_seq_stmt->sequence;
    case PG_QUERY__NODE__NODE_CREATE_STMT:
        return element->create_stmt->relation;
    case PG_QUERY__NODE__NODE_VIEW_STMT:
        return element->view_stmt->view;
    case PG_QUERY__NODE__NODE_INDEX_STMT:
        return element->index_stmt->relation;
    case PG_QUERY__NODE__NODE_CREATE_TRIG_STMT:
        return element->create_trig_stmt->relation;
    default:
        return NULL;
    }
}

static void run_element(Backend *backend, const ParsedStatement *parsed,
                        const PgQuery__Node *element, const char *schema)
{
    const PgQuery__RangeVar *name = relation_of_element(element);
    if (name != NULL && name->schemaname[0] != '\0' && strcmp(name->schemaname, schema) != 0) {
        error_raise(backend, SQLSTATE_INVALID_SCHEMA_DEFINITION,
                    "CREATE specifies a schema (%s) different from the one being created (%s)",
                    name->schemaname, schema);
    }
    if (name != NULL && name->relpersistence[0] == PERSISTENCE_TEMPORARY) {
        error_raise(backend, SQLSTATE_INVALID_TABLE_DEFINITION,
                    "cannot create temporary relation in non-temporary schema");
    }
    bool is_on_table = NODE_IS(element, INDEX_STMT) || NODE_IS(element, CREATE_TRIG_STMT);
    if (is_on_table &&
        rows_find_class(backend, schema_find(backend, schema, false), name->relname) == NULL) {
        error_raise(backend, SQLSTATE_UNDEFINED_TABLE, "relation \"%s.%s\" does not exist", schema,
                    name->relname);
    }
    ParsedStatement own = *parsed;
    own.tree = element;
    command_run(backend, &own, true);
}

/*
 * They run as the schema's owner, with the schema first in the path, and by kind, so that each can
 * name those of an earlier kind. After an error, the rollback restores both settings.
 */
static void run_elements(Backend *backend, const ParsedStatement *parsed,
                         const NamespaceRow *schema)
{
    static const PgQuery__Node__NodeCase KINDS[] = {
        PG_QUERY__NODE__NODE_CREATE_SEQ_STMT,  PG_QUERY__NODE__NODE_CREATE_STMT,
        PG_QUERY__NODE__NODE_VIEW_STMT,        PG_QUERY__NODE__NODE_INDEX_STMT,
        PG_QUERY__NODE__NODE_CREATE_TRIG_STMT, PG_QUERY__NODE__NODE_GRANT_STMT,
    };
    const PgQuery__CreateSchemaStmt *statement = parsed->tree->create_schema_stmt;
    SettingValues before = backend->settings;
    const char *path =
        arena_format(backend->arena, "%s%s%s", quote_name(backend->arena, schema->name),
                     before.search_path[0] == '\0' ? "" : ", ", before.search_path);
    settings_change(backend, "search_path", path, SCOPE_TRANSACTION);
    const AuthidRow *owner = rows_get(backend, AUTHID_BY_OID, schema->owner);
    settings_change_role(backend, owner->oid, owner->is_superuser, SCOPE_TRANSACTION);
    for (int kind = 0; kind < ARRAY_LENGTH(KINDS); kind++) {
        for (size_t i = 0; i < statement->n_schema_elts; i++) {
            if (statement->schema_elts[i]->node_case == KINDS[kind]) {
                run_element(backend, parsed, statement->schema_elts[i], schema->name);
            }
        }
    }
    settings_change_role(backend, before.role, before.is_superuser, SCOPE_TRANSACTION);
    settings_change(backend, "search_path", before.search_path, SCOPE_TRANSACTION);
}

void command_create_schema(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__CreateSchemaStmt *statement = parsed->tree->create_schema_stmt;
    check_may_create_schemas(backend);
    NamespaceRow schema = {
        .name = node_optional_string(statement->schemaname),
        .owner = statement->authrole == NULL ? backend->settings.role
                                             : target_role(backend, statement->authrole),
    };
    target_hold_role(backend, schema.owner);
    if (schema.name == NULL) {
        schema.name = role_name(backend, backend->arena, schema.owner);
    }
    if (naming_schema_is_free(backend, schema.name, statement->if_not_exists)) {
        schema.oid = catalog_new_oid(backend);
        catalog_insert(backend, PG_NAMESPACE, &schema);
        if (statement->n_schema_elts > 0) {
            run_elements(backend, parsed, &schema);
        }
    }
}

void command_alter_owner(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__AlterOwnerStmt *statement = parsed->tree->alter_owner_stmt;
    if (statement->object_type == PG_QUERY__OBJECT_TYPE__OBJECT_TYPE) {
        enum_ddl_alter_owner(backend, statement);
        return;
    }
    NamespaceRow *schema = target_lock_own_schema(backend, node_string(statement->object),
                                                  LOCK_ACCESS_EXCLUSIVE, false);
    Oid owner = target_new_owner(backend, statement->newowner);
    if (owner != schema->owner) {
        check_may_create_schemas(backend);
        privileges_change_owner(backend, schema->oid, schema->owner, owner);
        schema->owner = owner;
        catalog_update(backend, PG_NAMESPACE, schema);
    }
}

static void set_schema(Backend *backend, ClassRow *relation, Oid schema)
{
    naming_is_free(backend, schema, relation->name, false);
    relation->schema = schema;
    catalog_update(backend, PG_CLASS, relation);
}

/* A table takes its constraints, indexes and sequences along, but not its partitions. */
static void move_relation(Backend *backend, Oid oid, Oid schema)
{
    ClassRow *relation = rows_lock_class(backend, oid, LOCK_ACCESS_EXCLUSIVE);
    if (relation == NULL) {
        return;
    }
    set_schema(backend, relation, schema);
    List indexes = rows_list(backend, INDEX_BY_TABLE, oid);
    list_for_each (const IndexRow, index, &indexes) {
        set_schema(backend, relation_ddl_reserve_row(backend, index->oid), schema);
    }
    List constraints = rows_list(backend, CONSTRAINT_BY_TABLE, oid);
    list_for_each (ConstraintRow, constraint, &constraints) {
        constraint->schema = schema;
        catalog_update(backend, PG_CONSTRAINT, constraint);
    }
    List sequences = rows_list(backend, SEQUENCE_BY_TABLE, oid);
    list_for_each (const SequenceRow, sequence, &sequences) {
        move_relation(backend, sequence->oid, schema);
    }
}

void command_set_schema(Backend *backend, const ParsedStatement *parsed)
{
    const PgQuery__AlterObjectSchemaStmt *statement = parsed->tree->alter_object_schema_stmt;
    TargetKind kind = target_kind_of(statement->object_type);
    Target target = {
        .kind = kind == TARGET_TABLE ? TARGET_ANY : kind,
        .mode = LOCK_ACCESS_EXCLUSIVE,
        .is_optional = statement->missing_ok,
    };
    const ClassRow *relation = target_lock_to_alter(backend, statement->relation, target);
    if (relation == NULL) {
        return;
    }
    if (class_is_index(relation)) {
        error_raise(backend, SQLSTATE_WRONG_OBJECT_TYPE, "cannot change schema of index \"%s\"",
                    relation->name);
    }
    const SequenceRow *sequence = rows_find(backend, SEQUENCE_BY_OID, relation->oid);
    if (sequence != NULL && sequence->table != INVALID_OID) {
        error_raise(backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "cannot move an owned sequence into another schema");
    }

    RelationName name = {.schema = statement->newschema, .name = relation->name, .location = -1};
    Persistence persistence = PERSISTENCE_PERMANENT;
    Oid schema = schema_for_creation(backend, &name, &persistence);
    if (persistence == PERSISTENCE_TEMPORARY || relation->persistence == PERSISTENCE_TEMPORARY) {
        error_raise(backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "cannot move objects into or out of temporary schemas");
    }
    if (schema != relation->schema) {
        move_relation(backend, relation->oid, schema);
    }
}
