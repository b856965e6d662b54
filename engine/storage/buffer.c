/*
 * buffer.c: frames, their map and the clock, and then the latches of a connection. In PostgreSQL:
 * buf_table.c, freelist.c and bufmgr.c.
 *
 * A frame changes its page only under an exclusive latch. The map is therefore searched without a
 * lock, and whoever latches a frame checks afterwards that it still holds the page that was sought.
 */
#include "engine/storage/buffer.h"

#include "engine/storage/buffer_pool.h"
#include "engine/storage/log.h"
#include "engine/storage/storage_state.h"

#include <string.h>

enum {
    GLANCE_STEPS = 8, /* A search without the lock may be led astray, so it gives up soon. */
    MAX_FRUITLESS_SWEEPS = 10000, /* With the pauses between them, about a second. */
    SLOTS_PER_CACHE_LINE = CACHE_LINE_SIZE / sizeof(uint32_t),
};

void buffer_pool_start(Backend *boot)
{
    BufferPool *pool = ARENA_NEW(boot->engine->arena, BufferPool);
    size_t frame_count = boot->engine->settings.shared_buffers;
    size_t slot_count = MAP_LOCK_COUNT;
    while (slot_count < 2 * frame_count) {
        slot_count *= 2;
    }
    pool->frame_count = frame_count;
    pool->frames = shared_memory_reserve(boot, frame_count * FRAME_BYTES);
    pool->headers = shared_memory_reserve(boot, (frame_count + 1) * sizeof(BufferHeader));
    pool->map = shared_memory_reserve(boot, slot_count * sizeof(uint32_t));
    pool->map_mask = slot_count - 1;
    for (size_t i = 1; i <= frame_count; i++) {
        atomic_init(&pool->headers[i].state, BUFFER_EXCLUSIVE);
    }
    boot->engine->storage->pool = pool;
}

/* A file's blocks get neighbouring slots, so a small file's share one cache line. */
static uint32_t slot_of(const BufferPool *pool, BufferTag tag)
{
    uint32_t start = buffer_tag_file(tag) * UINT64_C(0x9E3779B97F4A7C15) >> 32;
    return (start + buffer_tag_block(tag)) & pool->map_mask;
}

static Spinlock *map_lock_of(BufferPool *pool, BufferTag tag)
{
    return &pool->map_locks[slot_of(pool, tag) % MAP_LOCK_COUNT];
}

static BufferHeader *search_slot(const BufferPool *pool, BufferTag tag, uint32_t max_steps)
{
    uint32_t index = atomic_load(&pool->map[slot_of(pool, tag)]);
    for (uint32_t steps = 0; index != 0 && steps < max_steps; steps++) {
        BufferHeader *header = &pool->headers[index];
        /* The page's first line then arrives along with the header, not after it. */
        __builtin_prefetch(buffer_pool_page(pool, header));
        if (atomic_load(&header->tag) == tag) {
            return header;
        }
        index = atomic_load(&header->next);
    }
    return NULL;
}

BufferHeader *buffer_pool_find(BufferPool *pool, BufferTag tag)
{
    spinlock_acquire(map_lock_of(pool, tag));
    BufferHeader *header = search_slot(pool, tag, pool->frame_count);
    spinlock_release(map_lock_of(pool, tag));
    return header;
}

/* Gives a frame a page's identity, unless another frame has it. */
static bool map_frame(BufferPool *pool, BufferHeader *header, BufferTag tag)
{
    _Atomic uint32_t *slot = &pool->map[slot_of(pool, tag)];
    spinlock_acquire(map_lock_of(pool, tag));
    bool is_new = search_slot(pool, tag, pool->frame_count) == NULL;
    if (is_new) {
        atomic_store(&header->tag, tag);
        atomic_store(&header->next, atomic_load(slot));
        atomic_store(slot, header - pool->headers);
    }
    spinlock_release(map_lock_of(pool, tag));
    return is_new;
}

static void unmap(BufferPool *pool, BufferHeader *header)
{
    assert((atomic_load(&header->state) & BUFFER_EXCLUSIVE) != 0);
    BufferTag tag = atomic_load(&header->tag);
    if (tag == 0) {
        return;
    }
    spinlock_acquire(map_lock_of(pool, tag));
    _Atomic uint32_t *link = &pool->map[slot_of(pool, tag)];
    while (&pool->headers[atomic_load(link)] != header) {
        link = &pool->headers[atomic_load(link)].next;
    }
    atomic_store(link, atomic_load(&header->next));
    atomic_store(&header->tag, 0);
    spinlock_release(map_lock_of(pool, tag));
    atomic_store(&header->state, BUFFER_EXCLUSIVE);
}

bool buffer_pool_try_latch(BufferHeader *header, BufferTag tag, LatchMode mode)
{
    uint32_t conflicts = mode == LATCH_SHARED ? BUFFER_EXCLUSIVE : BUFFER_LATCHED;
    uint32_t state = atomic_load_explicit(&header->state, memory_order_relaxed);
    uint32_t latched;
    do {
        if (UNLIKELY((state & conflicts) != 0)) {
            return false;
        }
        latched = state + (mode == LATCH_SHARED ? BUFFER_SHARER : BUFFER_EXCLUSIVE);
        latched += (state & BUFFER_USES) == BUFFER_USES ? 0 : BUFFER_USE;
    } while (UNLIKELY(!atomic_compare_exchange_weak(&header->state, &state, latched)));

    if (UNLIKELY(atomic_load(&header->tag) != tag)) {
        buffer_pool_unlatch(header);
        return false;
    }
    return true;
}

bool buffer_pool_latch(BufferHeader *header, BufferTag tag, LatchMode mode)
{
    for (int tries = 1; atomic_load(&header->tag) == tag; tries++) {
        if (buffer_pool_try_latch(header, tag, mode)) {
            return true;
        }
        spinlock_back_off(tries);
    }
    return false;
}

void buffer_pool_unlatch(BufferHeader *header)
{
    uint32_t state = atomic_load_explicit(&header->state, memory_order_relaxed);
    assert((state & BUFFER_LATCHED) != 0);
    if ((state & BUFFER_EXCLUSIVE) != 0) {
        atomic_store_explicit(&header->state, state - BUFFER_EXCLUSIVE, memory_order_release);
    } else {
        atomic_fetch_sub_explicit(&header->state, BUFFER_SHARER, memory_order_release);
    }
}

void buffer_pool_mark_dirty(BufferHeader *header)
{
    uint32_t state = atomic_load_explicit(&header->state, memory_order_relaxed);
    assert((state & BUFFER_EXCLUSIVE) != 0);
    atomic_store_explicit(&header->state, state | BUFFER_DIRTY, memory_order_relaxed);
}

static bool is_dirty(const BufferHeader *header)
{
    return (atomic_load(&header->state) & BUFFER_DIRTY) != 0;
}

/* The frame is latched. On failure it is unlatched, and stays dirty. */
static void write_if_dirty(Backend *backend, BufferHeader *header)
{
    if (!is_dirty(header)) {
        return;
    }
    BufferTag tag = atomic_load(&header->tag);
    const Page *page = buffer_pool_page(backend->engine->storage->pool, header);

    /* The write-ahead rule: no change may reach a file before its record is safe. */
    int error = log_flush(backend->engine, page->position);
    if (error != 0) {
        buffer_pool_unlatch(header);
        log_raise(backend, error);
    }
    error = disk_write(backend, buffer_tag_file(tag), buffer_tag_block(tag), page);
    if (error != 0) {
        buffer_pool_unlatch(header);
        disk_raise(backend, error, "write", buffer_tag_file(tag), buffer_tag_block(tag));
    }
    atomic_fetch_and(&header->state, ~(uint32_t)BUFFER_DIRTY);
}

bool buffer_pool_flush(Backend *backend, BufferHeader *header)
{
    BufferTag tag = atomic_load(&header->tag);
    if (tag == 0 || !is_dirty(header) || !buffer_pool_latch(header, tag, LATCH_SHARED)) {
        return false;
    }
    write_if_dirty(backend, header);
    buffer_pool_unlatch(header);
    return true;
}

/* With the clock lock. Latches a frame that nobody has used since the hand last passed it. */
static BufferHeader *sweep(BufferPool *pool)
{
    for (uint32_t steps = 0; steps < pool->frame_count; steps++) {
        pool->clock_hand = pool->clock_hand % pool->frame_count + 1;
        BufferHeader *header = &pool->headers[pool->clock_hand];
        uint32_t state = atomic_load(&header->state);
        if ((state & BUFFER_LATCHED) != 0) {
            continue;
        }
        if ((state & BUFFER_USES) != 0) {
            atomic_compare_exchange_strong(&header->state, &state, state - BUFFER_USE);
        } else if (atomic_compare_exchange_strong(&header->state, &state,
                                                  state | BUFFER_EXCLUSIVE)) {
            return header;
        }
    }
    return NULL;
}

static BufferHeader *choose_frame(BufferPool *pool)
{
    BufferHeader *header;
    spinlock_acquire(&pool->clock_lock);
    if (pool->first_free != 0) {
        header = &pool->headers[pool->first_free];
        pool->first_free = atomic_load(&header->next);
    } else if (pool->frames_used < pool->frame_count) {
        header = &pool->headers[++pool->frames_used];
    } else {
        header = sweep(pool);
    }
    spinlock_release(&pool->clock_lock);
    return header;
}

/* An empty frame, latched exclusively. Raises if the page that it evicts cannot be written. */
static BufferHeader *take_frame(Backend *backend)
{
    BufferPool *pool = backend->engine->storage->pool;
    for (int tries = 1; tries <= MAX_FRUITLESS_SWEEPS; tries++) {
        BufferHeader *header = choose_frame(pool);
        if (header != NULL) {
            write_if_dirty(backend, header);
            unmap(pool, header);
            return header;
        }
        spinlock_back_off(tries);
    }
    error_raise(backend, SQLSTATE_INSUFFICIENT_RESOURCES, "no unpinned buffers available");
}

void buffer_pool_free_frame(BufferPool *pool, BufferHeader *header)
{
    unmap(pool, header);
    spinlock_acquire(&pool->clock_lock);
    atomic_store(&header->next, pool->first_free);
    pool->first_free = header - pool->headers;
    spinlock_release(&pool->clock_lock);
}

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

bool buffer_holds_any_latch(const Backend *backend)
{
    return backend->storage->latch_count > 0;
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

/* Returns the page's frame, latched, or NULL if it was read in or dropped meanwhile. */
static BufferHeader *read_in(Backend *backend, FileNumber file, BlockNumber block, LatchMode mode)
{
    BufferPool *pool = backend->storage->pool;
    BufferHeader *header = take_frame(backend);

    /* A drop that begins after the second check will find the frame, and wait for it. */
    if (!map_frame(pool, header, buffer_tag(file, block)) || !file_exists(backend, file)) {
        buffer_pool_free_frame(pool, header);
        return NULL;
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

/* NULL past the file's end. Raises if the file was dropped. */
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

void *buffer_latch_if_exists(Backend *backend, FileNumber file, BlockNumber block, LatchMode mode)
{
    assert(!backend->storage->is_changing);
    BufferTag tag = buffer_tag(file, block);
    BufferHeader *header = search_slot(backend->storage->pool, tag, GLANCE_STEPS);
    if (UNLIKELY(header == NULL || !buffer_pool_try_latch(header, tag, mode))) {
        header = latch_slowly(backend, file, block, mode);
    }
    return header == NULL ? NULL : remember_latch(backend, header);
}

void *buffer_latch(Backend *backend, FileNumber file, BlockNumber block, LatchMode mode)
{
    Page *page = buffer_latch_if_exists(backend, file, block, mode);
    if (UNLIKELY(page == NULL)) {
        error_raise(backend, SQLSTATE_DATA_CORRUPTED, "block %u is past the end of file \"%s\"",
                    block, disk_segment_name((Segment){.file = file}).text);
    }
    return page;
}

void buffer_prefetch_places(const Backend *backend, FileNumber file)
{
    const BufferPool *pool = backend->storage->pool;
    __builtin_prefetch(&pool->map[slot_of(pool, buffer_tag(file, 0))]);
    __builtin_prefetch(&pool->map[slot_of(pool, buffer_tag(file, SLOTS_PER_CACHE_LINE - 1))]);
}

void buffer_prefetch_first_page(const Backend *backend, FileNumber file)
{
    const BufferPool *pool = backend->storage->pool;
    uint32_t index = atomic_load(&pool->map[slot_of(pool, buffer_tag(file, 0))]);
    if (index != 0) {
        const char *page = (const char *)buffer_pool_page(pool, &pool->headers[index]);
        __builtin_prefetch(&pool->headers[index]);
        __builtin_prefetch(page);
        __builtin_prefetch(page + CACHE_LINE_SIZE);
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

void buffer_release(Backend *backend, const void *page)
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

void *buffer_extend_at(Backend *backend, FileNumber file, BlockNumber block)
{
    if (file_block_count(backend, file) != block) {
        return NULL;
    }
    BufferPool *pool = backend->storage->pool;
    BufferHeader *header = take_frame(backend);
    memset(buffer_pool_page(pool, header), 0, PAGE_BYTES);

    FileEntry *entry = file_table_find(backend->engine, file);
    pthread_mutex_t *mutex = file_table_size_mutex(backend->engine, file);
    pthread_mutex_lock(mutex);
    bool is_next = atomic_load(&entry->exists) && atomic_load(&entry->block_count) == block;
    int error = is_next ? file_table_make_room(backend, file, entry) : 0;
    if (is_next && error == 0) {
        /* Dirty from the start, so each block that a checkpoint counts has a checksum on disk. */
        atomic_store(&header->state, BUFFER_EXCLUSIVE | BUFFER_DIRTY | BUFFER_USE);
        UNUSED bool is_new = map_frame(pool, header, buffer_tag(file, block));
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

void *buffer_extend(Backend *backend, FileNumber file, BlockNumber *block)
{
    Page *page;
    do {
        *block = file_block_count(backend, file);
        page = buffer_extend_at(backend, file, *block);
    } while (page == NULL);
    return page;
}

void buffer_pool_clear_page(Backend *backend, FileNumber file, BlockNumber block)
{
    while (file_block_count(backend, file) <= block) {
        BlockNumber added;
        buffer_release(backend, buffer_extend(backend, file, &added));
    }

    BufferPool *pool = backend->storage->pool;
    BufferTag tag = buffer_tag(file, block);
    BufferHeader *header = buffer_pool_find(pool, tag);
    if (header != NULL) {
        buffer_pool_latch(header, tag, LATCH_EXCLUSIVE);
    } else {
        header = take_frame(backend);
        map_frame(pool, header, tag);
    }
    memset(buffer_pool_page(pool, header), 0, PAGE_BYTES);
    buffer_pool_mark_dirty(header);
    buffer_pool_unlatch(header);
}
