/* search.h: runs the schedules of one duel, but for those that must be equivalent to another. */
#pragma once

#include "bench/races/schedule.h"

/* Schedules that differ only in their points, which are neighbours, and that all fail. */
typedef struct Window {
    const Pair *pair;
    const Schedule *last;
    int schedule_count;
} Window;

/* Opens a venue for the duel, fills in its pairs or its trouble, and closes the venue again. */
void search_duel(Duel *duel);

/* The same race at the plain depth if it shows there, and with no statement that it can spare. */
const Window *search_shrink(Arena *arena, const Window *race);
