#include "executor/nodes/sorter.h"

#include <stdlib.h>

typedef struct Ordering {
    const List *keys;
    Comparator *comparators;
} Ordering;

void sorter_add(Node *node, List *entries, const List *keys, const void *row)
{
    SortEntry *entry =
        arena_allocate(node->pass_arena, sizeof(SortEntry) + keys->count * sizeof(Value));
    entry->row = row;
    entry->arrival = entries->count;
    for (int i = 0; i < keys->count; i++) {
        const SortKey *key = keys->items[i];
        entry->keys[i] = node_evaluate_for_pass(node, key->expression);
    }
    list_append(node->pass_arena, entries, entry);
}

static int compare_key(const SortKey *key, Comparator comparator, Value left, Value right)
{
    if (left.is_null || right.is_null) {
        return key->nulls_first ? right.is_null - left.is_null : left.is_null - right.is_null;
    }
    return key->is_descending ? comparator(right, left) : comparator(left, right);
}

static int compare_entries(const void *left_item, const void *right_item, void *context)
{
    const Ordering *ordering = context;
    const SortEntry *left = *(const SortEntry *const *)left_item;
    const SortEntry *right = *(const SortEntry *const *)right_item;
    for (int i = 0; i < ordering->keys->count; i++) {
        int order = compare_key(ordering->keys->items[i], ordering->comparators[i], left->keys[i],
                                right->keys[i]);
        if (order != 0) {
            return order;
        }
    }
    return left->arrival - right->arrival;
}

void sorter_sort(Arena *arena, List *entries, const List *keys)
{
    if (entries->count < 2) {
        return;
    }
    Ordering ordering = {keys, ARENA_NEW_ARRAY(arena, Comparator, keys->count)};
    for (int i = 0; i < keys->count; i++) {
        const SortKey *key = keys->items[i];
        TypeId type = key->expression->type.id;
        ordering.comparators[i] = type_comparator(type, type);
    }
    qsort_r(entries->items, entries->count, sizeof(void *), compare_entries, &ordering);
}
