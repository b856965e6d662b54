/* commit.c: commit and abort, each a plain sequence. */
#include "frontend/connection/commit.h"

#include "engine/base/injection.h"
#include "engine/base/settings.h"
#include "engine/transaction/invalidation.h"
#include "engine/transaction/lock.h"
#include "engine/transaction/transaction.h"
#include "executor/commands/command.h"
#include "frontend/connection/portal.h"

/* Portals and scratch memory pin snapshots and relations, which must not outlast the locks. */
static void release_pins(Backend *backend)
{
    if (backend->connection != NULL) {
        portal_close_all(backend->connection);
    }
    arena_reset(backend->arena);
}

static void finish_transaction(Backend *backend, bool is_commit)
{
    phase_enter(backend, PHASE_RELEASE);
    lock_release_all(backend);
    transaction_drop_files(backend);
    transaction_end(backend);
    settings_end_transaction(backend, is_commit);
    backend->transaction_time = 0;
    backend->memory.is_critical = false;
}

void commit_transaction(Backend *backend)
{
    if (!backend->transaction->is_open) {
        return;
    }
    phase_enter(backend, PHASE_COMMIT);
    release_pins(backend);
    command_before_commit(backend);
    arena_reset(backend->arena);
    injection_point(backend, INJECTION_BEFORE_COMMIT);

    backend->memory.is_critical = true;
    transaction_commit(backend);
    invalidation_send(backend);
    finish_transaction(backend, true);
}

void abort_transaction(Backend *backend)
{
    if (!backend->transaction->is_open) {
        release_pins(backend);
        return;
    }
    phase_enter(backend, PHASE_COMMIT);
    backend->memory.is_critical = true;
    transaction_abort(backend);
    release_pins(backend);
    invalidation_undo(backend);
    finish_transaction(backend, false);
}
