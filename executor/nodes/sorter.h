/* sorter.h: a stable sort in memory. In PostgreSQL: tuplesort.c. */
#pragma once

#include "executor/nodes/node.h"

typedef struct SortEntry {
    const void *row;
    int arrival;
    Value keys[];
} SortEntry;

/* Keys, and how each one's values compare. */
typedef struct Ordering {
    const List *keys; /* SortKey */
    Comparator *comparators;
} Ordering;

Ordering ordering_create(Arena *arena, const List *keys);

/* Negative, zero or positive as `left` comes before, with or after `right` under one of the keys.
 */
int ordering_compare(const Ordering *ordering, int key, Value left, Value right);

/* Appends an entry for `row` to `entries`. The caller fills in its `keys` (SortKey). */
SortEntry *sorter_add(Node *node, List *entries, const List *keys, const void *row);

void sorter_sort(Arena *arena, List *entries, const List *keys);

/*
 * Sorts the rows of some slots for a node. If only the node's first rows are wanted, it keeps
 * little more than those: PostgreSQL's top-N sort.
 */
typedef struct RowSorter {
    Node *node;
    Ordering ordering;
    const Bitset *slots;
    Arena *arena;
    Arena *spare; /* The rows that are still wanted move here, and then the two change places. */
    List entries; /* SortEntry */
    const SortEntry *cutoff; /* Enough rows are kept up to this one. NULL until that is so. */
    int next;
} RowSorter;

void row_sorter_start(RowSorter *sorter, Node *node, Arena *arena, const List *keys,
                      const Bitset *slots);
void row_sorter_clear(RowSorter *sorter);

/* Takes the slots' current rows. */
void row_sorter_add(RowSorter *sorter);

/* Whether the current rows equal those taken so far, if any, on the first `count` keys. */
bool row_sorter_ties(RowSorter *sorter, int count);

/* After the first, the second points the slots at each row in turn. */
void row_sorter_finish(RowSorter *sorter);
bool row_sorter_next(RowSorter *sorter);
