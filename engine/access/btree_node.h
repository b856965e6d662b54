/*
 * btree_node.h: the layout of one B-tree page. In PostgreSQL: nbtpage.c and _bt_binsrch.
 *
 * Entries of a fixed size grow up from the header, in order. What does not fit an entry goes in its
 * tail, and tails grow down from the end. A page of zeros is a valid empty leaf. Above the leaves,
 * an item is the least that its child may hold, and the first item's key means nothing.
 */
#pragma once

#include "engine/access/btree_key.h"

typedef struct Entry {
    int64_t prefix;
    BlockNumber block; /* The row's in a leaf, and otherwise the child. */
    uint16_t place;    /* The row's in a leaf. */
    uint16_t tail; /* An offset, or 0. There: the key's size, a row unless in a leaf, the key. */
} Entry;

typedef struct BtreeNode {
    Page page;
    BlockNumber next_free;  /* The root heads a list of unused nodes, which ends at 0. */
    BlockNumber sweep_hand; /* In the root: where to look for stale items next. */

    /* From here on, the contents. */
    int64_t first_prefix; /* Copies, so that a search can guess without two more cache misses. */
    int64_t last_prefix;
    uint16_t level; /* 0 for a leaf. */
    uint16_t count;
    uint16_t tail_bytes;
    uint16_t unused_tail_bytes;
    Entry entries[];
} BtreeNode;

enum {
    NODE_CAPACITY = PAGE_BYTES - sizeof(BtreeNode)
};

/* A node being put together in private memory. */
typedef union NodeDraft {
    BtreeNode node;
    char bytes[PAGE_BYTES];
} NodeDraft;

/* The key borrows the node's bytes. */
Item node_item(const BtreeNode *node, int position);

/* The first position whose item is not before the key, and the one whose child covers the key. */
int node_search(const BtreeNode *node, const SearchKey *key);
int node_search_child(const BtreeNode *node, const SearchKey *key);

/* Whether a position that node_search gave holds the very item that the key stands for. */
bool node_holds(const BtreeNode *node, int position, const SearchKey *key);

size_t node_used_bytes(const BtreeNode *node);
size_t node_item_size(int level, const Item *item);
bool node_has_room(const BtreeNode *node, const Item *item);

void node_draft_start(NodeDraft *draft, int level);
void node_draft_append(NodeDraft *draft, const Item *item);

/* Starts a draft with the items of `node` from `first` to before `end`. */
void node_draft_copy(NodeDraft *draft, const BtreeNode *node, int first, int end);

/* The item that leads to `right`, whose left neighbour ends with `left`. It borrows the key. */
Item node_separator(const KeyLayout *layout, int level, const Item *left, const Item *right);

/* The first two go inside a page change, and the third is one by itself. */
void node_replace(Backend *backend, BtreeNode *node, const NodeDraft *draft);
void node_insert(Backend *backend, BtreeNode *node, int position, const Item *item);
void node_remove(Backend *backend, BtreeNode *node, int position);
