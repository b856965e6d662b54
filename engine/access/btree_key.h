/*
 * btree_key.h: what a B-tree holds, and its order. In PostgreSQL: IndexTuple and scan keys.
 *
 * Items are ordered by key and then by row, so no two are equal. Each has a prefix, a number that
 * orders as its first column does or else ties. Most comparisons need nothing more, and a key of
 * one integer is its prefix alone.
 */
#pragma once

#include "engine/access/heap_page.h"
#include "engine/access/index.h"

enum {
    KEY_MAX_SIZE = 2000 /* So that four items fit a node. */
};

typedef struct Item {
    int64_t prefix;
    RowId row;       /* With generation 0. */
    const char *key; /* For each column, a NULL flag and the packed value. */
    uint16_t key_size;
    bool is_live;      /* Only while building: it counts for uniqueness. */
    BlockNumber child; /* Only above the leaves. */
} Item;

/* An item with room for its key. */
typedef struct ItemBuffer {
    Item item;
    char bytes[KEY_MAX_SIZE];
} ItemBuffer;

/* Where a search key stands among the items that equal it on its columns. */
typedef enum Tie {
    TIE_AFTER_ALL = -1, /* Each value is the order that such an item gets. */
    TIE_BY_ROW = 0,
    TIE_BEFORE_ALL = 1,
} Tie;

/* A point in a tree's order, given by its first columns. */
typedef struct SearchKey {
    const KeyLayout *layout;
    int64_t prefix;
    bool has_prefix;
    bool is_prefix_whole; /* Equal prefixes mean equal columns. */
    Tie tie;
    RowId row;
    int count;
    struct {
        Value value;
        Comparator comparator;
    } columns[INDEX_MAX_COLUMNS];
} SearchKey;

/* Starts a key of no columns, and adds one. The key borrows the value's bytes. */
void search_key_start(SearchKey *key, const KeyLayout *layout, Tie tie, RowId row);
void search_key_add(SearchKey *key, Value value, Comparator comparator);

/* Each gives a key of every column, which ties by row. */
void search_key_from_item(SearchKey *key, const KeyLayout *layout, const Item *item);
void search_key_from_values(SearchKey *key, const KeyLayout *layout, const Value *row_values,
                            RowId row);

bool search_key_has_null(const SearchKey *key);

/* Packs a key of every column. Raises 54000 if it is too large. */
void item_from_search_key(Backend *backend, const SearchKey *key, ItemBuffer *buffer);
void item_copy(const Item *item, ItemBuffer *buffer);

/* Negative, zero or positive as the item is before, at or after the key. The first ignores ties. */
int item_compare_columns(const Item *item, const SearchKey *key);
int item_compare(const Item *item, const SearchKey *key);

/* The same between two items. The first ignores their rows. */
int item_order_by_key(const KeyLayout *layout, const Item *left, const Item *right);
int item_order(const KeyLayout *layout, const Item *left, const Item *right);

/* Whether the version belongs in the index, and has the item's key. */
bool item_matches_version(Backend *backend, const Item *item, const KeyLayout *layout,
                          const Heap *heap, const Version *version);

/* index_row_from_values for a stored version. */
const Value *index_row_from_version(Backend *backend, Arena *arena, const Heap *heap,
                                    const KeyLayout *layout, const Version *version);
