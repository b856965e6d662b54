/*
 * index_cleanup.h: removes stale items. In PostgreSQL: LP_DEAD hints and bottom-up deletion.
 *
 * An item is only a hint, which its reader checks against the row, so a heap slot is reused without
 * a visit to any index. An item is stale once its row is dead. That is judged under the leaf's
 * exclusive latch: a row that takes the slot later then finds the item gone, and adds its own.
 */
#pragma once

#include "engine/access/btree.h"

/* For a scan that met an item of a dead row. No latch may be held. */
void index_cleanup_item(Backend *backend, const Heap *heap, const Btree *tree, const Item *item);

/* For a full leaf, latched exclusively: cleans it if a sample shows that to be worth while. */
void index_cleanup_full_leaf(Backend *backend, const Heap *heap, Node *leaf);

/*
 * For each split: looks at the next few nodes, round and round the file. This frees the leaves that
 * nobody visits again, as those behind a queue of ascending keys. No latch may be held.
 */
void index_cleanup_sweep(Backend *backend, const Heap *heap, const Btree *tree);
