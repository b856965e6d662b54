/*
 * sync_queue.h: the bounded queue by which connections tell the checkpointer what to sync, forget
 * and unlink. In PostgreSQL: ForwardSyncRequest. Each request counts in sync_requests_sent.
 */
#pragma once

#include "engine/storage/disk.h"

typedef enum SyncRequestKind {
    SYNC_REQUEST_SYNC,
    SYNC_REQUEST_FORGET, /* The file's segments up to and with this one. */
    SYNC_REQUEST_UNLINK,
} SyncRequestKind;

typedef struct SyncRequest {
    SyncRequestKind kind;
    Segment segment;
} SyncRequest;

/* `wake_reader` is called whenever the queue becomes half full. */
void sync_queue_start(Backend *boot, void (*wake_reader)(const Engine *));

/* If the queue stays full, the caller syncs the segment itself. Returns an errno value. */
int sync_queue_request_sync(Backend *backend, Segment segment);

/* For what only the checkpointer can do. Waits for room, so the caller must hold no latch. */
void sync_queue_request(Backend *backend, SyncRequestKind kind, Segment segment);

/* For the checkpointer: empties the queue. The requests last until the next call. */
const SyncRequest *sync_queue_take(const Engine *engine, int *count);

/* sync_without_fsync.c */

typedef enum SyncStage {
    SYNC_STAGE_SEND,   /* A connection is about to queue the request. */
    SYNC_STAGE_ABSORB, /* The checkpointer is about to enter it in its table. */
} SyncStage;

/* Whether the request goes on from that stage. */
bool sync_without_fsync_passes(const Engine *engine, SyncRequestKind kind, SyncStage stage);
