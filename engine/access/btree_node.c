/* btree_node.c: searches and edits one B-tree page. */
#include "engine/access/btree_node.h"

enum {
    CONTENTS_OFFSET = offsetof(BtreeNode, first_prefix),
    LONGEST_STRIDE = 16, /* A guess that is further out than this is given up. */
    ENTRIES_PER_CACHE_LINE = 4,
};

static size_t tail_size(int level, const Item *item)
{
    if (level == 0) {
        return item->key_size == 0 ? 0 : sizeof(uint16_t) + item->key_size;
    }
    bool has_tail = item->key_size != 0 || item->row != 0;
    return has_tail ? sizeof(uint16_t) + sizeof(RowId) + item->key_size : 0;
}

size_t node_item_size(int level, const Item *item)
{
    return sizeof(Entry) + tail_size(level, item);
}

size_t node_used_bytes(const BtreeNode *node)
{
    return node->count * sizeof(Entry) + node->tail_bytes - node->unused_tail_bytes;
}

bool node_has_room(const BtreeNode *node, const Item *item)
{
    return node_used_bytes(node) + node_item_size(node->level, item) <= NODE_CAPACITY;
}

Item node_item(const BtreeNode *node, int position)
{
    const Entry *entry = &node->entries[position];
    Item item = {.prefix = entry->prefix};
    if (node->level == 0) {
        item.row = row_id_make(entry->block, entry->place, 0);
    } else {
        item.child = entry->block;
    }
    if (entry->tail == 0) {
        return item;
    }

    const char *tail = (const char *)node + entry->tail;
    memcpy(&item.key_size, tail, sizeof(item.key_size));
    tail += sizeof(item.key_size);
    if (node->level > 0) {
        memcpy(&item.row, tail, sizeof(item.row));
        tail += sizeof(item.row);
    }
    item.key = tail;
    return item;
}

/* A search for the first position in [low, high] whose item is not before a key. */
typedef struct NodeSearch {
    const BtreeNode *node;
    const SearchKey *key;
    bool counts_equal_as_before;
    int low;
    int high;
} NodeSearch;

/* Narrows the search by one comparison. Returns whether the answer lies after `position`. */
static inline bool narrow(NodeSearch *search, int position)
{
    const SearchKey *key = search->key;
    int64_t prefix = search->node->entries[position].prefix;
    bool is_before = prefix < key->prefix;
    if (!key->has_prefix || prefix == key->prefix) {
        Item item = node_item(search->node, position);
        int order = item_compare(&item, key);
        is_before = order < 0 || (order == 0 && search->counts_equal_as_before);
    }

    if (is_before) {
        search->low = position + 1;
    } else {
        search->high = position;
    }
    return is_before;
}

/* Where the key would be if the prefixes were evenly spread, as they often nearly are. */
static int guess_position(const BtreeNode *node, int64_t prefix)
{
    if (prefix <= node->first_prefix) {
        return 0;
    }
    if (prefix >= node->last_prefix) {
        return node->count - 1;
    }
    double distance = (double)((uint64_t)prefix - (uint64_t)node->first_prefix);
    double span = (double)((uint64_t)node->last_prefix - (uint64_t)node->first_prefix);
    return (int)(distance * (node->count - 1) / span);
}

/* Walks out from a guess in growing strides. A good guess costs one cache miss instead of seven. */
static inline void narrow_around(NodeSearch *search, int guess)
{
    const Entry *entries = search->node->entries;
    __builtin_prefetch(entries + guess + ENTRIES_PER_CACHE_LINE);
    __builtin_prefetch(entries +
                       (guess < ENTRIES_PER_CACHE_LINE ? 0 : guess - ENTRIES_PER_CACHE_LINE));

    bool goes_up = narrow(search, guess);
    for (int stride = 1; stride <= LONGEST_STRIDE; stride *= 2) {
        int position = goes_up ? guess + stride : guess - stride;
        if (position < search->low || position >= search->high) {
            return;
        }
        if (narrow(search, position) != goes_up) {
            return;
        }
    }
}

static inline int run_search(NodeSearch *search)
{
    const BtreeNode *node = search->node;
    if (search->key->has_prefix && search->low < search->high &&
        node->first_prefix < node->last_prefix) {
        int guess = guess_position(node, search->key->prefix);
        narrow_around(search, guess < search->low ? search->low : guess);
    }
    while (search->low < search->high) {
        narrow(search, (search->low + search->high) / 2);
    }
    return search->low;
}

int node_search(const BtreeNode *node, const SearchKey *key)
{
    NodeSearch search = {.node = node, .key = key, .low = 0, .high = node->count};
    return run_search(&search);
}

int node_search_child(const BtreeNode *node, const SearchKey *key)
{
    NodeSearch search = {
        .node = node, .key = key, .counts_equal_as_before = true, .low = 1, .high = node->count};
    return run_search(&search) - 1;
}

bool node_holds(const BtreeNode *node, int position, const SearchKey *key)
{
    if (position == node->count) {
        return false;
    }
    Item item = node_item(node, position);
    return item_compare(&item, key) == 0;
}

/* Takes room for the item's tail, if it needs one, and fills that in. */
static Entry make_entry(BtreeNode *node, const Item *item)
{
    Entry entry = {.prefix = item->prefix, .block = item->child};
    if (node->level == 0) {
        entry.block = row_id_block(item->row);
        entry.place = row_id_place(item->row);
    }
    size_t size = tail_size(node->level, item);
    if (size == 0) {
        return entry;
    }

    node->tail_bytes += size;
    entry.tail = PAGE_BYTES - node->tail_bytes;
    char *tail = (char *)node + entry.tail;
    memcpy(tail, &item->key_size, sizeof(item->key_size));
    tail += sizeof(item->key_size);
    if (node->level > 0) {
        memcpy(tail, &item->row, sizeof(item->row));
        tail += sizeof(item->row);
    }
    if (item->key_size > 0) {
        memcpy(tail, item->key, item->key_size);
    }
    return entry;
}

static void set_count(BtreeNode *node, int count)
{
    node->count = (uint16_t)count;
    node->first_prefix = count == 0 ? 0 : node->entries[0].prefix;
    node->last_prefix = count == 0 ? 0 : node->entries[count - 1].prefix;
}

void node_draft_start(NodeDraft *draft, int level)
{
    memset(draft->bytes, 0, sizeof(BtreeNode));
    draft->node.level = (uint16_t)level;
}

void node_draft_append(NodeDraft *draft, const Item *item)
{
    BtreeNode *node = &draft->node;
    assert(node_has_room(node, item));
    node->entries[node->count] = make_entry(node, item);
    set_count(node, node->count + 1);
}

void node_draft_copy(NodeDraft *draft, const BtreeNode *node, int first, int end)
{
    node_draft_start(draft, node->level);
    for (int position = first; position < end; position++) {
        Item item = node_item(node, position);
        node_draft_append(draft, &item);
    }
}

Item node_separator(const KeyLayout *layout, int level, const Item *left, const Item *right)
{
    /* Without its row, it sends every search for this key straight to the right. */
    Item separator = *right;
    if (level == 0 && item_order_by_key(layout, left, right) != 0) {
        separator.row = 0;
    }
    return separator;
}

void node_replace(Backend *backend, BtreeNode *node, const NodeDraft *draft)
{
    size_t entries_end = sizeof(BtreeNode) + draft->node.count * sizeof(Entry);
    page_change_write(backend, &node->page, (char *)node + CONTENTS_OFFSET,
                      draft->bytes + CONTENTS_OFFSET, entries_end - CONTENTS_OFFSET);
    size_t tails = PAGE_BYTES - draft->node.tail_bytes;
    page_change_write(backend, &node->page, (char *)node + tails, draft->bytes + tails,
                      draft->node.tail_bytes);
}

static void change_count(Backend *backend, BtreeNode *node, int count)
{
    set_count(node, count);
    page_change_note(backend, &node->page, &node->first_prefix,
                     sizeof(BtreeNode) - CONTENTS_OFFSET);
}

/* Moves the entries from `source` on, so that they start at `target`. */
static void shift_entries(Backend *backend, BtreeNode *node, int target, int source)
{
    if (source < node->count) {
        page_change_move(backend, &node->page, &node->entries[target], &node->entries[source],
                         (node->count - source) * sizeof(Entry));
    }
}

void node_insert(Backend *backend, BtreeNode *node, int position, const Item *item)
{
    assert(node_has_room(node, item));
    size_t taken = node_used_bytes(node) + node->unused_tail_bytes;
    if (taken + node_item_size(node->level, item) > NODE_CAPACITY) {
        NodeDraft without_unused_tails;
        node_draft_copy(&without_unused_tails, node, 0, node->count);
        node_replace(backend, node, &without_unused_tails);
    }

    shift_entries(backend, node, position + 1, position);
    Entry entry = make_entry(node, item);
    page_change_write(backend, &node->page, &node->entries[position], &entry, sizeof(entry));
    if (entry.tail != 0) {
        page_change_note(backend, &node->page, (char *)node + entry.tail,
                         tail_size(node->level, item));
    }
    change_count(backend, node, node->count + 1);
}

void node_remove(Backend *backend, BtreeNode *node, int position)
{
    Item item = node_item(node, position);
    page_change_begin(backend);
    node->unused_tail_bytes += tail_size(node->level, &item);
    shift_entries(backend, node, position, position + 1);
    change_count(backend, node, node->count - 1);
    page_change_end(backend);
}
