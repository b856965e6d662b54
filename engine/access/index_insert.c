/* index_insert.c: adds items, and keeps keys unique. In PostgreSQL: nbtinsert.c. */
#include "engine/access/btree.h"
#include "engine/transaction/lock.h"

/* A look at the rows that have, or had, one key. */
typedef struct RivalSearch {
    const Heap *heap;
    const SearchKey *key; /* Just before all of their items. */
    LatchMode mode;       /* If it is exclusive, stale items are removed on the way. */
    const RowId *own_row; /* The one being inserted, if any. */

    bool has_duplicate;
    RowId duplicate;
    TransactionId in_doubt; /* Whoever is adding or removing such a row, if anybody. */
} RivalSearch;

static void judge_version(Backend *backend, RivalSearch *search, const Version *version, RowId row)
{
    TransactionId inserter = version->inserter;
    TransactionId deleter = version->deleter;

    /* An inserter that is not committed may have aborted just now. The next attempt will tell. */
    if (!transaction_is_current(backend, inserter) &&
        status_get(backend->engine, inserter) != TRANSACTION_COMMITTED) {
        search->in_doubt = inserter;
        return;
    }

    TransactionStatus deletion = version_writer_status(backend, deleter);
    if (deletion == TRANSACTION_ABORTED) {
        search->has_duplicate = true;
        search->duplicate = row_id_with_generation(row, version->generation);
    } else if (deletion == TRANSACTION_IN_PROGRESS && !transaction_is_current(backend, deleter)) {
        search->in_doubt = deleter;
    }
}

/* Returns false if the item is stale. */
static bool judge_item(const Cursor *cursor, RivalSearch *search, const Item *item)
{
    if (search->own_row != NULL && item->row == *search->own_row) {
        return true;
    }

    Backend *backend = cursor->backend;
    const HeapPage *page =
        buffer_latch(backend, search->heap->file, row_id_block(item->row), LATCH_SHARED);
    const Version *version = heap_page_newest_alive(backend, page, item->row);
    if (version != NULL &&
        item_matches_version(backend, item, cursor->tree->key, search->heap, version)) {
        judge_version(backend, search, version, item->row);
    }
    buffer_release(backend, page);
    return version != NULL;
}

static void judge_leaf(const Cursor *cursor, RivalSearch *search)
{
    BtreeNode *leaf = cursor->leaf;
    int position = node_search(leaf, search->key);
    while (position < leaf->count && !search->has_duplicate) {
        Item item = node_item(leaf, position);
        if (item_compare_columns(&item, search->key) != 0) {
            return;
        }

        /* A last item is left to index_cleanup.c, which also frees the leaf. */
        bool may_remove = search->mode == LATCH_EXCLUSIVE && leaf->count > 1;
        if (judge_item(cursor, search, &item) || !may_remove) {
            position++;
        } else {
            node_remove(cursor->backend, leaf, position);
        }
    }
}

static bool key_goes_past_leaf(const Cursor *cursor, const SearchKey *key)
{
    return cursor->has_fence && item_compare_columns(&cursor->fence.item, key) == 0;
}

/* Looks at the key's items from the cursor's leaf on. */
static void find_rivals(Cursor *cursor, RivalSearch *search)
{
    search->has_duplicate = false;
    search->in_doubt = INVALID_TRANSACTION;
    judge_leaf(cursor, search);
    while (!search->has_duplicate && key_goes_past_leaf(cursor, search->key)) {
        cursor_descend_to_next_leaf(cursor, search->mode);
        judge_leaf(cursor, search);
    }
}

/*
 * Leaves the cursor on the leaf for `key`, with a latch that keeps out others who insert this key.
 * That of the leaf is enough unless the key's items spread over several.
 */
static void check_uniqueness(Cursor *cursor, const SearchKey *key, RivalSearch *search)
{
    if (!key_goes_past_leaf(cursor, search->key)) {
        find_rivals(cursor, search);
        return;
    }

    cursor_release(cursor);
    cursor_lock_tree(cursor);
    cursor_descend(cursor, search->key, LATCH_EXCLUSIVE);
    find_rivals(cursor, search);
    cursor_descend(cursor, key, LATCH_EXCLUSIVE);
}

/* Returns false if there is no room. */
static bool add_to_leaf(const Cursor *cursor, const Heap *heap, const SearchKey *key,
                        const Item *item)
{
    BtreeNode *leaf = cursor->leaf;
    if (!node_has_room(leaf, item)) {
        index_cleanup_full_leaf(cursor->backend, heap, leaf);
        if (!node_has_room(leaf, item)) {
            return false;
        }
    }

    /* A row that had this slot long ago may have left the very same item. */
    int position = node_search(leaf, key);
    if (!node_holds(leaf, position, key)) {
        page_change_begin(cursor->backend);
        node_insert(cursor->backend, leaf, position, item);
        page_change_end(cursor->backend);
    }
    return true;
}

static bool insert_item(Backend *backend, const Heap *heap, const Btree *tree,
                        const Value *row_values, RowId row, UniqueCheck check)
{
    SearchKey key;
    SearchKey first;
    ItemBuffer item;
    search_key_from_values(&key, tree->key, row_values, row);
    search_key_from_values(&first, tree->key, row_values, 0);
    item_from_search_key(backend, &key, &item);
    bool must_be_unique = tree->key->is_unique && !search_key_has_null(&key);
    RivalSearch search = {
        .heap = heap, .key = &first, .mode = LATCH_EXCLUSIVE, .own_row = &key.row};

    Cursor cursor;
    cursor_start(&cursor, backend, tree);
    for (;;) {
        if (!cursor_descend(&cursor, must_be_unique ? &first : &key, LATCH_EXCLUSIVE)) {
            btree_create_root(backend, tree);
            continue;
        }
        if (must_be_unique) {
            check_uniqueness(&cursor, &key, &search);
        }
        bool has_rival = search.has_duplicate || search.in_doubt != INVALID_TRANSACTION;
        bool was_added = !has_rival && add_to_leaf(&cursor, heap, &key, &item.item);
        cursor_release(&cursor);

        if (was_added) {
            return true;
        }
        if (search.has_duplicate || (has_rival && check == UNIQUE_CHECK_NO_WAIT)) {
            return false;
        }
        if (has_rival) {
            lock_wait_for_transaction(backend, search.in_doubt);
        } else {
            index_cleanup_sweep(backend, heap, tree);
            btree_split(backend, tree, &item.item);
        }
    }
}

bool index_insert(Backend *backend, const Heap *heap, const Btree *tree, const Value *row_values,
                  RowId row, UniqueCheck check)
{
    if (!tree->key->is_computed) {
        return insert_item(backend, heap, tree, row_values, row, check);
    }
    Arena *scratch = arena_create_child(backend->arena);
    const Value *values = index_row_from_values(backend, scratch, heap, tree->key, row_values);
    bool is_unique = values == NULL || insert_item(backend, heap, tree, values, row, check);
    arena_destroy(scratch);
    return is_unique;
}

static bool find_conflict(Backend *backend, const Heap *heap, const Btree *tree,
                          const Value *row_values, RowId *conflict)
{
    SearchKey first;
    search_key_from_values(&first, tree->key, row_values, 0);
    if (search_key_has_null(&first)) {
        return false;
    }

    RivalSearch search = {.heap = heap, .key = &first, .mode = LATCH_SHARED};
    Cursor cursor;
    cursor_start(&cursor, backend, tree);
    while (cursor_descend(&cursor, &first, LATCH_SHARED)) {
        find_rivals(&cursor, &search);
        cursor_release(&cursor);
        if (search.has_duplicate || search.in_doubt == INVALID_TRANSACTION) {
            break;
        }
        lock_wait_for_transaction(backend, search.in_doubt);
    }
    *conflict = search.duplicate;
    return search.has_duplicate;
}

bool index_find_conflict(Backend *backend, const Heap *heap, const Btree *tree,
                         const Value *row_values, RowId *conflict)
{
    if (!tree->key->is_computed) {
        return find_conflict(backend, heap, tree, row_values, conflict);
    }
    Arena *scratch = arena_create_child(backend->arena);
    const Value *values = index_row_from_values(backend, scratch, heap, tree->key, row_values);
    bool has_conflict = values != NULL && find_conflict(backend, heap, tree, values, conflict);
    arena_destroy(scratch);
    return has_conflict;
}
