/* duel.h: one statement against its commands, at one depth and in a venue of their own. */
#pragma once

#include "bench/races/subject.h"

/* One pass through an injection point. On a server it is a wait for a table's lock. */
typedef struct RacePoint {
    int number; /* From 1, in the order of passing. */
    const char *name;
    const char *label;    /* The name, and the relation if one is about to be locked. */
    const char *relation; /* That relation and the mode, or NULL. */
    const char *mode;
    List locks;         /* "relation mode", for each that the statement holds. */
    const char *locked; /* Their relations, for the story. */
} RacePoint;

typedef struct Duel {
    const Selection *selection;
    const Subject *subject;
    Depth depth;
    const RaceCommand *opening; /* The first of two commands, or NULL. */
    List commands;              /* RaceCommand */
    int first_opening_point;

    Arena *arena; /* For what outlasts the venue. */
    Venue *venue;
    const char *trouble;
    List pairs; /* Pair */
    int race_count;
} Duel;

/* What has happened by the time that the command comes, and where the statement can be then. */
typedef struct Course {
    Duel *duel;
    const char *begin; /* Opens the statement's transaction; NULL for autocommit. */
    const RaceCommand *opening;
    int opening_point;
    List points; /* RacePoint */
} Course;

/* One command on a course, and what came of its schedules. */
typedef struct Pair {
    const Course *course;
    const RaceCommand *command;
    List serial_runs; /* SerialRun: the serial orders that have been run so far. */
    bool can_succeed; /* The command does, in some serial order. */
    bool is_telling;  /* The two serial orders have different outcomes. */

    int schedule_count;
    int skipped_count; /* Schedules that must be equivalent to one that was run. */
    int clean_failure_count;
    List allowed_failures; /* The SQLSTATE of each that only --allow admitted. */
    int race_count;
    List races;  /* Window */
    List passes; /* Window, of one schedule each. Kept only if a single point was selected. */
} Pair;
