/* causes.h: where a curve's time goes, by groups of phases, and which of them makes it grow. */
#pragma once

#include "bench/sweep/sweep.h"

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
double causes_time(const Cause *cause, const Curve *curve, int size);

/*
 * The greatest causes at the curve's last size: "86% of the added time is taking and releasing
 * 1,002 locks". Where the time is not known to grow, the shares are of all of it. NULL if the
 * phases were not timed.
 */
const char *causes_describe(Arena *arena, const Sweep *sweep, const Curve *curve);

/* That sentence for each curve that has one, as Definitions. */
List causes_list(Arena *arena, const Sweep *sweep);
