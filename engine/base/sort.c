/* sort.c: the C library sorts short runs, and they are merged here, between checks for a cancel. */
#include "engine/base/sort.h"

#include "engine/base/backend.h"

#include <stdlib.h>
#include <string.h>

enum {
    RUN_LENGTH = 128
};

typedef struct MergeSort {
    Backend *backend;
    size_t size;
    SortComparator compare;
    void *context;
    char *spare; /* Room for half of the items. */
} MergeSort;

static void merge(const MergeSort *sort, char *items, char *right, const char *end)
{
    const char *left = memcpy(sort->spare, items, right - items);
    const char *left_end = left + (right - items);
    for (; left < left_end && right < end; items += sort->size) {
        backend_check_interrupts(sort->backend);
        if (sort->compare(left, right, sort->context) <= 0) {
            memcpy(items, left, sort->size);
            left += sort->size;
        } else {
            memcpy(items, right, sort->size);
            right += sort->size;
        }
    }
    memcpy(items, left, left_end - left);
}

static void sort_part(const MergeSort *sort, char *items, size_t count)
{
    if (count <= RUN_LENGTH) {
        backend_check_interrupts(sort->backend);
        qsort_r(items, count, sort->size, sort->compare, sort->context);
        return;
    }
    char *right = items + count / 2 * sort->size;
    sort_part(sort, items, count / 2);
    sort_part(sort, right, count - count / 2);
    merge(sort, items, right, items + count * sort->size);
}

void sort_items(Arena *scratch, void *items, size_t count, size_t size, SortComparator compare,
                void *context)
{
    if (count <= RUN_LENGTH) {
        if (count > 1) {
            qsort_r(items, count, size, compare, context);
        }
        return;
    }
    Arena *arena = arena_create_child(scratch);
    MergeSort sort = {arena_backend(arena), size, compare, context,
                      arena_allocate(arena, count / 2 * size)};
    sort_part(&sort, items, count);
    arena_destroy(arena);
}
