/*
 * free_space.c: where a heap's next row goes. In PostgreSQL: hio.c and the free space map.
 *
 * Inserts fill one target page. Pages that may come to have room wait in a queue, each until the
 * transaction that it depends on is behind the horizon. All of it is only a hint, kept in memory:
 * after a restart every page is in the queue.
 */
#include "engine/access/heap_page.h"

#include <stdlib.h>
#include <string.h>

#define NO_BLOCK UINT32_MAX

enum {
    MAX_PAGES_TRIED = 32, /* Before the file is extended instead. */

    /* Less room than this is left to the page's own updates, or they would never stop moving. */
    ROOM_WORTH_FILLING = PAGE_BYTES / 8,
};

typedef struct QueuePlace {
    TransactionId writer;
    BlockNumber next;
    bool is_queued;
} QueuePlace;

typedef struct FreeSpace {
    BlockNumber target;
    BlockNumber first;
    BlockNumber last;
    size_t capacity;
    QueuePlace places[]; /* By block. */
} FreeSpace;

static void enqueue(FreeSpace *space, BlockNumber block, TransactionId writer)
{
    if (space->places[block].is_queued) {
        return;
    }
    space->places[block] = (QueuePlace){.writer = writer, .next = NO_BLOCK, .is_queued = true};
    if (space->first == NO_BLOCK) {
        space->first = block;
    } else {
        space->places[space->last].next = block;
    }
    space->last = block;
}

/* With the hints' lock, which it lets go of if it raises. */
static void grow(Backend *backend, FileEntry *entry, BlockNumber block_count)
{
    size_t old_capacity = entry->hints == NULL ? 0 : ((FreeSpace *)entry->hints)->capacity;
    size_t capacity = (size_t)block_count * 2 + 1;
    FreeSpace *space = realloc(entry->hints, sizeof(FreeSpace) + capacity * sizeof(QueuePlace));
    if (space == NULL) {
        spinlock_release(&entry->hints_lock);
        error_raise(backend, SQLSTATE_OUT_OF_MEMORY, "out of memory");
    }
    entry->hints = space;
    space->capacity = capacity;
    memset(space->places + old_capacity, 0, (capacity - old_capacity) * sizeof(QueuePlace));

    if (old_capacity == 0) {
        space->target = block_count == 0 ? NO_BLOCK : block_count - 1;
        space->first = NO_BLOCK;
        for (BlockNumber block = 0; block + 1 < block_count; block++) {
            enqueue(space, block, INVALID_TRANSACTION);
        }
    }
}

/* Locks the hints, whose FreeSpace then has a place for every block that the caller can know of. */
static FileEntry *lock_hints(Backend *backend, FileNumber file)
{
    FileEntry *entry = file_entry(backend, file);
    BlockNumber block_count = atomic_load(&entry->block_count);
    spinlock_acquire(&entry->hints_lock);
    const FreeSpace *space = entry->hints;
    if (space == NULL || space->capacity < block_count) {
        grow(backend, entry, block_count);
    }
    return entry;
}

/* The old target joins the queue, since the inserts that filled it may yet be rolled back. */
static void set_target(Backend *backend, FileNumber file, BlockNumber block)
{
    FileEntry *entry = lock_hints(backend, file);
    FreeSpace *space = entry->hints;
    if (space->target != NO_BLOCK && space->target != block) {
        enqueue(space, space->target, backend->transaction->id);
    }
    space->target = block;
    spinlock_release(&entry->hints_lock);
}

void free_space_note(Backend *backend, FileNumber file, BlockNumber block, TransactionId writer)
{
    FileEntry *entry = lock_hints(backend, file);
    enqueue(entry->hints, block, writer);
    spinlock_release(&entry->hints_lock);
}

/* Takes the first page off the queue, if its time has come. */
static bool take_due_page(Backend *backend, FileNumber file, BlockNumber *block)
{
    FileEntry *entry = lock_hints(backend, file);
    FreeSpace *space = entry->hints;
    *block = space->first;
    bool is_due = *block != NO_BLOCK && space->places[*block].writer < snapshot_horizon(backend);
    if (is_due) {
        space->first = space->places[*block].next;
        space->places[*block].is_queued = false;
    }
    spinlock_release(&entry->hints_lock);
    return is_due;
}

/* What a new row may use of the page. An empty page takes any row that fits. */
static size_t room_for_insert(const Heap *heap, const HeapPage *page)
{
    size_t reserved = page->free_slot_count == 0 ? sizeof(Slot) : 0;
    if (page->version_bytes > 0) {
        reserved += PAGE_BYTES * (size_t)(100 - heap->fill_factor) / 100;
    }
    size_t free_bytes = heap_page_free_bytes(page);
    return free_bytes > reserved ? free_bytes - reserved : 0;
}

static bool is_worth_filling(const Heap *heap, const HeapPage *page)
{
    return room_for_insert(heap, page) >= ROOM_WORTH_FILLING * (size_t)heap->fill_factor / 100;
}

static HeapPage *latch_queued_or_new(Backend *backend, const Heap *heap, size_t size,
                                     BlockNumber *block)
{
    for (int i = 0; i < MAX_PAGES_TRIED && take_due_page(backend, heap->file, block); i++) {
        HeapPage *page = buffer_latch(backend, heap->file, *block, LATCH_EXCLUSIVE);
        heap_page_prune(backend, page);
        if (is_worth_filling(heap, page) && room_for_insert(heap, page) >= size) {
            return page;
        }

        /* Its turn comes again if it has room for smaller rows, or may yet get more. */
        if (is_worth_filling(heap, page) || page->prune_after != INVALID_TRANSACTION) {
            free_space_note(backend, heap->file, *block, backend->transaction->id);
        }
        buffer_release(backend, page);
    }
    return buffer_extend(backend, heap->file, block);
}

HeapPage *free_space_latch_page(Backend *backend, const Heap *heap, size_t size, BlockNumber *block)
{
    FileEntry *entry = lock_hints(backend, heap->file);
    *block = ((const FreeSpace *)entry->hints)->target;
    spinlock_release(&entry->hints_lock);

    if (*block != NO_BLOCK) {
        HeapPage *target = buffer_latch(backend, heap->file, *block, LATCH_EXCLUSIVE);
        if (room_for_insert(heap, target) < size) {
            heap_page_prune(backend, target);
        }
        if (room_for_insert(heap, target) >= size) {
            return target;
        }
        buffer_release(backend, target);
    }
    HeapPage *page = latch_queued_or_new(backend, heap, size, block);
    set_target(backend, heap->file, *block);
    return page;
}

void heap_vacuum(Backend *backend, const Heap *heap)
{
    BlockNumber block_count = file_block_count(backend, heap->file);
    for (BlockNumber block = 0; block < block_count; block++) {
        backend_check_interrupts(backend);
        HeapPage *page = buffer_latch(backend, heap->file, block, LATCH_EXCLUSIVE);
        heap_page_prune(backend, page);
        if (is_worth_filling(heap, page)) {
            free_space_note(backend, heap->file, block, INVALID_TRANSACTION);
        }
        buffer_release(backend, page);
    }
}
