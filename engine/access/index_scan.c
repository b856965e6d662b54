/*
 * index_scan.c: reads a range of keys. In PostgreSQL: nbtsearch.c and index_getnext_slot.
 *
 * It copies one leaf's items at a time, and so holds no latch between calls. Items that arrive
 * meanwhile are of rows that its snapshot cannot see.
 */
#include "engine/access/index_cleanup.h"
#include "engine/access/row_format.h"

/* Memory from the scan's arena that is replaced when too small. */
typedef struct Scratch {
    void *bytes;
    size_t size;
} Scratch;

struct IndexScan {
    Backend *backend;
    Arena *arena;
    const Snapshot *snapshot;
    const Heap *heap;
    const Btree *tree;
    const KeyRange *range;

    bool has_more_leaves;
    const Item *fence; /* Where the next leaf starts, unless it is the first. In `batch`. */
    Scratch batch;     /* The items, then the fence, then their keys. */
    int item_count;
    int next_item;
    Scratch row;
};

static void *reserve(IndexScan *scan, Scratch *scratch, size_t size)
{
    if (size > scratch->size) {
        scratch->size = size > 2 * scratch->size ? size : 2 * scratch->size;
        scratch->bytes = arena_allocate(scan->arena, scratch->size);
    }
    return scratch->bytes;
}

IndexScan *index_scan_create(Backend *backend, Arena *arena, const Snapshot *snapshot)
{
    IndexScan *scan = arena_allocate(arena, sizeof(IndexScan));
    scan->backend = backend;
    scan->arena = arena;
    scan->snapshot = snapshot;
    scan->batch = (Scratch){0};
    scan->row = (Scratch){0};
    return scan;
}

void index_scan_start(IndexScan *scan, const Heap *heap, const Btree *tree, const KeyRange *range)
{
    scan->heap = heap;
    scan->tree = tree;
    scan->range = range;
    scan->has_more_leaves = true;
    scan->fence = NULL;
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
    const KeyLimit *lower = &scan->range->lower;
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
    const KeyLimit *upper = &scan->range->upper;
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

static void copy_items(IndexScan *scan, const Cursor *cursor, int first, const SearchKey *end_key)
{
    const Node *leaf = cursor->leaf;
    size_t key_bytes = 0;
    int end = first;
    for (; end < leaf->count; end++) {
        Item item = node_item(leaf, end);
        if (item_compare(&item, end_key) > 0) {
            break;
        }
        key_bytes += item.key_size;
    }
    scan->has_more_leaves =
        end == leaf->count && cursor->has_fence && item_compare(&cursor->fence.item, end_key) < 0;
    key_bytes += scan->has_more_leaves ? cursor->fence.item.key_size : 0;
    scan->item_count = end - first;

    size_t item_bytes = (scan->item_count + 1) * sizeof(Item);
    Item *items = reserve(scan, &scan->batch, item_bytes + key_bytes);
    char *keys = (char *)items + item_bytes;
    for (int i = 0; i < scan->item_count; i++) {
        copy_item(&items[i], node_item(leaf, first + i), &keys);
    }
    if (scan->has_more_leaves) {
        copy_item(&items[scan->item_count], cursor->fence.item, &keys);
        scan->fence = &items[scan->item_count];
    }
}

static void read_next_leaf(IndexScan *scan)
{
    SearchKey start_key;
    SearchKey end_key;
    if (scan->fence == NULL) {
        make_start_key(scan, &start_key);
    } else {
        backend_check_interrupts(scan->backend);
        search_key_from_item(&start_key, scan->tree->key, scan->fence);
    }
    make_end_key(scan, &end_key);
    scan->has_more_leaves = false;
    scan->item_count = 0;
    scan->next_item = 0;

    Cursor cursor;
    cursor_start(&cursor, scan->backend, scan->tree);
    if (cursor_descend(&cursor, &start_key, LATCH_SHARED)) {
        copy_items(scan, &cursor, node_search(cursor.leaf, &start_key), &end_key);
        cursor_release(&cursor);
    }
}

/* A copy of the visible version of the item's row, if there is one and it has the item's key. */
static const Version *fetch(IndexScan *scan, const Item *item)
{
    Backend *backend = scan->backend;
    const HeapPage *page =
        heap_page_latch(backend, scan->heap, row_id_block(item->row), LATCH_SHARED);
    const Version *version = heap_page_find_visible(page, item->row, scan->snapshot);
    if (version == NULL) {
        bool is_stale = heap_page_newest_alive(backend, page, item->row) == NULL;
        heap_page_release(backend, page);
        if (is_stale) {
            index_cleanup_item(backend, scan->heap, scan->tree, item);
        }
        return NULL;
    }

    const Version *copy = memcpy(reserve(scan, &scan->row, version->size), version, version->size);
    heap_page_release(backend, page);
    return item_matches_version(item, scan->tree->key, scan->heap, copy) ? copy : NULL;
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
        if (!scan->has_more_leaves) {
            return false;
        }
        read_next_leaf(scan);
    }
}
