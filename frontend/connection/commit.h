/* commit.h: the steps that end a transaction. In PostgreSQL: CommitTransaction, AbortTransaction.
 */
#pragma once

#include "engine/base/backend.h"

/* Both do nothing if none is open. If the first raises, the caller owes the second. */
void commit_transaction(Backend *backend);
void abort_transaction(Backend *backend);
