/* profile.h: the callgrind profile of a point, which is kept as a file. */
#pragma once

#include "bench/sweep/point.h"

typedef struct FunctionCost {
    const char *name;
    double instructions; /* In the function itself, for one operation. */
} FunctionCost;

/* Writes the text of a dump into the folder for profiles. */
void profile_keep(const Point *point, const char *dump, double instructions_per_operation);

/* Each FunctionCost of the profile that was kept, by name. */
List profile_read(const Point *point);

/* Each FunctionCost that is greater in `after`, with what it has gained, the most first. */
List profile_subtract(Arena *arena, const List *after, const List *before);
