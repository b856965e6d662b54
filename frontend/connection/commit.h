/* commit.h: how a transaction ends. In PostgreSQL: CommitTransaction and AbortTransaction. */
#pragma once

#include "engine/base/backend.h"

/* Both do nothing if none is open. If the first raises, the caller owes the second. */
void commit_transaction(Backend *backend);
void abort_transaction(Backend *backend);
