/* schema_ddl.c: CREATE SCHEMA, its OWNER TO, and SET SCHEMA. In PostgreSQL: schemacmds.c. */
#include "engine/catalog/roles.h"
#include "executor/commands/common/naming.h"
#include "executor/commands/common/relation_ddl.h"
#include "executor/commands/common/rows.h"
#include "executor/commands/common/target.h"
#include "executor/commands/statements.h"

/* That takes the CREATE privilege on the database, which nobody can be granted here. */
static void check_may_create_schemas(Backend *backend)
{
    if (!role_is_superuser(backend)) {
        error_raise(backend, SQLSTATE_INSUFFICIENT_PRIVILEGE, "permission denied for database");
    }
}

void command_create_schema(Backend *backend, const PgQuery__CreateSchemaStmt *statement)
{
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
    }
}

void command_alter_schema_owner(Backend *backend, const PgQuery__AlterOwnerStmt *statement)
{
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
    lock_relation(backend, oid, LOCK_ACCESS_EXCLUSIVE);
    ClassRow *relation = rows_find(backend, CLASS_BY_OID, oid);
    if (relation == NULL) {
        return;
    }
    set_schema(backend, relation, schema);
    List indexes = rows_list(backend, INDEX_BY_TABLE, oid);
    list_for_each (const IndexRow, index, &indexes) {
        set_schema(backend, relations_reserve_row(backend, index->oid), schema);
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

static void check_moves_by_itself(Backend *backend, const ClassRow *relation)
{
    if (class_is_index(relation)) {
        error_raise(backend, SQLSTATE_WRONG_OBJECT_TYPE, "cannot change schema of index \"%s\"",
                    relation->name);
    }
    const SequenceRow *sequence = rows_find(backend, SEQUENCE_BY_OID, relation->oid);
    if (sequence != NULL && sequence->table != INVALID_OID) {
        error_raise(backend, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "cannot move an owned sequence into another schema");
    }
}

void command_set_schema(Backend *backend, const PgQuery__AlterObjectSchemaStmt *statement)
{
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
    check_moves_by_itself(backend, relation);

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
