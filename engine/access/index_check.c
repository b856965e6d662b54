/* index_check.c: whether an index agrees with its heap. In PostgreSQL: amcheck. */
#include "engine/access/btree.h"

typedef struct TreeCheck {
    Backend *backend;
    Arena *arena;
    Arena *row_arena;
    const Heap *heap;
    const Btree *tree;
    const Snapshot *snapshot;
} TreeCheck;

/* Its items must ascend from `lower` to before `upper`, either of which may be NULL. */
static bool is_in_order(const TreeCheck *check, const BtreeNode *node, const Item *lower,
                        const Item *upper)
{
    const KeyLayout *layout = check->tree->key;
    int first = node->level == 0 ? 0 : 1;
    Item previous = {0};
    for (int position = first; position < node->count; position++) {
        Item item = node_item(node, position);
        if ((position > first && item_order(layout, &previous, &item) >= 0) ||
            (lower != NULL && item_order(layout, &item, lower) < 0) ||
            (upper != NULL && item_order(layout, &item, upper) >= 0)) {
            return false;
        }
        previous = item;
    }
    return true;
}

/* Each step goes one level down, which bounds the recursion. */
static const char *check_subtree(const TreeCheck *check, const BtreeNode *node, BlockNumber block,
                                 const Item *lower, const Item *upper)
{
    if (!is_in_order(check, node, lower, upper)) {
        return arena_format(check->arena, "index block %u has an item out of order", block);
    }
    if (node->level > 0 && node->count == 0) {
        return arena_format(check->arena, "index block %u has no children", block);
    }

    const char *fault = NULL;
    for (int position = 0; node->level > 0 && position < node->count && fault == NULL; position++) {
        bool is_last = position + 1 == node->count;
        Item link = node_item(node, position);
        Item next = node_item(node, is_last ? position : position + 1);
        const BtreeNode *child =
            buffer_latch(check->backend, check->tree->file, link.child, LATCH_SHARED);
        if (child->level + 1 != node->level) {
            fault = arena_format(check->arena, "index block %u is on the wrong level", link.child);
        } else {
            fault = check_subtree(check, child, link.child, position == 0 ? lower : &link,
                                  is_last ? upper : &next);
        }
        buffer_release(check->backend, child);
    }
    return fault;
}

static const Value *index_row(const TreeCheck *check, const Value *values)
{
    arena_reset(check->row_arena);
    return index_row_from_values(check->backend, check->row_arena, check->heap, check->tree->key,
                                 values);
}

/* Those that should have an entry. `values` has room for one. */
static size_t count_heap_rows(const TreeCheck *check, Value *values)
{
    HeapScan *scan = heap_scan_create(check->backend, check->arena, check->snapshot);
    heap_scan_start(scan, check->heap);
    size_t count = 0;
    RowId row;
    while (heap_scan_next(scan, values, check->heap->layout->column_count, &row)) {
        count += index_row(check, values) != NULL;
    }
    return count;
}

/* A scan of a well-formed tree gives no row twice, so equal counts mean that it gives each. */
static const char *check_rows(const TreeCheck *check)
{
    const KeyLayout *layout = check->tree->key;
    int column_count = check->heap->layout->column_count;
    Value *values = ARENA_NEW_ARRAY(check->arena, Value, column_count);
    KeyRange everything = {0};
    IndexScan *scan = index_scan_create(check->backend, check->arena, check->snapshot);
    index_scan_start(scan, check->heap, check->tree, &everything);

    size_t count = 0;
    ItemBuffer previous;
    RowId row;
    for (; index_scan_next(scan, values, column_count, &row); count++) {
        SearchKey key;
        search_key_from_values(&key, layout, index_row(check, values), row);
        if (layout->is_unique && count > 0 && !search_key_has_null(&key) &&
            item_compare_columns(&previous.item, &key) == 0) {
            return "two rows share a key of a unique index";
        }
        item_from_search_key(check->backend, &key, &previous);
    }

    size_t expected = count_heap_rows(check, values);
    if (count != expected) {
        return arena_format(check->arena, "the index finds %zu rows, but the table has %zu", count,
                            expected);
    }
    return NULL;
}

const char *index_check(Backend *backend, Arena *arena, const Heap *heap, const Btree *tree,
                        const Snapshot *snapshot)
{
    TreeCheck check = {backend, arena, arena_create_nested(arena), heap, tree, snapshot};
    const char *fault = NULL;
    if (file_block_count(backend, tree->file) > 0) {
        const BtreeNode *root = buffer_latch(backend, tree->file, ROOT_BLOCK, LATCH_SHARED);
        fault = check_subtree(&check, root, ROOT_BLOCK, NULL, NULL);
        buffer_release(backend, root);
    }
    return fault != NULL ? fault : check_rows(&check);
}
