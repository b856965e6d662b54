/* pending_syncs.h: what the checkpointer has yet to sync and unlink. In PostgreSQL: pendingOps. */
#pragma once

#include "engine/storage/chain_table.h"
#include "engine/storage/sync_queue.h"

/* One segment, or under sync_forget = by_relation all those of a file that need a sync. */
typedef struct PendingSync {
    ChainEntry entry;
    FileNumber file;
    uint32_t first_segment;
    uint32_t last_segment;
    bool is_cancelled; /* The entry then stays until the next checkpoint. */
} PendingSync;

/* The checkpointer's alone, so it needs no lock. */
typedef struct PendingSyncs {
    Backend *backend;
    ChainTable table;
    Segment *unlinks;
    int unlink_count;
    int unlink_capacity;
} PendingSyncs;

PendingSyncs pending_syncs_create(Backend *checkpointer);

/* Moves the queue's requests here. */
void pending_syncs_absorb(PendingSyncs *pending);

/* Syncs every segment that was written before this call. If it raises, the rest stay pending. */
void pending_syncs_sync(PendingSyncs *pending);

/* Unlinks the segments of the oldest `count` requests. */
void pending_syncs_unlink(PendingSyncs *pending, int count);

/* sync_forget.c */

ChainKey sync_forget_key(const PendingSyncs *pending, Segment segment);

/* Cancels the syncs of a dropped file, which ended with `last`. Counts: sync_entries_scanned. */
void sync_forget(PendingSyncs *pending, Segment last);
