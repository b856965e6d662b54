/*
 * btree.h: walks and reshapes a tree. In PostgreSQL: nbtsearch.c and nbtinsert.c.
 *
 * A descent latches each child before it releases the parent, so nobody overtakes anybody, and an
 * exclusive latch on the root locks the whole tree. Splits and removals take that lock, and latch
 * their whole path: otherwise a descent could reach a node whose keys have just moved away. A split
 * and its link in the parent are one page change, so no crash leaves half of one. Leaves have no
 * links: a scan descends again for the next one. Heap pages are latched after nodes, never before.
 */
#pragma once

#include "engine/access/btree_node.h"

enum {
    ROOT_BLOCK = 0
};

typedef struct Cursor {
    Backend *backend;
    const Btree *tree;
    BtreeNode *locked_root; /* NULL unless it holds the tree's lock. */
    BtreeNode *leaf;
    bool has_fence;
    ItemBuffer fence; /* The least that the next leaf may hold; backward, that this one may. */
} Cursor;

void cursor_start(Cursor *cursor, Backend *backend, const Btree *tree);
void cursor_lock_tree(Cursor *cursor);

/* Lets go of any leaf, and latches the one that covers `key`. False if the tree has no pages. */
bool cursor_descend(Cursor *cursor, const SearchKey *key, LatchMode mode);
void cursor_descend_to_next_leaf(Cursor *cursor, LatchMode mode);

/* To read backward: latches the leaf that covers what is just before `key`, and sets its fence. */
bool cursor_descend_before(Cursor *cursor, const SearchKey *key);

/* Lets go of the leaf and of the tree's lock. */
void cursor_release(Cursor *cursor);

/* The rest must be called with no latch held. This one does nothing if the root exists. */
void btree_create_root(Backend *backend, const Btree *tree);

/* Takes one step towards room for `item` in its leaf: try the insert again afterwards. */
void btree_split(Backend *backend, const Btree *tree, const Item *item);

/* Frees the leaf that covers `item` for reuse, if it is empty. */
void btree_remove_leaf(Backend *backend, const Btree *tree, const Item *item);

/* index_cleanup.c: for a scan that met an item of a dead row. */
void index_cleanup_item(Backend *backend, const Heap *heap, const Btree *tree, const Item *item);

/*
 * For each split: looks at the next few nodes, round and round the file. This frees the leaves that
 * nobody visits again, as those behind a queue of ascending keys.
 */
void index_cleanup_sweep(Backend *backend, const Heap *heap, const Btree *tree);

/* Unlike the others, with a full leaf latched: cleans it if a sample shows that to be of use. */
void index_cleanup_full_leaf(Backend *backend, const Heap *heap, BtreeNode *leaf);
