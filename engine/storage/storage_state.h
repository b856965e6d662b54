/* storage_state.h: how the parts of this folder find each other. Not for the layers above. */
#pragma once

#include "engine/storage/page.h"

typedef struct Storage {
    struct BufferPool *pool;
    struct FileTable *files;
    struct OpenSegment *open_segments;
    struct StatusTable *status;
    struct Log *log; /* NULL for a temporary database. */
    struct SyncQueue *sync_queue;
    struct Checkpointer *checkpointer;

    const char *path;
    int directory; /* Its descriptor, which also holds the lock against other engines. */

    _Atomic Oid next_oid;
    _Atomic FileNumber next_file;
} Storage;

typedef struct BackendStorage {
    struct BufferPool *pool;
    struct Log *log;

    bool is_changing;
    int changed_page_count; /* They are listed only for a log. */
    struct ChangedPage *changed_pages;

    uint64_t latches_taken; /* Since it connected. */
    int latch_count;
    struct BufferHeader *latches[BUFFER_MAX_LATCHES];
} BackendStorage;

/* Creates one under TMPDIR, which is removed with the engine. */
void storage_open_temporary_directory(Backend *boot);

void page_change_attach(Backend *backend);

/* Counts one up. Raises rather than wrap around. */
uint32_t storage_take_number(Backend *backend, _Atomic uint32_t *next, const char *what);
