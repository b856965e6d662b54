/*
 * buffer_pool.h: the frames behind buffer.h, the map from blocks to frames, and the clock that
 * evicts. Not for the layers above. In PostgreSQL: buf_internals.h.
 */
#pragma once

#include "engine/storage/page.h"
#include "engine/storage/shared_memory.h"

/* The file number above the block number. Zero for a frame that holds no page. */
typedef uint64_t BufferTag;

/* The bits of a frame's state. Under an exclusive latch, only its holder changes them. */
enum {
    BUFFER_SHARER = 1,
    BUFFER_SHARERS = 0xFFFF,
    BUFFER_EXCLUSIVE = 1 << 16,
    BUFFER_LATCHED = BUFFER_SHARERS | BUFFER_EXCLUSIVE,
    BUFFER_DIRTY = 1 << 17,
    BUFFER_USE = 1 << 18, /* The clock's count of recent uses, up to three. */
    BUFFER_USES = 3 << 18,
};

typedef struct BufferHeader {
    _Atomic BufferTag tag; /* Changes only under an exclusive latch. */
    _Atomic uint32_t state;
    _Atomic uint32_t next; /* In its slot of the map or in the free list: an index, or 0. */
} BufferHeader;

enum {
    /* The gap keeps the first bytes of all pages from competing for the same few cache sets. */
    FRAME_BYTES = PAGE_BYTES + 64,
    MAP_LOCK_COUNT = 128,
};

typedef struct BufferPool {
    BufferHeader *headers; /* Indexes run from 1 to frame_count. */
    char *frames;
    _Atomic uint32_t *map;
    uint32_t map_mask;
    uint32_t frame_count;

    Spinlock map_locks[MAP_LOCK_COUNT]; /* To change a slot, or to be sure of a miss. */

    Spinlock clock_lock;  /* For the next three. */
    uint32_t first_free;  /* Free frames stay latched exclusively. */
    uint32_t frames_used; /* The rest have never been touched, and so take no memory. */
    uint32_t clock_hand;
} BufferPool;

void buffer_pool_start(Backend *boot);

static inline BufferTag buffer_tag(FileNumber file, BlockNumber block)
{
    return (BufferTag)file << 32 | block;
}

static inline FileNumber buffer_tag_file(BufferTag tag)
{
    return (FileNumber)(tag >> 32);
}

static inline BlockNumber buffer_tag_block(BufferTag tag)
{
    return (BlockNumber)tag;
}

static inline Page *buffer_pool_page(const BufferPool *pool, const BufferHeader *header)
{
    return (Page *)(pool->frames + (header - pool->headers - 1) * FRAME_BYTES);
}

static inline BufferHeader *buffer_pool_header(const BufferPool *pool, const Page *page)
{
    return &pool->headers[(size_t)((const char *)page - pool->frames) / FRAME_BYTES + 1];
}

/* The frame may be given to another page until it is latched. */
BufferHeader *buffer_pool_find(BufferPool *pool, BufferTag tag);

/* Fails if the latch is not free, or if the frame no longer holds `tag`. */
bool buffer_pool_try_latch(BufferHeader *header, BufferTag tag, LatchMode mode);

/* Waits for the latch, and fails only if the frame no longer holds `tag`. */
bool buffer_pool_latch(BufferHeader *header, BufferTag tag, LatchMode mode);
void buffer_pool_unlatch(BufferHeader *header);

/* With an exclusive latch. */
void buffer_pool_mark_dirty(BufferHeader *header);

/* For recovery: puts a page of zeros in the pool without reading the disk's, which may be torn. */
void buffer_pool_clear_page(Backend *backend, FileNumber file, BlockNumber block);

/* Takes back a frame that is latched exclusively, and forgets its page without writing it. */
void buffer_pool_free_frame(BufferPool *pool, BufferHeader *header);

/* For a checkpoint: writes the frame's page if it is dirty, and says whether it was. May raise. */
bool buffer_pool_flush(Backend *backend, BufferHeader *header);

/*
 * drop_buffers.c: removes the files' pages from the pool. Writes nothing, never raises, and may
 * reorder `files`. Counts: buffer_headers_scanned.
 */
void drop_buffers(Backend *backend, FileNumber *files, int count);
