/* handlers.h: one function for each kind of statement, for command.c to choose among. */
#pragma once

#include "executor/commands/common/toolkit.h"

typedef void Handler(Backend *backend, const ParsedStatement *parsed);

Handler command_create_table;
Handler command_alter_table;
Handler command_rename;
Handler command_set_schema;
Handler command_alter_owner;
Handler command_create_index;
Handler command_create_view;
Handler command_create_sequence;
Handler command_alter_sequence;
Handler command_create_trigger;
Handler command_create_schema;
Handler command_create_enum;
Handler command_alter_enum;
Handler command_comment;
Handler command_drop;
Handler command_drop_owned;
Handler command_truncate;
Handler command_create_role;
Handler command_alter_role;
Handler command_drop_role;
Handler command_grant_role;
Handler command_grant;

/* Returns the command tag, which counts the rows. */
const char *command_create_table_as(Backend *backend, const ParsedStatement *parsed);

/* These change no definition, and so may run in a read-only transaction. */
void command_vacuum(Backend *backend, const PgQuery__VacuumStmt *statement,
                    bool in_transaction_block);
void command_lock(Backend *backend, const PgQuery__LockStmt *statement);
void command_checkpoint(Backend *backend);

/* ALTER VIEW ... SET (...) and RESET (...). */
void views_change_options(Backend *backend, Oid view, const PgQuery__List *options, bool is_reset);
