/* buffer.c: latching a page, after reading or adding it if need be. In PostgreSQL: bufmgr.c. */
#include "engine/storage/buffer.h"

#include "engine/storage/buffer_pool.h"
#include "engine/storage/disk.h"
#include "engine/storage/file_table.h"
#include "engine/storage/storage_state.h"

#include <string.h>

static Page *remember_latch(Backend *backend, BufferHeader *header)
{
    BackendStorage *own = backend->storage;
    if (UNLIKELY(own->latch_count == BUFFER_MAX_LATCHES)) {
        error_panic("too many latches held");
    }
    own->latches[own->latch_count++] = header;
    own->latches_taken++;
    return buffer_pool_page(own->pool, header);
}

uint64_t buffer_latches_taken(const Backend *backend)
{
    return backend->storage->latches_taken;
}

UNUSED static bool holds_latch(const Backend *backend, BufferTag tag)
{
    for (int i = 0; i < backend->storage->latch_count; i++) {
        if (atomic_load(&backend->storage->latches[i]->tag) == tag) {
            return true;
        }
    }
    return false;
}

/* Returns the page's frame, latched, or NULL if another connection read the page in first. */
static BufferHeader *read_in(Backend *backend, FileNumber file, BlockNumber block, LatchMode mode)
{
    BufferPool *pool = backend->storage->pool;
    BufferHeader *header = buffer_pool_take_frame(backend);
    if (!buffer_pool_map(pool, header, buffer_tag(file, block))) {
        buffer_pool_free_frame(pool, header);
        return NULL;
    }

    /* A drop that begins after this check will find the frame, and wait for it. */
    if (!file_exists(backend, file)) {
        buffer_pool_free_frame(pool, header);
        file_table_raise_dropped(backend, file);
    }
    int error = disk_read(backend, file, block, buffer_pool_page(pool, header));
    if (error != 0) {
        buffer_pool_free_frame(pool, header);
        disk_raise(backend, error, "read", file, block);
    }
    uint32_t latch = mode == LATCH_SHARED ? BUFFER_SHARER : BUFFER_EXCLUSIVE;
    atomic_store(&header->state, latch | BUFFER_USE);
    return header;
}

/* NULL past the file's end. */
OUT_OF_LINE static BufferHeader *latch_slowly(Backend *backend, FileNumber file, BlockNumber block,
                                              LatchMode mode)
{
    BufferTag tag = buffer_tag(file, block);
    assert(!holds_latch(backend, tag));
    while (block < file_block_count(backend, file)) {
        BufferHeader *header = buffer_pool_find(backend->storage->pool, tag);
        if (header == NULL) {
            header = read_in(backend, file, block, mode);
            if (header != NULL) {
                return header;
            }
        } else if (buffer_pool_latch(header, tag, mode)) {
            return header;
        }
    }
    return NULL;
}

Page *buffer_latch_if_exists(Backend *backend, FileNumber file, BlockNumber block, LatchMode mode)
{
    assert(!backend->storage->is_changing);
    BufferTag tag = buffer_tag(file, block);
    BufferHeader *header = buffer_pool_glance(backend->storage->pool, tag);
    if (UNLIKELY(header == NULL || !buffer_pool_try_latch(header, tag, mode))) {
        header = latch_slowly(backend, file, block, mode);
    }
    return header == NULL ? NULL : remember_latch(backend, header);
}

Page *buffer_latch(Backend *backend, FileNumber file, BlockNumber block, LatchMode mode)
{
    Page *page = buffer_latch_if_exists(backend, file, block, mode);
    if (UNLIKELY(page == NULL)) {
        error_raise(backend, SQLSTATE_DATA_CORRUPTED, "block %u is past the end of file \"%s\"",
                    block, disk_segment_name((Segment){.file = file}).text);
    }
    return page;
}

void buffer_prefetch_place(const Backend *backend, FileNumber file, BlockNumber block)
{
    __builtin_prefetch(buffer_pool_map_slot(backend->storage->pool, buffer_tag(file, block)));
}

void buffer_prefetch_page(const Backend *backend, FileNumber file, BlockNumber block)
{
    const BufferPool *pool = backend->storage->pool;
    uint32_t index = atomic_load(buffer_pool_map_slot(pool, buffer_tag(file, block)));
    if (index != 0) {
        __builtin_prefetch(&pool->headers[index]);
        __builtin_prefetch(buffer_pool_page(pool, &pool->headers[index]));
    }
}

bool buffer_try_upgrade(Backend *backend, Page *page)
{
    BufferHeader *header = buffer_pool_header(backend->storage->pool, page);
    uint32_t state = atomic_load(&header->state);
    uint32_t upgraded = state - BUFFER_SHARER + BUFFER_EXCLUSIVE;
    return (state & BUFFER_LATCHED) == BUFFER_SHARER &&
           atomic_compare_exchange_strong(&header->state, &state, upgraded);
}

void buffer_release(Backend *backend, const Page *page)
{
    BackendStorage *own = backend->storage;
    assert(!own->is_changing && own->latch_count > 0);
    BufferHeader *header = buffer_pool_header(own->pool, page);
    int last = --own->latch_count;
    int position = last;
    while (own->latches[position] != header) {
        assert(position > 0);
        position--;
    }
    own->latches[position] = own->latches[last];
    buffer_pool_unlatch(header);
}

void buffer_release_all(Backend *backend)
{
    BackendStorage *own = backend->storage;
    assert(!own->is_changing);
    while (own->latch_count > 0) {
        buffer_pool_unlatch(own->latches[--own->latch_count]);
    }
}

Page *buffer_extend_at(Backend *backend, FileNumber file, BlockNumber block)
{
    if (file_block_count(backend, file) != block) {
        return NULL;
    }
    BufferPool *pool = backend->storage->pool;
    BufferHeader *header = buffer_pool_take_frame(backend);
    memset(buffer_pool_page(pool, header), 0, PAGE_BYTES);

    FileEntry *entry = file_table_find(backend->engine, file);
    pthread_mutex_t *mutex = file_table_size_mutex(backend->engine, file);
    pthread_mutex_lock(mutex);
    bool is_next = atomic_load(&entry->exists) && atomic_load(&entry->block_count) == block;
    int error = is_next ? file_table_make_room(backend, file, entry) : 0;
    if (is_next && error == 0) {
        /* Dirty from the start, so each block that a checkpoint counts has a checksum on disk. */
        atomic_store(&header->state, BUFFER_EXCLUSIVE | BUFFER_DIRTY | BUFFER_USE);
        UNUSED bool is_new = buffer_pool_map(pool, header, buffer_tag(file, block));
        assert(is_new);
        atomic_store(&entry->block_count, block + 1);
    }
    pthread_mutex_unlock(mutex);

    if (error != 0) {
        buffer_pool_free_frame(pool, header);
        disk_raise(backend, error, "add", file, block);
    }
    if (!is_next) {
        buffer_pool_free_frame(pool, header);
        return NULL;
    }
    backend_count(backend, COUNTER_PAGES_ADDED, 1);
    return remember_latch(backend, header);
}

Page *buffer_extend(Backend *backend, FileNumber file, BlockNumber *block)
{
    Page *page;
    do {
        *block = file_block_count(backend, file);
        page = buffer_extend_at(backend, file, *block);
    } while (page == NULL);
    return page;
}
