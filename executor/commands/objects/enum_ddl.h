/* enum_ddl.h: enum types as objects that belong to schemas and roles. */
#pragma once

#include "executor/commands/objects/removal.h"
#include "planner/parse/parse_nodes.h"

void enum_ddl_create(Backend *backend, const PgQuery__CreateEnumStmt *statement);

/* ADD VALUE and RENAME VALUE. */
void enum_ddl_alter(Backend *backend, const PgQuery__AlterEnumStmt *statement);
void enum_ddl_alter_owner(Backend *backend, const PgQuery__AlterOwnerStmt *statement);

void enum_ddl_drop_named(Removal *removal, const PgQuery__DropStmt *statement);

/* Call these after the relations that go too, whose columns would count as dependents. */
void enum_ddl_drop(Removal *removal, Oid type);
void enum_ddl_drop_in_schema(Removal *removal, const NamespaceRow *schema);
