/* sync_forget.h: the checkpointer's table of pending syncs. In PostgreSQL: pendingOps. */
#pragma once

#include "engine/storage/chain_table.h"
#include "engine/storage/disk.h"

/* One segment, or under sync_forget = by_relation all those of a file that need a sync. */
typedef struct PendingSync {
    ChainEntry entry;
    FileNumber file;
    uint32_t first_segment;
    uint32_t last_segment;
    bool is_cancelled; /* The entry then stays until the next checkpoint. */
} PendingSync;

ChainKey sync_forget_key(const Backend *checkpointer, Segment segment);

/* Cancels the syncs of a dropped file, which ended with `last`. Counts: sync_entries_scanned. */
void sync_forget(Backend *checkpointer, ChainTable *pending, Segment last);
