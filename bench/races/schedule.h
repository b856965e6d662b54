/* schedule.h: pauses a statement at one point, runs a command there, and lets both finish. */
#pragma once

#include "bench/races/outcome.h"

/* A connection is held here when its lock is granted, so that only one ever runs at a time. */
#define WAKING_POINT "after-lock-wait"

/* One pass of the statement through an injection point. */
typedef struct Point {
    int number; /* From 1, in the order of passing. */
    const char *name;
    const char *label;  /* The name, and the relation if one is about to be locked. */
    const char *locked; /* The relations that are locked already. */
} Point;

/* A late ending comes once the statement has finished, or waits for the command. */
typedef enum Ending {
    ENDING_COMMIT,
    ENDING_ROLLBACK, /* Always late: an early one would leave nothing to meet. */
    ENDING_LATE_COMMIT,
    ENDING_COUNT,
} Ending;

extern const char *const ENDING_NAMES[ENDING_COUNT];

/* A line of the story. */
typedef struct Event {
    bool is_of_command;
    const char *text;
} Event;

typedef struct Schedule {
    const Point *point;
    Ending ending;
    bool could_end_late; /* The command succeeded while the statement was paused. */
    List events;         /* Event */
    Outcome outcome;
} Schedule;

/* Steps through the statement alone, and fills in duel->points. False on trouble. */
bool schedule_trace(Duel *duel);

/* Starts from new tables and a warm plan. NULL on trouble. */
const Schedule *schedule_run(Duel *duel, Arena *arena, const Point *point, Ending ending);
