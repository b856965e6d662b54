/* exploration.h: every schedule of every statement against every command. */
#pragma once

#include "bench/races/races.h"
#include "bench/races/schedule.h"

typedef struct Selection {
    List settings;   /* Definition */
    List scenarios;  /* Scenario */
    List statements; /* Names, as are the commands. An empty list selects all. */
    List commands;
    const char *ending; /* NULL for all. */
    int64_t point;      /* 0 for all. */
    bool is_quick;
    bool shows_progress;
} Selection;

/* Schedules that differ only in their points, which are neighbours, and that all fail. */
typedef struct Window {
    const Duel *duel;
    const SerialOutcomes *serial;
    int first_point;
    const Schedule *last;
} Window;

typedef struct Exploration {
    List duels; /* Duel, in the order of the scenarios' files. */
    RaceVerdict verdict;
} Exploration;

/* Uses every processor. The result does not depend on how many there are, or on timing. */
Exploration exploration_run(Arena *arena, const Selection *selection);
