/* status.h: what became of each transaction, in two bits. In PostgreSQL: clog.c. */
#pragma once

#include "engine/base/backend.h"

typedef enum TransactionStatus {
    TRANSACTION_IN_PROGRESS,
    TRANSACTION_COMMITTED,
    TRANSACTION_ABORTED, /* Also by a crash. */
} TransactionStatus;
