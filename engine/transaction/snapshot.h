/* snapshot.h: which transactions' work a statement sees. In PostgreSQL: snapmgr.c. */
#pragma once

#include "engine/base/backend.h"

typedef struct Snapshot {
    Backend *backend;
    CommandId command;          /* It sees its own transaction's commands before this one. */
    TransactionId oldest;       /* All before this one had ended. In PostgreSQL: xmin. */
    TransactionId first_unseen; /* None from here on had begun. In PostgreSQL: xmax. */
    struct Snapshot *previous;
    struct Snapshot *next;
    int running_count;
    TransactionId running[];
} Snapshot;

/*
 * Each of these sees this transaction's earlier commands, and keeps the row versions that it can
 * see from being reclaimed until `owner` is reset.
 */

/* A new one under READ COMMITTED; under REPEATABLE READ, that of the first such call. */
const Snapshot *snapshot_for_statement(Backend *backend, Arena *owner);

/* All that has committed by now, at any isolation level. For catalogs and integrity checks. */
const Snapshot *snapshot_latest(Backend *backend, Arena *owner);

/* Whether it sees what that command of that transaction did, be it its own or another. */
bool snapshot_sees(const Snapshot *snapshot, TransactionId id, CommandId command);

/*
 * Every transaction before the horizon has ended, and if it committed, every snapshot sees it, now
 * and later. Costs one load: it is worked out whenever this connection takes a snapshot.
 */
TransactionId snapshot_horizon(const Backend *backend);
