/* handlers.h: one function for each kind of statement, for command.c to choose among. */
#pragma once

#include "executor/commands/common/toolkit.h"

typedef void CommandHandler(Backend *backend, const ParsedStatement *parsed);

CommandHandler command_create_table;
CommandHandler command_alter_table;
CommandHandler command_rename;
CommandHandler command_set_schema;
CommandHandler command_alter_owner;
CommandHandler command_create_index;
CommandHandler command_create_view;
CommandHandler command_create_sequence;
CommandHandler command_alter_sequence;
CommandHandler command_create_trigger;
CommandHandler command_create_schema;
CommandHandler command_create_enum;
CommandHandler command_alter_enum;
CommandHandler command_comment;
CommandHandler command_drop;
CommandHandler command_drop_owned;
CommandHandler command_truncate;
CommandHandler command_create_role;
CommandHandler command_alter_role;
CommandHandler command_drop_role;
CommandHandler command_grant_role;
CommandHandler command_grant;

/* Returns the command tag, which counts the rows. */
const char *command_create_table_as(Backend *backend, const ParsedStatement *parsed);

/* These change no definition, and so may run in a read-only transaction. */
void command_vacuum(Backend *backend, const PgQuery__VacuumStmt *statement,
                    bool in_transaction_block);
void command_lock(Backend *backend, const PgQuery__LockStmt *statement);
void command_checkpoint(Backend *backend);

/* ALTER VIEW ... SET (...) and RESET (...). */
void view_ddl_change_options(Backend *backend, Oid view, const PgQuery__List *options,
                             bool is_reset);
