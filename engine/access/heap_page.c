/* heap_page.c: finds and reclaims versions within one page. In PostgreSQL: pruneheap.c. */
#include "engine/access/heap_page.h"

RowId heap_page_row_id(const HeapPage *page, BlockNumber block, const Version *version)
{
    return row_id_make(block, heap_page_place(page, version->slot), version->generation);
}

static Version *newest_version(const HeapPage *page, RowId row)
{
    int number = row_id_place(row) >> 8;
    uint8_t incarnation = (uint8_t)row_id_place(row);
    if (number >= page->slot_count) {
        return NULL;
    }
    const Slot *slot = heap_page_slot(page, number);
    if (slot->newest == 0 || slot->incarnation != incarnation) {
        return NULL;
    }
    return heap_page_version_at(page, slot->newest);
}

static Version *older_version(const HeapPage *page, const Version *version)
{
    if (version->older == 0) {
        return NULL;
    }

    /* A spare is overwritten without a visit to its successor, so the link may be out of date. */
    Version *older = heap_page_version_at(page, version->older);
    bool is_predecessor =
        older->slot == version->slot && older->generation == (uint8_t)(version->generation - 1);
    return is_predecessor ? older : NULL;
}

Version *heap_page_find(const HeapPage *page, RowId row)
{
    Version *version = newest_version(page, row);
    while (version != NULL && version->generation != (uint8_t)row) {
        version = older_version(page, version);
    }
    return version;
}

Version *heap_page_require(Backend *backend, const HeapPage *page, RowId row)
{
    Version *version = heap_page_find(page, row);
    if (UNLIKELY(version == NULL)) {
        error_raise(backend, SQLSTATE_INTERNAL_ERROR, "a row version in block %u has vanished",
                    row_id_block(row));
    }
    return version;
}

static bool sees_insert(const Version *version, const Snapshot *snapshot)
{
    return version->inserter != INVALID_TRANSACTION &&
           snapshot_sees(snapshot, version->inserter, version->insert_command);
}

static bool sees_delete(const Version *version, const Snapshot *snapshot)
{
    return version->deleter != INVALID_TRANSACTION &&
           snapshot_sees(snapshot, version->deleter, version->delete_command);
}

bool version_is_visible(const Version *version, const Snapshot *snapshot)
{
    return sees_insert(version, snapshot) && !sees_delete(version, snapshot);
}

static void prefetch_version(const Version *version)
{
    for (int line = 0; line < 4; line++) {
        __builtin_prefetch((const char *)version + line * CACHE_LINE_SIZE);
    }
}

Version *heap_page_find_visible(const HeapPage *page, RowId row, const Snapshot *snapshot)
{
    Version *version = newest_version(page, row);
    if (version == NULL) {
        return NULL;
    }

    /* An update often follows, so its cache misses on the spare may as well overlap with ours. */
    prefetch_version(version);
    prefetch_version(heap_page_version_at(page, page->spare));

    while (version != NULL && !sees_insert(version, snapshot)) {
        version = older_version(page, version);
    }
    return version != NULL && !sees_delete(version, snapshot) ? version : NULL;
}

static bool is_deleted_for_all(Backend *backend, const Version *version)
{
    return version->deleter < snapshot_horizon(backend) &&
           version_writer_status(backend, version->deleter) == TRANSACTION_COMMITTED;
}

Version *heap_page_newest_alive(Backend *backend, const HeapPage *page, RowId row)
{
    Version *version = newest_version(page, row);
    while (version != NULL &&
           version_writer_status(backend, version->inserter) == TRANSACTION_ABORTED) {
        version = older_version(page, version);
    }
    return version != NULL && !is_deleted_for_all(backend, version) ? version : NULL;
}

Version *heap_page_older_alive(Backend *backend, const HeapPage *page, const Version *version)
{
    Version *older = older_version(page, version);
    return older != NULL && !is_deleted_for_all(backend, older) ? older : NULL;
}

static void lower_prune_after(HeapPage *page, TransactionId writer)
{
    if (page->prune_after == INVALID_TRANSACTION || writer < page->prune_after) {
        page->prune_after = writer;
    }
}

void heap_page_expect_garbage(Backend *backend, HeapPage *page, TransactionId writer)
{
    lower_prune_after(page, writer);
    page_change_note(backend, &page->page, &page->prune_after, sizeof(HeapPage) - sizeof(Page));
}

uint16_t heap_page_find_room(Backend *backend, const HeapPage *page, size_t size)
{
    if (size <= heap_page_free_bytes(page)) {
        return (uint16_t)heap_page_end(page);
    }
    if (page->spare == 0) {
        return 0;
    }

    /* On a full page, each update takes the place of the version that the one before replaced. */
    const Version *spare = heap_page_version_at(page, page->spare);
    bool is_usable = spare->size == size && spare->fate == FATE_REPLACED_IN_SLOT &&
                     is_deleted_for_all(backend, spare);
    return is_usable ? page->spare : 0;
}

/* What a page will look like after pruning. */
typedef struct PrunedPage {
    union {
        HeapPage header;
        char bytes[PAGE_BYTES];
    } page;
    bool is_kept[PAGE_BYTES / 8];        /* By old offset / 8, as is the next. */
    uint16_t new_offset[PAGE_BYTES / 8]; /* 0 for a version that goes. */
} PrunedPage;

static void keep_version(Backend *backend, const HeapPage *page, const Version *version,
                         PrunedPage *pruning)
{
    HeapPage *pruned = &pruning->page.header;
    pruning->is_kept[heap_page_offset_of(page, version) / 8] = true;
    pruned->version_bytes += version->size;
    if (version_writer_status(backend, version->inserter) != TRANSACTION_COMMITTED) {
        lower_prune_after(pruned, version->inserter);
    }
    if (version_writer_status(backend, version->deleter) != TRANSACTION_ABORTED) {
        lower_prune_after(pruned, version->deleter);
    }
}

/* Fills in the new header and slots, the latter still with old offsets. */
static void choose_survivors(Backend *backend, const HeapPage *page, PrunedPage *pruning)
{
    HeapPage *pruned = &pruning->page.header;
    *pruned = (HeapPage){.slot_count = page->slot_count};
    memset(pruning->is_kept, 0, sizeof(pruning->is_kept));

    for (int number = 0; number < page->slot_count; number++) {
        Slot slot = *heap_page_slot(page, number);
        RowId row = row_id_make(0, heap_page_place(page, number), 0);
        const Version *version = heap_page_newest_alive(backend, page, row);
        if (version == NULL) {
            slot.incarnation += slot.newest != 0 ? 1 : 0;
            pruned->free_slot_count++;
        }
        slot.newest = version == NULL ? 0 : heap_page_offset_of(page, version);
        *heap_page_slot(pruned, number) = slot;

        for (; version != NULL; version = heap_page_older_alive(backend, page, version)) {
            keep_version(backend, page, version, pruning);
        }
    }
}

/* Keeps the versions in their order, which is that of a scan. */
static void move_survivors(const HeapPage *page, PrunedPage *pruning)
{
    HeapPage *pruned = &pruning->page.header;
    memset(pruning->new_offset, 0, sizeof(pruning->new_offset));
    size_t end = sizeof(HeapPage);
    for (size_t offset = sizeof(HeapPage); offset < heap_page_end(page);) {
        const Version *version = heap_page_version_at(page, offset);
        if (pruning->is_kept[offset / 8]) {
            Version *copy = memcpy(pruning->page.bytes + end, version, version->size);
            if (older_version(page, version) == NULL) {
                copy->older = 0;
            }
            pruning->new_offset[offset / 8] = (uint16_t)end;
            end += version->size;
        }
        offset += version->size;
    }

    for (size_t offset = sizeof(HeapPage); offset < end;) {
        Version *version = heap_page_version_at(pruned, offset);
        version->older = pruning->new_offset[version->older / 8];
        offset += version->size;
    }
    for (int number = 0; number < pruned->slot_count; number++) {
        Slot *slot = heap_page_slot(pruned, number);
        slot->newest = pruning->new_offset[slot->newest / 8];
    }
}

void heap_page_prune(Backend *backend, HeapPage *page)
{
    if (page->prune_after == INVALID_TRANSACTION ||
        page->prune_after >= snapshot_horizon(backend)) {
        return;
    }

    PrunedPage pruning;
    const HeapPage *pruned = &pruning.page.header;
    choose_survivors(backend, page, &pruning);

    page_change_begin(backend);
    if (pruned->version_bytes == page->version_bytes) {
        page_change_write(backend, &page->page, &page->prune_after, &pruned->prune_after,
                          sizeof(page->prune_after));
    } else {
        move_survivors(page, &pruning);
        int last_slot = page->slot_count - 1;
        page_change_write(backend, &page->page, &page->prune_after, &pruned->prune_after,
                          heap_page_end(pruned) - sizeof(Page));
        page_change_write(backend, &page->page, heap_page_slot(page, last_slot),
                          heap_page_slot(pruned, last_slot), page->slot_count * sizeof(Slot));
    }
    page_change_end(backend);
}
