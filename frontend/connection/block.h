/* block.h: transaction blocks and implicit transactions. In PostgreSQL: the top half of xact.c. */
#pragma once

#include "frontend/connection/connection.h"

/* Both do nothing if no transaction is open. If the first raises, the caller owes the second. */
void block_commit_transaction(Backend *backend);
void block_abort_transaction(Backend *backend);

/* Whether the statement may run in a block that has failed. */
bool block_is_exit(const PgQuery__Node *tree);

/* Opens a transaction if none is open. In a failed block, raises 25P02 unless `is_exit`. */
void block_enter(ExeclabConnection *connection, bool is_exit);

/* Whether a statement is inside BEGIN, or one of several in a query. */
bool block_is_open(const ExeclabConnection *connection);

/* Commits the open transaction, unless a block holds it. */
void block_commit_implicit(ExeclabConnection *connection);

/* BEGIN, COMMIT and their kin. Returns the tag. Ending the transaction may free the tree. */
const char *block_run(ExeclabConnection *connection, const PgQuery__Node *tree);

/* Sets the transaction's "transaction_isolation" and so on. Returns false for other names. */
bool block_set_mode(Backend *backend, const char *name, const char *value);
