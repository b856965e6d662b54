/* index_build.c: fills a tree from sorted items, bottom up. In PostgreSQL: nbtsort.c. */
#include "engine/access/btree.h"
#include "engine/base/sort.h"

enum {
    BUILD_FILL_BYTES = NODE_CAPACITY * 90 / 100
};

typedef struct TreeBuild {
    Backend *backend;
    Arena *arena; /* Owns the items and their keys. */
    Arena *row_arena;
    const Heap *heap;
    const Btree *tree;
    Item *items; /* Not in the arena, which would keep every smaller array too. */
    size_t count;
    size_t capacity;
} TreeBuild;

static void free_items(void *resource)
{
    const TreeBuild *build = resource;
    memory_free(build->backend, build->items, build->capacity * sizeof(Item));
}

static void add_item(TreeBuild *build, const Version *version, RowId row, bool is_live)
{
    arena_reset(build->row_arena);
    const Value *values = index_row_from_version(build->backend, build->row_arena, build->heap,
                                                 build->tree->key, version);
    if (values == NULL) {
        return;
    }
    if (build->count == build->capacity) {
        size_t capacity = build->capacity * 2 + 64;
        Item *items = memory_allocate(build->backend, capacity * sizeof(Item));
        if (build->count > 0) {
            memcpy(items, build->items, build->count * sizeof(Item));
        }
        free_items(build);
        build->items = items;
        build->capacity = capacity;
    }

    SearchKey key;
    ItemBuffer buffer;
    search_key_from_values(&key, build->tree->key, values, row);
    item_from_search_key(build->backend, &key, &buffer);
    Item item = buffer.item;
    item.key = item.key_size == 0 ? NULL : arena_copy(build->arena, item.key, item.key_size);
    item.is_live = is_live && !search_key_has_null(&key);
    build->items[build->count++] = item;
}

/* Versions that share a slot may differ in this index's columns, and each key needs its item. */
static void collect_row(TreeBuild *build, const HeapPage *page, RowId row)
{
    Backend *backend = build->backend;
    const Version *version = heap_page_newest_alive(backend, page, row);
    if (version == NULL) {
        return;
    }

    size_t first = build->count;
    add_item(build, version, row,
             version_writer_status(backend, version->deleter) == TRANSACTION_ABORTED);
    while ((version = heap_page_older_alive(backend, page, version)) != NULL) {
        const Item *previous = build->count > first ? &build->items[build->count - 1] : NULL;
        if (previous == NULL ||
            !item_matches_version(backend, previous, build->tree->key, build->heap, version)) {
            add_item(build, version, row, false);
        }
    }
}

static void collect_items(TreeBuild *build)
{
    Backend *backend = build->backend;
    BlockNumber block_count = file_block_count(backend, build->heap->file);
    for (BlockNumber block = 0; block < block_count; block++) {
        backend_check_interrupts(backend);
        const HeapPage *page = buffer_latch(backend, build->heap->file, block, LATCH_SHARED);
        for (int slot = 0; slot < page->slot_count; slot++) {
            collect_row(build, page, row_id_make(block, heap_page_place(page, slot), 0));
        }
        buffer_release(backend, page);
    }
}

static int compare_items(const void *left, const void *right, void *layout)
{
    return item_order(layout, left, right);
}

/* Also merges equal items, which a row gives if its key changed and changed back. */
static void sort_and_merge(TreeBuild *build)
{
    void *layout = (void *)build->tree->key;
    Item *items = build->items;
    size_t sorted = 1;
    while (sorted < build->count && compare_items(&items[sorted - 1], &items[sorted], layout) < 0) {
        sorted++;
    }
    if (sorted >= build->count) {
        return;
    }

    sort_items(build->arena, items, build->count, sizeof(Item), compare_items, layout);
    size_t last = 0;
    for (size_t i = 1; i < build->count; i++) {
        if (items[last].row == items[i].row &&
            compare_items(&items[last], &items[i], layout) == 0) {
            items[last].is_live |= items[i].is_live;
        } else {
            items[++last] = items[i];
        }
    }
    build->count = last + 1;
}

static const Value *find_duplicate(const TreeBuild *build, Arena *arena)
{
    const Item *previous = NULL;
    for (size_t i = 0; i < build->count; i++) {
        const Item *item = &build->items[i];
        if (!item->is_live) {
            continue;
        }
        if (previous != NULL && item_order_by_key(build->tree->key, previous, item) == 0) {
            SearchKey key;
            search_key_from_item(&key, build->tree->key, item);
            Value *values = ARENA_NEW_ARRAY(arena, Value, key.count);
            for (int column = 0; column < key.count; column++) {
                values[column] = value_copy(arena, key.columns[column].value);
            }
            return values;
        }
        previous = item;
    }
    return NULL;
}

/* Drafts a node from the items at `first` and after. Returns the first one left over. */
static size_t fill_draft(const TreeBuild *build, NodeDraft *draft, int level, size_t first)
{
    node_draft_start(draft, level);
    size_t next = first;
    while (next < build->count && node_used_bytes(&draft->node) < BUILD_FILL_BYTES &&
           node_has_room(&draft->node, &build->items[next])) {
        node_draft_append(draft, &build->items[next++]);
    }
    return next;
}

static void write_node(Backend *backend, BtreeNode *node, const NodeDraft *draft)
{
    page_change_begin(backend);
    node_replace(backend, node, draft);
    page_change_end(backend);
    buffer_release(backend, node);
}

/* Writes one level, and replaces its items by those of the level above: none at the top. */
static void write_level(TreeBuild *build, int level)
{
    Backend *backend = build->backend;
    size_t node_count = 0;
    Item last_written = {0};
    NodeDraft draft;
    for (size_t first = 0; first < build->count;) {
        backend_check_interrupts(backend);
        size_t end = fill_draft(build, &draft, level, first);
        if (end - first == build->count) {
            write_node(backend,
                       buffer_latch(backend, build->tree->file, ROOT_BLOCK, LATCH_EXCLUSIVE),
                       &draft);
            break;
        }

        Item link = build->items[first];
        if (first > 0) {
            link = node_separator(build->tree->key, level, &last_written, &link);
        }
        write_node(backend, buffer_extend(backend, build->tree->file, &link.child), &draft);
        last_written = build->items[end - 1];
        build->items[node_count++] = link;
        first = end;
    }
    build->count = node_count;
}

const Value *index_build(Backend *backend, Arena *arena, const Heap *heap, const Btree *tree)
{
    if (file_block_count(backend, heap->file) == 0) {
        return NULL;
    }

    Arena *work = arena_create_child(arena);
    TreeBuild *build = ARENA_NEW(work, TreeBuild);
    *build = (TreeBuild){.backend = backend, .arena = work, .heap = heap, .tree = tree};
    build->row_arena = arena_create_nested(work);
    arena_on_reset(work, free_items, build);
    collect_items(build);
    sort_and_merge(build);

    const Value *duplicate = tree->key->is_unique ? find_duplicate(build, arena) : NULL;
    if (duplicate == NULL) {
        btree_create_root(backend, tree);
        for (int level = 0; build->count > 0; level++) {
            write_level(build, level);
        }
    }
    arena_destroy(work);
    return duplicate;
}
