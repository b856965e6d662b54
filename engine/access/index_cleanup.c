/*
 * index_cleanup.c: removes stale items. In PostgreSQL: LP_DEAD hints and bottom-up deletion.
 *
 * An item is only a hint, which its reader checks against the row, so a heap slot is reused without
 * a visit to any index. An item is stale once its row is dead. That is judged under the leaf's
 * exclusive latch: a row that takes the slot later then finds the item gone, and adds its own.
 */
#include "engine/access/btree.h"

enum {
    FULL_LEAF_SAMPLES = 8,
    SWEEP_SAMPLES = 2,
    SWEEP_NODES = 3, /* A split takes one node, so at most about a third of the file is garbage. */
    NO_SAMPLING = 0,
};

static bool is_stale(Backend *backend, const Heap *heap, RowId row)
{
    const HeapPage *page = buffer_latch(backend, heap->file, row_id_block(row), LATCH_SHARED);
    bool is_dead = heap_page_newest_alive(backend, page, row) == NULL;
    buffer_release(backend, page);
    return is_dead;
}

static bool sample_finds_stale(Backend *backend, const Heap *heap, const BtreeNode *leaf,
                               int samples)
{
    for (int i = 0; i < samples; i++) {
        int position = (2 * i + 1) * leaf->count / (2 * samples);
        if (is_stale(backend, heap, node_item(leaf, position).row)) {
            return true;
        }
    }
    return false;
}

static void clean_leaf(Backend *backend, const Heap *heap, BtreeNode *leaf, int samples)
{
    if (samples != NO_SAMPLING && !sample_finds_stale(backend, heap, leaf, samples)) {
        return;
    }

    NodeDraft draft;
    node_draft_start(&draft, 0);
    for (int position = 0; position < leaf->count; position++) {
        Item item = node_item(leaf, position);
        if (!is_stale(backend, heap, item.row)) {
            node_draft_append(&draft, &item);
        }
    }
    if (draft.node.count < leaf->count) {
        page_change_begin(backend);
        node_replace(backend, leaf, &draft);
        page_change_end(backend);
    }
}

void index_cleanup_full_leaf(Backend *backend, const Heap *heap, BtreeNode *leaf)
{
    clean_leaf(backend, heap, leaf, FULL_LEAF_SAMPLES);
}

void index_cleanup_item(Backend *backend, const Heap *heap, const Btree *tree, const Item *item)
{
    if (!page_change_is_possible(backend)) {
        return;
    }
    SearchKey key;
    search_key_from_item(&key, tree->key, item);
    Cursor cursor;
    cursor_start(&cursor, backend, tree);
    cursor_descend(&cursor, &key, LATCH_EXCLUSIVE);

    BtreeNode *leaf = cursor.leaf;
    int position = node_search(leaf, &key);
    if (node_holds(leaf, position, &key) && is_stale(backend, heap, item->row)) {
        node_remove(backend, leaf, position);
    }
    bool is_empty = leaf->count == 0;
    cursor_release(&cursor);
    if (is_empty && page_change_is_possible(backend)) {
        btree_remove_leaf(backend, tree, item);
    }
}

/* Removing stale items moves nothing between nodes, so this needs no descent. */
static void clean_block(Backend *backend, const Heap *heap, const Btree *tree, BlockNumber block,
                        int samples)
{
    BtreeNode *node = buffer_latch(backend, tree->file, block, LATCH_EXCLUSIVE);
    ItemBuffer first; /* What finds the leaf again once it is empty. */
    bool was_emptied = false;
    if (node->level == 0 && node->count > 0) {
        Item item = node_item(node, 0);
        item_copy(&item, &first);
        clean_leaf(backend, heap, node, samples);
        was_emptied = node->count == 0;
    }
    buffer_release(backend, node);
    if (was_emptied) {
        btree_remove_leaf(backend, tree, &first.item);
    }
}

void index_cleanup_sweep(Backend *backend, const Heap *heap, const Btree *tree)
{
    BlockNumber block_count = file_block_count(backend, tree->file);
    BtreeNode *root = buffer_latch(backend, tree->file, ROOT_BLOCK, LATCH_EXCLUSIVE);
    BlockNumber first = root->sweep_hand;
    BlockNumber end = first + SWEEP_NODES;
    BlockNumber next_hand = end < block_count ? end : 0;
    page_change_begin(backend);
    page_change_write(backend, &root->page, &root->sweep_hand, &next_hand, sizeof(next_hand));
    page_change_end(backend);
    buffer_release(backend, root);

    for (BlockNumber block = first; block < end && block < block_count; block++) {
        clean_block(backend, heap, tree, block, SWEEP_SAMPLES);
    }
}

void index_vacuum(Backend *backend, const Heap *heap, const Btree *tree)
{
    BlockNumber block_count = file_block_count(backend, tree->file);
    for (BlockNumber block = 0; block < block_count; block++) {
        backend_check_interrupts(backend);
        clean_block(backend, heap, tree, block, NO_SAMPLING);
    }
}
