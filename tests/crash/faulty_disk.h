/*
 * faulty_disk.h: a file layer under the engine that can lose power, fill up and fail. It remembers
 * how to undo every write, creation and rename until the fsync that makes it durable.
 */
#pragma once

#include "engine/base/identifiers.h"

typedef enum Fault {
    FAULT_NONE,
    FAULT_KILL,        /* SIGKILL, in the middle of a write if that is the call. */
    FAULT_POWER_LOSS,  /* The same, after undoing a random part of what was not synced. */
    FAULT_TOTAL_LOSS,  /* The same, after undoing all of it. */
    FAULT_FULL_DISK,   /* From then on, writes stop halfway with ENOSPC. */
    FAULT_WRITE_ERROR, /* The same with EIO. */
    FAULT_SYNC_ERROR,  /* From then on, fsync fails. */
} Fault;

/* Starts to watch the files of a data directory. Until then calls pass through, but for fsync. */
void faulty_disk_watch(const char *directory, uint64_t seed);

/* The fault strikes after `call_count` more calls that change files. It replaces any other. */
void faulty_disk_schedule(Fault fault, int call_count);

/* Strikes now. */
void faulty_disk_strike(Fault fault);

/* The next request to sync that file never reaches the checkpointer. */
void faulty_disk_lose_sync_request(FileNumber file);
