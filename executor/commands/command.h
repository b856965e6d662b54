/* command.h: statements that are not planned: DDL, TRUNCATE, VACUUM, LOCK, GRANT, CHECKPOINT. */
#pragma once

#include "planner/parse/parse.h"

/*
 * Runs the statement in the current transaction, with backend->arena for scratch, and returns its
 * command tag. The connection must have no execution open, since its tables may change or go.
 * Raises 0A000 for a statement that it does not know.
 */
const char *command_run(Backend *backend, const ParsedStatement *parsed, bool in_transaction_block);

/* The ON COMMIT actions of temporary tables: the first step of a commit. May raise. */
void command_before_commit(Backend *backend);

/* Drops the connection's temporary schema and all in it, in the current transaction. */
void command_drop_temporary_tables(Backend *backend);

/* The same for every temporary schema. For start-up, when they are what a crash left behind. */
void command_drop_leftover_tables(Backend *backend);
