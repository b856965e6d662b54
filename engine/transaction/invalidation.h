/* invalidation.h: telling every connection's caches what DDL changed. In PostgreSQL: inval.c. */
#pragma once

#include "engine/base/backend.h"

/* The other kinds, above zero, are the catalog's to define. */
enum {
    INVALIDATE_EVERYTHING = 0
};

typedef struct Invalidation {
    int kind;
    Oid object;
    Oid detail;
} Invalidation;

/* Why a message arrives. */
typedef enum InvalidationCause {
    INVALIDATION_OWN_COMMAND,  /* This transaction made the change, and now sees it. */
    INVALIDATION_OWN_ABORT,    /* It made the change, which is now undone. Newest first. */
    INVALIDATION_OTHER_COMMIT, /* Each connection's own messages do not come back to it. */
} InvalidationCause;

/* Only marks things stale: it must not raise, take a lock or read a table. */
typedef void (*InvalidationHandler)(Backend *backend, const Invalidation *message,
                                    InvalidationCause cause);

void invalidation_set_handler(Backend *backend, InvalidationHandler handler);

/* For this connection when the command ends, for others at commit. Counts: invalidations_sent. */
void invalidation_register(Backend *backend, Invalidation message);

/*
 * Hands over what others have committed: one load if there is nothing. A reader that has fallen too
 * far behind gets INVALIDATE_EVERYTHING. Beginning a transaction and taking a new lock call it.
 */
void invalidation_accept(Backend *backend);

/* Never zero. It stays the same for as long as no message is handed over. */
uint64_t invalidation_position(const Backend *backend);

/* The steps of transaction_next_command, of a commit, and of an abort. */
void invalidation_end_command(Backend *backend);
void invalidation_send(Backend *backend);
void invalidation_undo(Backend *backend);

/* For assertions. */
bool invalidation_has_unsent(const Backend *backend);

/* For tests: leaves every connection too far behind, as a flood of messages would. */
void invalidation_overflow(Backend *backend);

/* For transaction.c. */
void invalidation_start(Backend *boot);
void invalidation_attach(Backend *backend);
