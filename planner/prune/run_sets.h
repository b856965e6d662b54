/* run_sets.h: unions and intersections of sets of numbers that are kept as runs. */
#pragma once

#include "planner/prune/prune.h"

/* A zeroed list is empty. */
typedef struct RunList {
    PartitionRun *runs;
    int count;
    int capacity;
} RunList;

/* Appends the numbers from `first` up to but not including `end`, if there are any. */
void runs_add(Arena *arena, RunList *list, int first, int end);

/*
 * Replaces the runs from `start` onward by the numbers that at least `needed` of them hold, as
 * ascending runs that do not touch. With 1 that is their union; if they came from n sets, n gives
 * the sets' intersection. Takes n log n steps.
 */
void runs_combine(Arena *arena, RunList *list, int start, int needed);
