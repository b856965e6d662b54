/* running.h: which transactions are running. Private to this folder. In PostgreSQL: ProcArray. */
#pragma once

#include "engine/base/backend.h"
#include "engine/storage/spinlock.h"
#include "engine/storage/status.h"

/* One for each connection number. */
typedef struct RunningSlot {
    TransactionId id; /* INVALID_TRANSACTION for none, here and below. */

    /* The least `oldest` of the connection's snapshots. Rising or clearing needs no lock. */
    _Atomic TransactionId oldest_needed;
} RunningSlot;

/* A transaction begins and ends in one step under `lock`, as far as any snapshot can tell. */
typedef struct TransactionManager {
    Spinlock lock;
    int slots_in_use; /* The slots from here on are empty. */
    RunningSlot slots[];
} TransactionManager;

static inline RunningSlot *running_slot(const Backend *backend)
{
    return &backend->engine->transactions->slots[backend->number];
}
