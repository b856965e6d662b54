#include "executor/nodes/sorter.h"

#include "engine/base/sort.h"
#include "executor/nodes/saved_row.h"

/* Unwanted rows are thrown out once they outnumber the wanted ones by this many. */
enum {
    SURPLUS_ROWS = 32
};

Ordering ordering_create(Arena *arena, const List *keys)
{
    Ordering ordering = {keys, ARENA_NEW_ARRAY(arena, Comparator, keys->count)};
    for (int i = 0; i < keys->count; i++) {
        const SortKey *key = keys->items[i];
        TypeId type = key->expression->type.id;
        ordering.comparators[i] = type_comparator(type, type);
    }
    return ordering;
}

int ordering_compare(const Ordering *ordering, int key, Value left, Value right)
{
    const SortKey *sort_key = ordering->keys->items[key];
    if (left.is_null || right.is_null) {
        return sort_key->nulls_first ? right.is_null - left.is_null : left.is_null - right.is_null;
    }
    Comparator comparator = ordering->comparators[key];
    return sort_key->is_descending ? comparator(right, left) : comparator(left, right);
}

static SortEntry *append_entry(Arena *arena, List *entries, const List *keys, const void *row)
{
    SortEntry *entry = arena_allocate(arena, sizeof(SortEntry) + keys->count * sizeof(Value));
    entry->row = row;
    entry->arrival = entries->count;
    list_append(arena, entries, entry);
    return entry;
}

SortEntry *sorter_add(Node *node, List *entries, const List *keys, const void *row)
{
    backend_count(node->evaluation.backend, COUNTER_ROWS_SORTED, 1);
    return append_entry(node->pass_arena, entries, keys, row);
}

static int compare_entries(const void *left_item, const void *right_item, void *context)
{
    const Ordering *ordering = context;
    const SortEntry *left = *(const SortEntry *const *)left_item;
    const SortEntry *right = *(const SortEntry *const *)right_item;
    for (int i = 0; i < ordering->keys->count; i++) {
        int order = ordering_compare(ordering, i, left->keys[i], right->keys[i]);
        if (order != 0) {
            return order;
        }
    }
    return left->arrival - right->arrival;
}

void sorter_sort(Arena *arena, List *entries, const List *keys)
{
    if (entries->count > 1) {
        Ordering ordering = ordering_create(arena, keys);
        sort_items(arena, entries->items, entries->count, sizeof(void *), compare_entries,
                   &ordering);
    }
}

void row_sorter_start(RowSorter *sorter, Node *node, Arena *arena, const List *keys,
                      const Bitset *slots)
{
    *sorter = (RowSorter){
        .node = node,
        .ordering = ordering_create(arena, keys),
        .slots = slots,
        .arena = arena_create_nested(arena),
        .spare = arena_create_nested(arena),
    };
}

void row_sorter_clear(RowSorter *sorter)
{
    arena_reset(sorter->arena);
    sorter->entries = (List){0};
    sorter->cutoff = NULL;
    sorter->next = 0;
}

static int compare_current(RowSorter *sorter, const SortEntry *entry, int count)
{
    int order = 0;
    for (int i = 0; i < count && order == 0; i++) {
        const SortKey *key = sorter->ordering.keys->items[i];
        order = ordering_compare(&sorter->ordering, i, node_evaluate(sorter->node, key->expression),
                                 entry->keys[i]);
    }
    return order;
}

bool row_sorter_ties(RowSorter *sorter, int count)
{
    return sorter->entries.count == 0 ||
           compare_current(sorter, sorter->entries.items[0], count) == 0;
}

static void keep_wanted_rows(RowSorter *sorter)
{
    const List *keys = sorter->ordering.keys;
    Arena *arena = sorter->spare;
    List kept = {0};
    row_sorter_finish(sorter);
    while (kept.count < sorter->node->rows_wanted) {
        const SortEntry *old = sorter->entries.items[kept.count];
        const SavedRow *row =
            saved_row_copy(sorter->node->execution, arena, old->row, sorter->slots);
        SortEntry *entry = append_entry(arena, &kept, keys, row);
        for (int i = 0; i < keys->count; i++) {
            entry->keys[i] = value_copy(arena, old->keys[i]);
        }
        sorter->cutoff = entry;
    }
    arena_reset(sorter->arena);
    sorter->spare = sorter->arena;
    sorter->arena = arena;
    sorter->entries = kept;
}

void row_sorter_add(RowSorter *sorter)
{
    Node *node = sorter->node;
    const List *keys = sorter->ordering.keys;
    backend_count(node->evaluation.backend, COUNTER_ROWS_SORTED, 1);
    if (sorter->cutoff != NULL && compare_current(sorter, sorter->cutoff, keys->count) >= 0) {
        return;
    }
    const SavedRow *row = saved_row_create(node->execution, sorter->arena, sorter->slots);
    SortEntry *entry = append_entry(sorter->arena, &sorter->entries, keys, row);
    for (int i = 0; i < keys->count; i++) {
        const SortKey *key = keys->items[i];
        entry->keys[i] = value_copy(sorter->arena, node_evaluate(node, key->expression));
    }
    if (node->rows_wanted > 0 && (sorter->entries.count - SURPLUS_ROWS) / 2 >= node->rows_wanted) {
        keep_wanted_rows(sorter);
    }
}

void row_sorter_finish(RowSorter *sorter)
{
    List *entries = &sorter->entries;
    sort_items(sorter->arena, entries->items, entries->count, sizeof(void *), compare_entries,
               &sorter->ordering);
}

bool row_sorter_next(RowSorter *sorter)
{
    if (sorter->next == sorter->entries.count) {
        return false;
    }
    const SortEntry *entry = sorter->entries.items[sorter->next++];
    saved_row_restore(sorter->node->execution, entry->row, sorter->slots);
    return true;
}
