/* run_sets.c: sets as runs. PostgreSQL uses bitmaps, which grow with the number of partitions. */
#include "planner/prune/run_sets.h"

#include <stdlib.h>

/* Where a run starts (+1) or ends (-1). */
typedef struct RunBorder {
    int number;
    int change;
} RunBorder;

void runs_add(Arena *arena, RunList *list, int first, int end)
{
    if (first >= end) {
        return;
    }
    list->runs =
        arena_grow_array(arena, list->runs, list->count, &list->capacity, sizeof(PartitionRun));
    list->runs[list->count++] = (PartitionRun){.first = first, .end = end};
}

static int compare_borders(const void *left, const void *right)
{
    return ((const RunBorder *)left)->number - ((const RunBorder *)right)->number;
}

void runs_combine(Arena *arena, RunList *list, int start, int needed)
{
    int run_count = list->count - start;
    if (run_count < needed) {
        list->count = start;
        return;
    }
    if (run_count == 1) {
        return;
    }
    int border_count = 0;
    RunBorder *borders = arena_allocate(arena, sizeof(RunBorder) * 2 * run_count);
    for (int i = start; i < list->count; i++) {
        borders[border_count++] = (RunBorder){.number = list->runs[i].first, .change = 1};
        borders[border_count++] = (RunBorder){.number = list->runs[i].end, .change = -1};
    }
    qsort(borders, (size_t)border_count, sizeof(RunBorder), compare_borders);

    /* Sweeps the borders from left to right. `depth` is how many runs hold the current number. */
    list->count = start;
    int depth = 0;
    int first = 0;
    for (int i = 0; i < border_count;) {
        int number = borders[i].number;
        bool was_inside = depth >= needed;
        for (; i < border_count && borders[i].number == number; i++) {
            depth += borders[i].change;
        }
        if (!was_inside) {
            first = number;
        } else if (depth < needed) {
            runs_add(arena, list, first, number);
        }
    }
}
