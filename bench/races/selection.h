/* selection.h: which schedules to explore, and under what. */
#pragma once

#include "bench/races/text_list.h"

enum {
    MOST_OMISSIONS = 64 /* The bits in a mask of omitted statements. */
};

/* The kinds of schedule. docs/races.md gives the bound of each. */
typedef enum Depth {
    DEPTH_PLAIN,           /* The statement pauses once, in autocommit. */
    DEPTH_REPLAN,          /* Another command has made its plan stale. */
    DEPTH_TWO_COMMANDS,    /* It pauses twice, for a command each time. */
    DEPTH_INSIDE,          /* The command pauses, and the statement runs there. */
    DEPTH_REPEATABLE_READ, /* Its transaction has a snapshot already. */
    DEPTH_HELD_LOCKS,      /* Its transaction has locked the first table already. */
    DEPTH_OVERFLOW,        /* The command's invalidations are lost in an overflow of the queue. */
    DEPTH_COUNT,
} Depth;

/* A late ending comes once the statement has finished, or waits for the command. */
typedef enum Ending {
    ENDING_COMMIT,
    ENDING_ROLLBACK, /* Always late: an early one would leave nothing to meet. */
    ENDING_LATE_COMMIT,
    ENDING_COUNT,
} Ending;

extern const char *const DEPTH_NAMES[DEPTH_COUNT];
extern const char *const ENDING_NAMES[ENDING_COUNT];

/* A zeroed field, or an empty list, leaves the default. */
typedef struct Selection {
    List settings;      /* Definition */
    const char *server; /* A connection string. */
    List allowed;       /* SQLSTATEs with which either side may fail. */

    List scenarios;  /* Scenario */
    List statements; /* Names, as are the next two. */
    List commands;
    List depths;
    const char *ending;
    int64_t point;
    const char *opening; /* The name of the first of two commands, and where it runs. */
    int64_t opening_point;
    uint64_t omitted; /* As in RaceCommand. */

    bool is_quick;
    bool stops_at_first_race;
    bool lists_pairs;
    bool shows_progress;
} Selection;

/* Whether `wanted` is that name, or is "drop" for "drop:items". */
bool selection_matches(const char *wanted, const char *name);

/* Whether one of `names` matches, or there are none. */
bool selection_admits(const List *names, const char *name);

bool selection_has_ending(const Selection *selection, Ending ending);
