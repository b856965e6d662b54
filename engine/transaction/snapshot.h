/* snapshot.h: which transactions' work a statement sees. */
#pragma once

#include "engine/base/backend.h"

typedef struct Snapshot Snapshot;

/*
 * Each of these sees this transaction's earlier commands, and keeps the row versions that it can
 * see from being reclaimed until `owner` is reset.
 */

/* A new one under READ COMMITTED; under REPEATABLE READ, that of the first such call. */
const Snapshot *snapshot_for_statement(Backend *backend, Arena *owner);

/* All that has committed by now, at any isolation level. For catalogs and integrity checks. */
const Snapshot *snapshot_latest(Backend *backend, Arena *owner);
