/* sorter.h: a stable sort in memory. In PostgreSQL: tuplesort.c. */
#pragma once

#include "executor/nodes/node.h"

typedef struct SortEntry {
    const void *row;
    int arrival;
    Value keys[];
} SortEntry;

/* Appends an entry for `row` to `entries`, with the values that `keys` (SortKey) now have. */
void sorter_add(Node *node, List *entries, const List *keys, const void *row);

void sorter_sort(Arena *arena, List *entries, const List *keys);
