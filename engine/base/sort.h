/* sort.h: sorting that a cancel or a timeout can stop, which qsort's cannot be. */
#pragma once

#include "engine/base/arena.h"

typedef int (*SortComparator)(const void *left, const void *right, void *context);

/* As qsort_r, on behalf of the connection that owns `scratch`. If it raises, the items are lost. */
void sort_items(Arena *scratch, void *items, size_t count, size_t size, SortComparator compare,
                void *context);
