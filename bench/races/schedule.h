/* schedule.h: pauses one side at one point, runs the other there, and lets both finish. */
#pragma once

#include "bench/races/outcome.h"

/* A connection is held here when its lock is granted, so that only one ever runs at a time. */
#define WAKING_POINT "after-lock-wait"

/* A line of the story. */
typedef struct Event {
    bool is_of_command;
    const char *text;
} Event;

typedef struct Schedule {
    RacePoint point;
    Ending ending;
    bool has_intruder_waited; /* The side that started during the pause. */
    bool has_pauser_waited;
    List events; /* Event */
    RaceOutcome outcome;
} Schedule;

/*
 * Steps through the statement, with the opening but no other command, and fills in the course's
 * points. False on trouble, or if the opening has to wait.
 */
bool schedule_trace(Course *course);

/*
 * Starts from new tables and a warm plan. A point inside the command has only its number. Returns
 * NULL on trouble, or if the command has no such point.
 */
const Schedule *schedule_run(const Pair *pair, Arena *arena, const RacePoint *point, Ending ending);
