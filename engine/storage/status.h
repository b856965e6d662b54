/* status.h: what became of each transaction, in two bits. In PostgreSQL: clog.c. */
#pragma once

#include "engine/base/backend.h"

typedef enum TransactionStatus {
    TRANSACTION_IN_PROGRESS,
    TRANSACTION_COMMITTED,
    TRANSACTION_ABORTED, /* Also by a crash. */
} TransactionStatus;

enum {
    FIRST_TRANSACTION = 1
};

void status_start(Backend *boot);

/* For an id that was given out. It takes no lock, and sees no commit before a snapshot could. */
TransactionStatus status_get(const Engine *engine, TransactionId id);

/* The id that the next transaction will get. */
TransactionId status_next_id(const Engine *engine);

/* The caller lets only one thread at a time into these two. */
TransactionId status_assign_id(Engine *engine);
void status_mark_ended(Engine *engine, TransactionId id, bool is_committed);

/*
 * The stored form is one bit for each transaction: whether the log has its commit record. The log
 * sets the bit as it takes the record, so a checkpoint never misses a commit that it passes over.
 */
void status_mark_logged(Engine *engine, TransactionId id);

/* Word `index` holds the bits of the 64 ids from 64 * index. */
_Atomic uint64_t *status_stored_word(const Engine *engine, uint64_t index);

/* Recovery moves the next id forward, and at its end aborts all that did not commit. */
void status_advance(Engine *engine, TransactionId next_id);
void status_end_all(Engine *engine);
