/* schemas.c: CREATE SCHEMA and ALTER SCHEMA ... OWNER TO. In PostgreSQL: schemacmds.c. */
#include "engine/catalog/roles.h"
#include "executor/commands/naming.h"
#include "executor/commands/rows.h"
#include "executor/commands/statements.h"
#include "executor/commands/target.h"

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
