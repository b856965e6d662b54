/*
 * disk.h: relation files on disk, in segments of 1 GB. In PostgreSQL: md.c and fd.c. Callers hold
 * latches or mutexes, so a failure comes back as an errno value, to be raised after letting go.
 */
#pragma once

#include "engine/storage/page.h"

enum {
    BLOCKS_PER_SEGMENT = (1 << 30) / PAGE_BYTES,
    DISK_DAMAGED = -1, /* In place of an errno value: the bytes are missing or wrong. */
};

typedef struct Segment {
    FileNumber file;
    uint32_t number;
} Segment;

typedef struct FileName {
    char text[32];
} FileName;

void disk_start(Backend *boot);

/* Verifies the checksum. Counts: pages_read. */
int disk_read(Backend *backend, FileNumber file, BlockNumber block, Page *page);

/* Adds the checksum. This and the next ask the checkpointer for a sync. */
int disk_write(Backend *backend, FileNumber file, BlockNumber block, const Page *page);

/* Extends a segment, and claims the space: a full disk shows now, not when a page is evicted. */
int disk_allocate(Backend *backend, FileNumber file, BlockNumber first, BlockNumber count);

/* Frees the space now, and has the checkpointer forget the file's syncs and later unlink it. */
void disk_discard(Backend *backend, FileNumber file, BlockNumber block_count);

/* For a failure of the first three. `action` is a verb: "read". */
_Noreturn void disk_raise(Backend *backend, int error, const char *action, FileNumber file,
                          BlockNumber block);

/* Within the data directory: "base/1024", then "base/1024.1". */
FileName disk_segment_name(Segment segment);
