/* layout.h: turns an experiment and the options into the points that a sweep measures. */
#pragma once

#include "bench/sweep/sweep.h"

/* One variant at one size, with everything that it is to run under. All lists are of Definition. */
typedef struct Point {
    const Sweep *sweep;
    const Curve *curve;
    int size; /* Its place in the sweep's sizes. */
    List engine_settings;
    List connection_settings;
    List variables;
} Point;

/* Fills in the sweep's sizes and curves, and returns each Point. Fails the program on a mistake. */
List layout_points(Arena *arena, Sweep *sweep);

/* Whether the two can run on one database: they differ only in their connections' settings. */
bool layout_can_share_database(const Point *left, const Point *right);

/* "pg13 at 1000", for messages. */
const char *layout_describe(Arena *arena, const Point *point);
