/*
 * sync_without_fsync.c: the sync_without_fsync strategies: how far a request travels when no fsync
 * will come of it. In PostgreSQL it goes all the way, and only the system call is left out.
 */
#include "engine/base/strategies.h"
#include "engine/storage/sync_queue.h"

static bool passes_with_queue(void)
{
    return true;
}

static bool passes_when_checkpointer_drops(SyncStage stage)
{
    return stage != SYNC_STAGE_ABSORB;
}

static bool passes_when_backend_skips(SyncStage stage)
{
    return stage != SYNC_STAGE_SEND;
}

bool sync_without_fsync_passes(const Engine *engine, SyncRequestKind kind, SyncStage stage)
{
    /* Skipping an unlink would leave the file behind. */
    if (engine->settings.fsync || kind == SYNC_REQUEST_UNLINK) {
        return true;
    }
    switch (strategy_sync_without_fsync(&engine->settings)) {
    case SYNC_WITHOUT_FSYNC_QUEUE:
        return passes_with_queue();
    case SYNC_WITHOUT_FSYNC_CHECKPOINTER_DROPS:
        return passes_when_checkpointer_drops(stage);
    case SYNC_WITHOUT_FSYNC_BACKEND_SKIPS:
        return passes_when_backend_skips(stage);
    }
    __builtin_unreachable();
}
