/* heap_scan.c: reads rows, one by one or a whole table's. In PostgreSQL: heapam.c. */
#include "engine/access/heap_page.h"
#include "engine/access/row_format.h"

struct HeapScan {
    Backend *backend;
    Arena *arena;
    const Snapshot *snapshot;
    const Heap *heap;
    BlockNumber block_count; /* When the scan began: later pages hold nothing that it sees. */
    BlockNumber next_block;
    HeapPage *copy; /* Of the block before next_block. */
    size_t offset;  /* Of the next version in the copy. */
    size_t end;
};

HeapScan *heap_scan_create(Backend *backend, Arena *arena, const Snapshot *snapshot)
{
    HeapScan *scan = arena_allocate(arena, sizeof(HeapScan));
    *scan = (HeapScan){.backend = backend, .arena = arena, .snapshot = snapshot};
    return scan;
}

void heap_scan_start(HeapScan *scan, const Heap *heap)
{
    scan->heap = heap;
    scan->block_count = file_block_count(scan->backend, heap->file);
    scan->next_block = 0;
    scan->offset = 0;
    scan->end = 0;
}

static void copy_next_page(HeapScan *scan)
{
    backend_check_interrupts(scan->backend);
    if (scan->copy == NULL) {
        scan->copy = arena_allocate(scan->arena, PAGE_BYTES);
    }

    const HeapPage *page =
        buffer_latch(scan->backend, scan->heap->file, scan->next_block, LATCH_SHARED);
    scan->offset = sizeof(HeapPage);
    scan->end = heap_page_end(page);
    int last_slot = page->slot_count - 1;
    memcpy((char *)scan->copy + scan->offset, (const char *)page + scan->offset,
           page->version_bytes);
    memcpy(heap_page_slot(scan->copy, last_slot), heap_page_slot(page, last_slot),
           page->slot_count * sizeof(Slot));
    buffer_release(scan->backend, page);
    scan->next_block++;
}

bool heap_scan_next(HeapScan *scan, Value *values, int column_count, RowId *row)
{
    for (;;) {
        while (scan->offset < scan->end) {
            const Version *version = heap_page_version_at(scan->copy, scan->offset);
            scan->offset += version->size;
            if (version_is_visible(version, scan->snapshot)) {
                row_unpack(scan->heap->layout, version->data, version->column_count, values,
                           column_count);
                *row = heap_page_row_id(scan->copy, scan->next_block - 1, version);
                return true;
            }
        }
        if (scan->next_block == scan->block_count) {
            return false;
        }
        copy_next_page(scan);
    }
}

/* A tid may come from a user, so it can lie anywhere, and it does not know the incarnation. */
static const Version *find_by_tid(const HeapPage *page, RowId tid)
{
    int slot = row_id_place(tid) >> 8;
    if (slot >= page->slot_count) {
        return NULL;
    }
    return heap_page_find(
        page, row_id_make(row_id_block(tid), heap_page_place(page, slot), (uint8_t)tid));
}

bool heap_scan_fetch(HeapScan *scan, Value tid, Value *values, int column_count, RowId *row)
{
    BlockNumber block = row_id_block((RowId)tid.integer);
    if (block >= scan->block_count) {
        return false;
    }
    if (scan->copy == NULL) {
        scan->copy = arena_allocate(scan->arena, PAGE_BYTES);
    }
    const HeapPage *page = buffer_latch(scan->backend, scan->heap->file, block, LATCH_SHARED);
    const Version *version = find_by_tid(page, (RowId)tid.integer);
    bool is_visible = version != NULL && version_is_visible(version, scan->snapshot);
    if (is_visible) {
        *row = heap_page_row_id(page, block, version);
        const Version *copy = memcpy(scan->copy, version, version->size);
        row_unpack(scan->heap->layout, copy->data, copy->column_count, values, column_count);
    }
    buffer_release(scan->backend, page);
    return is_visible;
}

void heap_read(Backend *backend, Arena *arena, const Heap *heap, RowId row, Value *values)
{
    const HeapPage *page = buffer_latch(backend, heap->file, row_id_block(row), LATCH_SHARED);
    const Version *version = heap_page_require(backend, page, row);
    const Version *copy = arena_copy(arena, version, version->size);
    buffer_release(backend, page);
    row_unpack(heap->layout, copy->data, copy->column_count, values, heap->layout->column_count);
}

bool heap_is_visible(Backend *backend, const Heap *heap, RowId row, const Snapshot *snapshot)
{
    const HeapPage *page = buffer_latch(backend, heap->file, row_id_block(row), LATCH_SHARED);
    const Version *version = heap_page_find(page, row);
    bool is_visible = version != NULL && version_is_visible(version, snapshot);
    buffer_release(backend, page);
    return is_visible;
}

int heap_stored_column_count(Backend *backend, const Heap *heap, RowId row)
{
    const HeapPage *page = buffer_latch(backend, heap->file, row_id_block(row), LATCH_SHARED);
    int count = heap_page_require(backend, page, row)->column_count;
    buffer_release(backend, page);
    return count;
}

bool heap_is_own_since(Backend *backend, const Heap *heap, RowId row, CommandId command)
{
    const HeapPage *page = buffer_latch(backend, heap->file, row_id_block(row), LATCH_SHARED);
    const Version *version = heap_page_require(backend, page, row);
    bool is_own =
        transaction_is_current(backend, version->inserter) && version->insert_command >= command;
    buffer_release(backend, page);
    return is_own;
}
