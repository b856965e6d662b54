/* instructions.h: counts user-space instructions, by hardware or with a profile by callgrind. */
#pragma once

#include "bench/database/database.h"
#include "bench/sweep/sweep.h"

/* Whether the machine lets a process read its instruction counter. Virtual ones often do not. */
bool instructions_have_hardware(void);

bool instructions_are_under_callgrind(void);

/* The start of a command that runs this program under callgrind, writing into `folder`. */
List instructions_callgrind_command(Arena *arena, const char *folder);

/*
 * Counts all of this process for execlab, and the backends of the links for a PostgreSQL build.
 * The first returns the hardware's counter for the second, which returns the count for each
 * operation. Under callgrind that also keeps the profile as the point's, unless that is NULL.
 */
int instructions_start(const Database *database, const List *links);
double instructions_stop(const Database *database, const List *links, int counter,
                         int64_t operations, const Point *point);

typedef struct FunctionCost {
    const char *name;
    double instructions; /* In the function itself, for one operation. */
} FunctionCost;

/* Each FunctionCost of the profile that was kept, by name. */
List instructions_read_profile(const Point *point);

/* Each FunctionCost that is greater in `after`, with what it has gained, the most first. */
List instructions_subtract_profiles(Arena *arena, const List *after, const List *before);
