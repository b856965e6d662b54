/* exploration.h: every schedule of every statement against every command. */
#pragma once

#include "bench/races/search.h"

typedef struct Exploration {
    List subjects; /* Subject, in the order of the scenarios' files. */
    List pairs;    /* Pair: by depth, and then in that order. */
    int schedule_count;
    int race_count;        /* The schedules that failed. */
    List allowed_failures; /* Those of all pairs. */
    const char *trouble;   /* Why it could not run, or NULL. An interrupt is one reason. */
} Exploration;

/* Only the subjects, or the trouble. */
Exploration exploration_survey(Arena *arena, const Selection *selection);

/* Uses every processor. The result does not depend on how many there are, or on timing. */
Exploration exploration_run(Arena *arena, const Selection *selection);
