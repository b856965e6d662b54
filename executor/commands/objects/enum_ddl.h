/* enum_ddl.h: enum types as objects that belong to schemas and roles. */
#pragma once

#include "executor/commands/objects/removal.h"

void enum_ddl_alter_owner(Backend *backend, const PgQuery__AlterOwnerStmt *statement);
void enum_ddl_drop_named(Removal *removal, const PgQuery__DropStmt *statement);

/* Call these after the relations that go too, whose columns would count as dependents. */
void enum_ddl_drop(Removal *removal, Oid type);
void enum_ddl_drop_in_schema(Removal *removal, const NamespaceRow *schema);
