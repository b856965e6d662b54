/* races.h: execlab-bench races, which says whether a set of strategies is safe beside DDL. */
#pragma once

#include "engine/base/list.h"

/* The values are the command's exit statuses. */
typedef enum RaceFinding {
    RACES_SAFE,
    RACES_FOUND,
    RACES_COULD_NOT_RUN,
} RaceFinding;

typedef struct RaceVerdict {
    RaceFinding finding;
    int schedule_count;
    int race_count;      /* The schedules that failed. */
    const char *trouble; /* Why it could not run. An interrupt is one reason. */
} RaceVerdict;

/* Explores the built-in scenarios under `settings` (Definition), and prints nothing. */
RaceVerdict races_verdict(Arena *arena, const List *settings, bool is_quick);

/* arguments[0] is "races". Returns the program's exit status. */
int races_command(Arena *arena, int argument_count, char **arguments);
