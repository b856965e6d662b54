/* heap_maintenance.c: vacuums and empties a whole heap. In PostgreSQL: vacuumlazy.c. */
#include "engine/access/free_space.h"
#include "engine/access/heap_page.h"
#include "engine/access/maintenance.h"
#include "engine/storage/file.h"

void heap_vacuum(Backend *backend, const Heap *heap)
{
    BlockNumber block_count = file_block_count(backend, heap->file);
    for (BlockNumber block = 0; block < block_count; block++) {
        backend_check_interrupts(backend);
        HeapPage *page = heap_page_latch(backend, heap, block, LATCH_EXCLUSIVE);
        heap_page_prune(backend, page);
        if (heap_page_is_worth_filling(heap, page)) {
            free_space_note(backend, heap->file, block, INVALID_TRANSACTION);
        }
        heap_page_release(backend, page);
    }
}

void heap_empty_in_place(Backend *backend, const Heap *heap)
{
    file_empty(backend, heap->file);
}
