/*
 * drop_buffers.c: the drop_buffers strategies. In PostgreSQL: DropRelationsAllBuffers, which made a
 * pass for each relation up to 9.2, has used the threshold since 9.3, and since 14 looks blocks up
 * one by one, but only in recovery, where it can trust the sizes.
 */
#include "engine/base/strategies.h"
#include "engine/storage/buffer_pool.h"
#include "engine/storage/file.h"
#include "engine/storage/storage_state.h"

#include <stdlib.h>
#include <string.h>

typedef bool (*BatchSearch)(FileList batch, FileNumber file);

/* The tag was read without a latch, so the frame may have moved on to another page. */
static void drop_frame(BufferPool *pool, BufferHeader *header, BufferTag tag)
{
    if (buffer_pool_latch(header, tag, LATCH_EXCLUSIVE)) {
        buffer_pool_free_frame(pool, header);
    }
}

/* Inlined, so that no search pays for a call through a pointer. */
__attribute__((always_inline)) static inline void scan_pool(Backend *backend, FileList batch,
                                                            BatchSearch contains)
{
    BufferPool *pool = backend->engine->storage->pool;
    BufferHeader *first = &pool->headers[1];
    BufferHeader *end = first + pool->frame_count;
    BufferHeader *header = first;
    for (; header < end; header++) {
        BufferTag tag = atomic_load(&header->tag);
        if (UNLIKELY(contains(batch, buffer_tag_file(tag)))) {
            drop_frame(pool, header, tag);
        }
    }
    backend_count(backend, COUNTER_BUFFER_HEADERS_SCANNED, header - first);
}

static int compare_numbers(const void *left, const void *right)
{
    FileNumber left_file = *(const FileNumber *)left;
    FileNumber right_file = *(const FileNumber *)right;
    return (left_file > right_file) - (left_file < right_file);
}

static int compare_bytes(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(FileNumber));
}

static bool is_only_file(FileList batch, FileNumber file)
{
    return batch.items[0] == file;
}

static bool search_linearly(FileList batch, FileNumber file)
{
    for (int i = 0; i < batch.count; i++) {
        if (batch.items[i] == file) {
            return true;
        }
    }
    return false;
}

static bool search_by_number(FileList batch, FileNumber file)
{
    return bsearch(&file, batch.items, batch.count, sizeof(FileNumber), compare_numbers) != NULL;
}

static bool search_by_bytes(FileList batch, FileNumber file)
{
    return bsearch(&file, batch.items, batch.count, sizeof(FileNumber), compare_bytes) != NULL;
}

static void drop_per_relation(Backend *backend, FileList batch)
{
    for (int i = 0; i < batch.count; i++) {
        scan_pool(backend, (FileList){.items = &batch.items[i], .count = 1}, is_only_file);
    }
}

static void drop_by_bsearch(Backend *backend, FileList batch)
{
    qsort(batch.items, batch.count, sizeof(FileNumber), compare_numbers);
    scan_pool(backend, batch, search_by_number);
}

static void drop_by_bsearch_memcmp(Backend *backend, FileList batch)
{
    qsort(batch.items, batch.count, sizeof(FileNumber), compare_bytes);
    scan_pool(backend, batch, search_by_bytes);
}

static void drop_by_threshold(Backend *backend, FileList batch)
{
    if (batch.count > strategy_drop_threshold(&backend->settings)) {
        drop_by_bsearch(backend, batch);
    } else if (batch.count == 1) {
        scan_pool(backend, batch, is_only_file); /* A loop of one would double the pass's time. */
    } else {
        scan_pool(backend, batch, search_linearly);
    }
}

/* Safe because sizes are exact: they live in shared memory, and a dropped file cannot grow. */
static void drop_own_pages(Backend *backend, FileList batch)
{
    BufferPool *pool = backend->engine->storage->pool;
    for (int i = 0; i < batch.count; i++) {
        const FileEntry *entry = file_table_find(backend->engine, batch.items[i]);
        BlockNumber block_count = atomic_load(&entry->block_count);
        for (BlockNumber block = 0; block < block_count; block++) {
            BufferTag tag = buffer_tag(batch.items[i], block);
            BufferHeader *header = buffer_pool_find(pool, tag);
            if (header != NULL) {
                drop_frame(pool, header, tag);
            }
            backend_count(backend, COUNTER_BUFFER_HEADERS_SCANNED, 1);
        }
    }
}

void drop_buffers(Backend *backend, FileNumber *files, int count)
{
    FileList batch = {.items = files, .count = count};
    switch (strategy_drop_buffers(&backend->settings)) {
    case DROP_BUFFERS_PER_RELATION:
        drop_per_relation(backend, batch);
        break;
    case DROP_BUFFERS_BSEARCH:
        drop_by_bsearch(backend, batch);
        break;
    case DROP_BUFFERS_BSEARCH_MEMCMP:
        drop_by_bsearch_memcmp(backend, batch);
        break;
    case DROP_BUFFERS_THRESHOLD:
        drop_by_threshold(backend, batch);
        break;
    case DROP_BUFFERS_OWN_PAGES:
        drop_own_pages(backend, batch);
        break;
    }
}
