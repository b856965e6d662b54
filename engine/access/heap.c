/* heap.c: inserts, updates and deletes row versions. In PostgreSQL: heapam.c. */
#include "engine/access/row_format.h"
#include "engine/access/row_lock.h"

/* A version about to be written. */
typedef struct NewVersion {
    const Heap *heap;
    const Value *values;
    size_t data_size;
    size_t size;
    TransactionId writer;
} NewVersion;

static NewVersion measure(Backend *backend, const Heap *heap, const Value *values)
{
    size_t data_size = row_packed_size(heap->layout, values);
    size_t size = (sizeof(Version) + data_size + 7) / 8 * 8;
    if (size > HEAP_MAX_VERSION_SIZE) {
        error_raise(backend, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                    "row is too big: size %zu, maximum size %d", size, HEAP_MAX_VERSION_SIZE);
    }
    return (NewVersion){heap, values, data_size, size, .writer = transaction_id_for_write(backend)};
}

/* Inside a page change: writes the version at `offset`, as the newest in its slot. */
static Version *write_version(Backend *backend, HeapPage *page, const NewVersion *fresh,
                              size_t offset, int slot_number)
{
    Version *version = heap_page_version_at(page, offset);
    *version = (Version){
        .inserter = fresh->writer,
        .insert_command = backend->transaction->command,
        .size = (uint16_t)fresh->size,
        .column_count = (uint16_t)fresh->heap->layout->column_count,
        .slot = (uint8_t)slot_number,
    };
    row_pack(fresh->heap->layout, fresh->values, version->data);
    page_change_note(backend, &page->page, version, sizeof(Version) + fresh->data_size);
    if (offset == heap_page_end(page)) {
        page->version_bytes += fresh->size;
    }

    Slot *slot = heap_page_slot(page, slot_number);
    slot->newest = (uint16_t)offset;
    page_change_note(backend, &page->page, slot, sizeof(Slot));
    return version;
}

static int take_slot(HeapPage *page)
{
    if (page->free_slot_count == 0) {
        *heap_page_slot(page, page->slot_count) = (Slot){0};
        return page->slot_count++;
    }

    int number = 0;
    while (heap_page_slot(page, number)->newest != 0) {
        number++;
    }
    page->free_slot_count--;
    return number;
}

static RowId insert_in_new_slot(Backend *backend, const NewVersion *fresh)
{
    BlockNumber block;
    HeapPage *page = free_space_latch_page(backend, fresh->heap, fresh->size, &block);
    page_change_begin(backend);
    const Version *version =
        write_version(backend, page, fresh, heap_page_end(page), take_slot(page));
    heap_page_expect_garbage(backend, page, fresh->writer);
    page_change_end(backend);
    RowId row = heap_page_row_id(page, block, version);
    buffer_release(backend, page);
    return row;
}

RowId heap_insert(Backend *backend, const Heap *heap, const Value *values)
{
    NewVersion fresh = measure(backend, heap, values);
    return insert_in_new_slot(backend, &fresh);
}

/* Inside a page change: ends the claimed version. */
static void write_fate(Backend *backend, const Claim *claim, Fate fate)
{
    Version *version = claim->version;
    version->deleter = backend->transaction->id;
    version->delete_command = backend->transaction->command;
    version->fate = (uint8_t)fate;
    version->loses_key = claim->mode == ROW_LOCK_UPDATE;
    page_change_note(backend, &claim->page->page, version, sizeof(Version));
    heap_page_expect_garbage(backend, claim->page, version->deleter);
}

/* Ends the claimed version and with it the use of its slot, and releases the page. */
static void vacate_slot(Backend *backend, const Claim *claim, Fate fate)
{
    page_change_begin(backend);
    write_fate(backend, claim, fate);
    page_change_end(backend);
    buffer_release(backend, claim->page);
    free_space_note(backend, claim->heap->file, row_id_block(claim->row), backend->transaction->id);
}

/* Releases the page, unless it returns false for lack of room. */
static bool replace_in_slot(Backend *backend, Claim *claim, const NewVersion *fresh, RowId *new_row)
{
    HeapPage *page = claim->page;
    size_t offset = heap_page_find_room(backend, page, fresh->size);
    if (offset == 0) {
        heap_page_prune(backend, page);
        claim->version = heap_page_require(backend, page, claim->row);
        offset = heap_page_find_room(backend, page, fresh->size);
    }
    if (offset == 0) {
        return false;
    }

    page_change_begin(backend);
    Version *version = write_version(backend, page, fresh, offset, claim->version->slot);
    version->older = heap_page_offset_of(page, claim->version);
    version->generation = claim->version->generation + 1;
    page->spare = version->older;
    write_fate(backend, claim, FATE_REPLACED_IN_SLOT);
    page_change_end(backend);
    *new_row = row_id_with_generation(claim->row, version->generation);
    buffer_release(backend, page);
    return true;
}

/* Three steps with one page latched in each. Ending the old version first keeps rivals waiting. */
static RowId replace_elsewhere(Backend *backend, const Claim *claim, const NewVersion *fresh)
{
    vacate_slot(backend, claim, FATE_BEING_REPLACED);
    RowId new_row = insert_in_new_slot(backend, fresh);

    HeapPage *page =
        buffer_latch(backend, claim->heap->file, row_id_block(claim->row), LATCH_EXCLUSIVE);
    Version *old = heap_page_require(backend, page, claim->row);
    row_lock_pass_on(backend, claim->heap->file, claim->row, new_row);
    page_change_begin(backend);
    old->fate = FATE_REPLACED_ELSEWHERE;
    old->next_block = row_id_block(new_row);
    old->next_place = row_id_place(new_row);
    page_change_note(backend, &page->page, old, sizeof(Version));
    page_change_end(backend);
    buffer_release(backend, page);
    return new_row;
}

RowOutcome heap_update(Backend *backend, const Heap *heap, RowUpdate *update)
{
    NewVersion fresh = measure(backend, heap, update->values);
    RowLockMode mode = update->changes_unique_key ? ROW_LOCK_UPDATE : ROW_LOCK_NO_KEY_UPDATE;
    Claim claim = {.heap = heap, .row = update->old_row, .mode = mode, .wait = ROW_WAIT};
    RowOutcome outcome = row_lock_claim(backend, &claim);
    if (outcome != ROW_DONE) {
        return outcome;
    }

    update->needs_index_entries = update->changes_indexed_column ||
                                  !replace_in_slot(backend, &claim, &fresh, &update->new_row);
    if (update->needs_index_entries) {
        update->new_row = replace_elsewhere(backend, &claim, &fresh);
    }
    return ROW_DONE;
}

RowOutcome heap_delete(Backend *backend, const Heap *heap, RowId row, bool is_partition_move)
{
    transaction_id_for_write(backend);
    Claim claim = {.heap = heap, .row = row, .mode = ROW_LOCK_UPDATE, .wait = ROW_WAIT};
    RowOutcome outcome = row_lock_claim(backend, &claim);
    if (outcome == ROW_DONE) {
        vacate_slot(backend, &claim, is_partition_move ? FATE_MOVED_PARTITION : FATE_DELETED);
    }
    return outcome;
}

void heap_abandon(Backend *backend, const Heap *heap, RowId row)
{
    HeapPage *page = buffer_latch(backend, heap->file, row_id_block(row), LATCH_EXCLUSIVE);
    Version *version = heap_page_require(backend, page, row);
    assert(transaction_is_current(backend, version->inserter));
    page_change_begin(backend);
    version->inserter = INVALID_TRANSACTION;
    page_change_note(backend, &page->page, version, sizeof(Version));
    page_change_end(backend);
    buffer_release(backend, page);
}
