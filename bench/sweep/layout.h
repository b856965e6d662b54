/* layout.h: turns an experiment and the options into the points that a sweep measures. */
#pragma once

#include "bench/sweep/point.h"

/* Fills in the sweep's sizes and curves, and returns each Point. Fails the program on a mistake. */
List layout_points(Arena *arena, Sweep *sweep);
