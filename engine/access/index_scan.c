/*
 * index_scan.c: reads a range of keys. In PostgreSQL: nbtsearch.c and index_getnext_slot.
 *
 * It copies up to one leaf's items at a time, and so holds no latch between calls. Items that
 * arrive meanwhile are of rows that its snapshot cannot see.
 */
#include "engine/access/btree.h"
#include "engine/access/row_format.h"

/* A scan under a small LIMIT should not pay for copying a whole leaf. */
enum {
    FIRST_BATCH_ITEMS = 12
};

/* Memory from the scan's arena that is replaced when too small. */
typedef struct ScanBuffer {
    void *bytes;
    size_t size;
} ScanBuffer;

struct IndexScan {
    Backend *backend;
    Arena *arena;
    const Snapshot *snapshot;
    const Heap *heap;
    const Btree *tree;
    const KeyRange *range;

    bool has_more;
    const Item *fence; /* What is left to read starts here, or backward lies before. In `batch`. */
    ScanBuffer batch;  /* The items, then the fence, then their keys. */
    size_t key_bytes;  /* Of the items that are to be copied. */
    int batch_limit;
    int item_count;
    int next_item;
    ScanBuffer row;
};

static void *reserve(IndexScan *scan, ScanBuffer *buffer, size_t size)
{
    if (size > buffer->size) {
        buffer->size = size > 2 * buffer->size ? size : 2 * buffer->size;
        buffer->bytes = arena_allocate(scan->arena, buffer->size);
    }
    return buffer->bytes;
}

IndexScan *index_scan_create(Backend *backend, Arena *arena, const Snapshot *snapshot)
{
    IndexScan *scan = arena_allocate(arena, sizeof(IndexScan));
    scan->backend = backend;
    scan->arena = arena;
    scan->snapshot = snapshot;
    scan->batch = (ScanBuffer){0};
    scan->row = (ScanBuffer){0};
    return scan;
}

void index_scan_start(IndexScan *scan, const Heap *heap, const Btree *tree, const KeyRange *range)
{
    scan->heap = heap;
    scan->tree = tree;
    scan->range = range;
    scan->has_more = true;
    scan->fence = NULL;
    scan->batch_limit = FIRST_BATCH_ITEMS;
    scan->item_count = 0;
    scan->next_item = 0;
}

static void start_with_equal_columns(const IndexScan *scan, SearchKey *key, Tie tie)
{
    search_key_start(key, scan->tree->key, tie, 0);
    for (int i = 0; i < scan->range->equal_count; i++) {
        search_key_add(key, scan->range->equal[i].value, scan->range->equal[i].comparator);
    }
}

static void make_start_key(const IndexScan *scan, SearchKey *key)
{
    const IndexLimit *lower = &scan->range->lower;
    start_with_equal_columns(scan, key, TIE_BEFORE_ALL);
    if (lower->comparator != NULL) {
        search_key_add(key, lower->value, lower->comparator);
        key->tie = lower->is_inclusive ? TIE_BEFORE_ALL : TIE_AFTER_ALL;
    }

    /* Row 0 is as early, and does not go left of a separator that is this very key. */
    if (key->tie == TIE_BEFORE_ALL && key->count == scan->tree->key->column_count) {
        key->tie = TIE_BY_ROW;
    }
}

static void make_end_key(const IndexScan *scan, SearchKey *key)
{
    const IndexLimit *upper = &scan->range->upper;
    start_with_equal_columns(scan, key, TIE_AFTER_ALL);
    if (upper->comparator != NULL) {
        search_key_add(key, upper->value, upper->comparator);
        key->tie = upper->is_inclusive ? TIE_AFTER_ALL : TIE_BEFORE_ALL;
    } else if (scan->range->lower.comparator != NULL) {
        search_key_add(key, value_null(), scan->range->lower.comparator);
        key->tie = TIE_BEFORE_ALL;
    }
}

/* Copies the item, with its key at *keys, and moves that on. */
static void copy_item(Item *copy, Item item, char **keys)
{
    *copy = item;
    if (item.key_size > 0) {
        copy->key = memcpy(*keys, item.key, item.key_size);
        *keys += item.key_size;
    }
}

/* Copies `count` items from `first` on, in the scan's direction, and the fence if it is of use. */
static void copy_batch(IndexScan *scan, const BtreeNode *leaf, int first, int count,
                       const Item *fence)
{
    int step = scan->range->is_backward ? -1 : 1;
    fence = scan->has_more || scan->range->looks_beyond ? fence : NULL;
    size_t key_bytes = scan->key_bytes + (fence != NULL ? fence->key_size : 0);
    size_t item_bytes = (count + 1) * sizeof(Item);
    Item *items = reserve(scan, &scan->batch, item_bytes + key_bytes);
    char *keys = (char *)items + item_bytes;
    for (int i = 0; i < count; i++) {
        copy_item(&items[i], node_item(leaf, first + i * step), &keys);
    }
    scan->item_count = count;
    if (fence != NULL) {
        copy_item(&items[count], *fence, &keys);
        scan->fence = &items[count];
        scan->batch_limit = INT32_MAX;
    }
}

static void read_forward(IndexScan *scan, const Cursor *cursor, const SearchKey *start_key,
                         const SearchKey *end_key)
{
    const BtreeNode *leaf = cursor->leaf;
    int first = node_search(leaf, start_key);
    for (int end = first; end < leaf->count; end++) {
        Item item = node_item(leaf, end);
        bool is_past = item_compare(&item, end_key) > 0;
        if (is_past || end - first == scan->batch_limit) {
            scan->has_more = !is_past;
            copy_batch(scan, leaf, first, end - first, &item);
            return;
        }
        scan->key_bytes += item.key_size;
    }
    const Item *fence = cursor->has_fence ? &cursor->fence.item : NULL;
    scan->has_more = fence != NULL && item_compare(fence, end_key) < 0;
    copy_batch(scan, leaf, first, leaf->count - first, fence);
}

static void read_backward(IndexScan *scan, const Cursor *cursor, const SearchKey *start_key,
                          const SearchKey *end_key)
{
    const BtreeNode *leaf = cursor->leaf;
    int last = node_search(leaf, end_key) - 1;
    for (int position = last; position >= 0; position--) {
        Item item = node_item(leaf, position);
        if (item_compare(&item, start_key) < 0) {
            copy_batch(scan, leaf, last, last - position, &item);
            return;
        }
        scan->key_bytes += item.key_size;
        if (last - position + 1 == scan->batch_limit) {
            scan->has_more = true;
            copy_batch(scan, leaf, last, scan->batch_limit, &item);
            return;
        }
    }
    const Item *fence = cursor->has_fence ? &cursor->fence.item : NULL;
    scan->has_more = fence != NULL && item_compare(fence, start_key) > 0;
    copy_batch(scan, leaf, last, last + 1, fence);
}

static void read_next_batch(IndexScan *scan)
{
    SearchKey start_key;
    SearchKey end_key;
    bool is_backward = scan->range->is_backward;
    make_start_key(scan, &start_key);
    make_end_key(scan, &end_key);
    if (scan->fence != NULL) {
        backend_check_interrupts(scan->backend);
        search_key_from_item(is_backward ? &end_key : &start_key, scan->tree->key, scan->fence);
        scan->fence = NULL;
    }
    scan->has_more = false;
    scan->item_count = 0;
    scan->next_item = 0;
    scan->key_bytes = 0;

    Cursor cursor;
    cursor_start(&cursor, scan->backend, scan->tree);
    if (is_backward && cursor_descend_before(&cursor, &end_key)) {
        read_backward(scan, &cursor, &start_key, &end_key);
    } else if (!is_backward && cursor_descend(&cursor, &start_key, LATCH_SHARED)) {
        read_forward(scan, &cursor, &start_key, &end_key);
    }
    cursor_release(&cursor);
}

/* A copy of the visible version of the item's row, if there is one and it has the item's key. */
static const Version *fetch(IndexScan *scan, const Item *item)
{
    Backend *backend = scan->backend;
    const HeapPage *page =
        buffer_latch(backend, scan->heap->file, row_id_block(item->row), LATCH_SHARED);
    const Version *version = heap_page_find_visible(page, item->row, scan->snapshot);
    if (version == NULL) {
        bool is_stale = heap_page_newest_alive(backend, page, item->row) == NULL;
        buffer_release(backend, page);
        if (is_stale) {
            index_cleanup_item(backend, scan->heap, scan->tree, item);
        }
        return NULL;
    }

    const Version *copy = memcpy(reserve(scan, &scan->row, version->size), version, version->size);
    buffer_release(backend, page);
    return item_matches_version(backend, item, scan->tree->key, scan->heap, copy) ? copy : NULL;
}

bool index_scan_next(IndexScan *scan, Value *values, int column_count, RowId *row)
{
    for (;;) {
        while (scan->next_item < scan->item_count) {
            const Item *item = (const Item *)scan->batch.bytes + scan->next_item++;
            const Version *version = fetch(scan, item);
            if (version != NULL) {
                row_unpack(scan->heap->layout, version->data, version->column_count, values,
                           column_count);
                *row = row_id_with_generation(item->row, version->generation);
                return true;
            }
        }
        if (!scan->has_more) {
            return false;
        }
        read_next_batch(scan);
    }
}

bool index_scan_can_skip(const IndexScan *scan)
{
    assert(scan->range->looks_beyond && !scan->has_more);
    if (scan->fence == NULL) {
        return true;
    }
    SearchKey key;
    if (scan->range->is_backward) {
        make_start_key(scan, &key);
        return item_compare(scan->fence, &key) < 0;
    }
    make_end_key(scan, &key);
    return item_compare(scan->fence, &key) > 0;
}
