/* findings.h: a sweep's answer, in a few sentences that say only what its intervals support. */
#pragma once

#include "bench/sweep/sweep.h"

/*
 * What grows, why, which variant wins, whether that is safe, and which could not run. `verdicts`
 * (Definition) are the race explorer's sentences by variant, or NULL if it has not run.
 */
List findings_list(Arena *arena, const Sweep *sweep, const List *verdicts);

/* "2.50x slower", "the same within 5%" or "too noisy to tell". Both must have been measured. */
const char *findings_compare(Arena *arena, const Point *one, const Point *other);

/* A group of phases in which time is spent. */
typedef struct Cause {
    const char *name;     /* For a chart: "locks". */
    const char *activity; /* For a sentence: "taking and releasing locks". */
    const char *colour;
    bool is_dark;
    unsigned phases; /* A bit for each. */
} Cause;

enum {
    CAUSE_COUNT = 11
};

extern const Cause CAUSES[CAUSE_COUNT];

/* The nanoseconds that one operation spends on it, or NAN if the phases were not timed. */
double findings_cause_time(const Cause *cause, const Curve *curve, int size);

/* A sentence on the greatest causes of each curve whose phases were timed, as Definitions. */
List findings_list_causes(Arena *arena, const Sweep *sweep);
