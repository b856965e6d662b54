/* statements.h: one function for each kind of statement, for command.c to choose among. */
#pragma once

#include "engine/catalog/relation.h"
#include "planner/parse/parse_nodes.h"

/* The first gives NULL if IF NOT EXISTS applies, and the second gives the command tag. */
const ClassRow *command_create_table(Backend *backend, const PgQuery__CreateStmt *statement);
const char *command_create_table_as(Backend *backend, const ParsedStatement *parsed);

void command_alter_table(Backend *backend, const PgQuery__AlterTableStmt *statement);
void command_rename(Backend *backend, const PgQuery__RenameStmt *statement);
void command_set_schema(Backend *backend, const PgQuery__AlterObjectSchemaStmt *statement);
void command_create_index(Backend *backend, const PgQuery__IndexStmt *statement);
void command_create_sequence(Backend *backend, const PgQuery__CreateSeqStmt *statement);
void command_alter_sequence(Backend *backend, const PgQuery__AlterSeqStmt *statement);
void command_create_trigger(Backend *backend, const PgQuery__CreateTrigStmt *statement);
void command_create_schema(Backend *backend, const ParsedStatement *parsed);
void command_alter_schema_owner(Backend *backend, const PgQuery__AlterOwnerStmt *statement);
void command_comment(Backend *backend, const PgQuery__CommentStmt *statement);
void command_drop(Backend *backend, const PgQuery__DropStmt *statement);
void command_drop_owned(Backend *backend, const PgQuery__DropOwnedStmt *statement);
void command_truncate(Backend *backend, const PgQuery__TruncateStmt *statement);
void command_vacuum(Backend *backend, const PgQuery__VacuumStmt *statement,
                    bool in_transaction_block);
void command_lock(Backend *backend, const PgQuery__LockStmt *statement);
void command_checkpoint(Backend *backend);
void command_create_role(Backend *backend, const PgQuery__CreateRoleStmt *statement);
void command_alter_role(Backend *backend, const PgQuery__AlterRoleStmt *statement);
void command_drop_role(Backend *backend, const PgQuery__DropRoleStmt *statement);
void command_grant_role(Backend *backend, const PgQuery__GrantRoleStmt *statement);
void command_grant(Backend *backend, const PgQuery__GrantStmt *statement);
