/* btree.c: descents, splits and the removal of empty leaves. */
#include "engine/access/btree.h"

enum {
    MAX_DEPTH = BUFFER_MAX_LATCHES - 4,
    APPEND_SPLIT_PERCENT = 90, /* Ascending keys never come back to the left half. */
};

void cursor_start(Cursor *cursor, Backend *backend, const Btree *tree)
{
    cursor->backend = backend;
    cursor->tree = tree;
    cursor->locked_root = NULL;
    cursor->leaf = NULL;
}

void cursor_lock_tree(Cursor *cursor)
{
    assert(cursor->leaf == NULL && cursor->locked_root == NULL);
    cursor->locked_root =
        buffer_latch(cursor->backend, cursor->tree->file, ROOT_BLOCK, LATCH_EXCLUSIVE);
}

static void leave_node(const Cursor *cursor, const BtreeNode *node)
{
    if (node != NULL && node != cursor->locked_root) {
        buffer_release(cursor->backend, node);
    }
}

void cursor_release(Cursor *cursor)
{
    leave_node(cursor, cursor->leaf);
    if (cursor->locked_root != NULL) {
        buffer_release(cursor->backend, cursor->locked_root);
    }
    cursor->leaf = NULL;
    cursor->locked_root = NULL;
}

static BtreeNode *enter_root(const Cursor *cursor, LatchMode leaf_mode)
{
    if (cursor->locked_root != NULL) {
        return cursor->locked_root;
    }

    Backend *backend = cursor->backend;
    BtreeNode *root = buffer_latch_if_exists(backend, cursor->tree->file, ROOT_BLOCK, LATCH_SHARED);
    bool is_leaf_to_write = root != NULL && root->level == 0 && leaf_mode == LATCH_EXCLUSIVE;
    if (is_leaf_to_write && !buffer_try_upgrade(backend, &root->page)) {
        buffer_release(backend, root);
        root = buffer_latch(backend, cursor->tree->file, ROOT_BLOCK, LATCH_EXCLUSIVE);
    }
    return root;
}

bool cursor_descend(Cursor *cursor, const SearchKey *key, LatchMode mode)
{
    leave_node(cursor, cursor->leaf);
    cursor->leaf = NULL;
    cursor->has_fence = false;
    BtreeNode *node = enter_root(cursor, mode);
    if (node == NULL) {
        return false;
    }

    while (node->level > 0) {
        int position = node_search_child(node, key);
        if (position + 1 < node->count) {
            Item fence = node_item(node, position + 1);
            item_copy(&fence, &cursor->fence);
            cursor->has_fence = true;
        }
        BtreeNode *child =
            buffer_latch(cursor->backend, cursor->tree->file, node->entries[position].block,
                         node->level == 1 ? mode : LATCH_SHARED);
        leave_node(cursor, node);
        node = child;
    }
    cursor->leaf = node;
    return true;
}

void cursor_descend_to_next_leaf(Cursor *cursor, LatchMode mode)
{
    ItemBuffer fence;
    item_copy(&cursor->fence.item, &fence);
    SearchKey key;
    search_key_from_item(&key, cursor->tree->key, &fence.item);
    cursor_descend(cursor, &key, mode);
}

bool cursor_descend_before(Cursor *cursor, const SearchKey *key)
{
    cursor->has_fence = false;
    BtreeNode *node = enter_root(cursor, LATCH_SHARED);
    while (node != NULL && node->level > 0) {
        int position = node_search_child(node, key);
        if (position > 0 && node_holds(node, position, key)) {
            position--;
        }
        if (position > 0) {
            Item fence = node_item(node, position);
            item_copy(&fence, &cursor->fence);
            cursor->has_fence = true;
        }
        BtreeNode *child = buffer_latch(cursor->backend, cursor->tree->file,
                                        node->entries[position].block, LATCH_SHARED);
        leave_node(cursor, node);
        node = child;
    }
    cursor->leaf = node;
    return node != NULL;
}

void btree_create_root(Backend *backend, const Btree *tree)
{
    const Page *root = buffer_extend_at(backend, tree->file, ROOT_BLOCK);
    if (root != NULL) {
        buffer_release(backend, root);
    }
}

/* The nodes from the root to a leaf, all latched exclusively. */
typedef struct TreePath {
    Backend *backend;
    const Btree *tree;
    int leaf_depth;
    BtreeNode *nodes[MAX_DEPTH];
    int positions[MAX_DEPTH]; /* Of the next node in each, and of the item in the leaf. */
} TreePath;

static void latch_path(TreePath *path, const Item *item)
{
    SearchKey key;
    search_key_from_item(&key, path->tree->key, item);
    BtreeNode *node = buffer_latch(path->backend, path->tree->file, ROOT_BLOCK, LATCH_EXCLUSIVE);
    path->leaf_depth = node->level;
    for (int depth = 0; depth < path->leaf_depth; depth++) {
        int position = node_search_child(node, &key);
        path->nodes[depth] = node;
        path->positions[depth] = position;
        node = buffer_latch(path->backend, path->tree->file, node->entries[position].block,
                            LATCH_EXCLUSIVE);
    }
    path->nodes[path->leaf_depth] = node;
    path->positions[path->leaf_depth] = node_search(node, &key);
}

static void release_path(const TreePath *path)
{
    for (int depth = path->leaf_depth; depth >= 0; depth--) {
        buffer_release(path->backend, path->nodes[depth]);
    }
}

static void set_next_free(Backend *backend, BtreeNode *node, BlockNumber block)
{
    page_change_write(backend, &node->page, &node->next_free, &block, sizeof(block));
}

/* A crash before the node is linked in loses its space, and does no other harm. */
static BtreeNode *allocate_node(const TreePath *path, BlockNumber *block)
{
    Backend *backend = path->backend;
    BtreeNode *root = path->nodes[0];
    if (root->next_free == ROOT_BLOCK) {
        return buffer_extend(backend, path->tree->file, block);
    }

    *block = root->next_free;
    BtreeNode *node = buffer_latch(backend, path->tree->file, *block, LATCH_EXCLUSIVE);
    page_change_begin(backend);
    set_next_free(backend, root, node->next_free);
    page_change_end(backend);
    return node;
}

/* The root stays where it is: its contents move to an only child, which can then be split. */
static void add_level(const TreePath *path)
{
    Backend *backend = path->backend;
    BtreeNode *root = path->nodes[0];
    if (path->leaf_depth + 1 == MAX_DEPTH) {
        error_raise(backend, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "index has too many levels");
    }

    Item link = {.prefix = root->first_prefix};
    BtreeNode *child = allocate_node(path, &link.child);
    NodeDraft draft;
    node_draft_copy(&draft, root, 0, root->count);

    page_change_begin(backend);
    node_replace(backend, child, &draft);
    node_draft_start(&draft, root->level + 1);
    node_draft_append(&draft, &link);
    node_replace(backend, root, &draft);
    page_change_end(backend);
    buffer_release(backend, child);
}

/* The first position that goes to the right. */
static int choose_split(const TreePath *path, int depth)
{
    const BtreeNode *node = path->nodes[depth];
    bool is_append = node->level == 0 && path->positions[depth] == node->count;
    size_t wanted = node_used_bytes(node) * (is_append ? APPEND_SPLIT_PERCENT : 50) / 100;

    int position = 0;
    for (size_t bytes = 0; bytes < wanted && position < node->count - 1; position++) {
        Item item = node_item(node, position);
        bytes += node_item_size(node->level, &item);
    }
    return position;
}

/* Splits a node and links its new half in one change. False if the parent has no room for that. */
static bool split_node(const TreePath *path, int depth)
{
    Backend *backend = path->backend;
    BtreeNode *parent = path->nodes[depth - 1];
    BtreeNode *left = path->nodes[depth];
    int split = choose_split(path, depth);
    assert(split > 0 && split < left->count && parent->level == left->level + 1);
    Item last_left = node_item(left, split - 1);
    Item first_right = node_item(left, split);
    Item separator = node_separator(path->tree->key, left->level, &last_left, &first_right);
    if (!node_has_room(parent, &separator)) {
        return false;
    }

    BtreeNode *right = allocate_node(path, &separator.child);
    NodeDraft draft;
    page_change_begin(backend);
    node_insert(backend, parent, path->positions[depth - 1] + 1, &separator);
    node_draft_copy(&draft, left, split, left->count);
    node_replace(backend, right, &draft);
    node_draft_copy(&draft, left, 0, split);
    node_replace(backend, left, &draft);
    page_change_end(backend);
    buffer_release(backend, right);
    return true;
}

void btree_split(Backend *backend, const Btree *tree, const Item *item)
{
    assert(!buffer_holds_any_latch(backend));
    TreePath path = {.backend = backend, .tree = tree};
    latch_path(&path, item);
    int depth = path.leaf_depth;
    if (!node_has_room(path.nodes[depth], item)) {
        while (depth > 0 && !split_node(&path, depth)) {
            depth--;
        }
        if (depth == 0) {
            add_level(&path);
        }
    }
    release_path(&path);
}

/* Cuts off the path below `depth`, its last branching, and puts those nodes on the free list. */
static void free_branch(const TreePath *path, int depth)
{
    Backend *backend = path->backend;
    BtreeNode *root = path->nodes[0];
    BlockNumber block = path->nodes[depth]->entries[path->positions[depth]].block;
    node_remove(backend, path->nodes[depth], path->positions[depth]);

    NodeDraft empty;
    node_draft_start(&empty, 0);
    for (int below = depth + 1; below <= path->leaf_depth; below++) {
        BtreeNode *node = path->nodes[below];
        BlockNumber only_child = node->entries[0].block;
        page_change_begin(backend);
        node_replace(backend, node, &empty);
        set_next_free(backend, node, root->next_free);
        set_next_free(backend, root, block);
        page_change_end(backend);
        block = only_child;
    }
}

void btree_remove_leaf(Backend *backend, const Btree *tree, const Item *item)
{
    TreePath path = {.backend = backend, .tree = tree};
    latch_path(&path, item);
    int depth = path.leaf_depth - 1;
    while (depth >= 0 && path.nodes[depth]->count == 1) {
        depth--;
    }
    if (depth >= 0 && path.nodes[path.leaf_depth]->count == 0) {
        free_branch(&path, depth);
    }
    release_path(&path);
}
