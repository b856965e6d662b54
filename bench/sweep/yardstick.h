/*
 * yardstick.h: a fixed piece of work, timed in every round. It is the same in every build, so it
 * tells `compare` how far the machine has drifted between two sweeps. Keep it as it is.
 */
#pragma once

#include "engine/base/arena.h"

typedef struct Yardstick Yardstick;

Yardstick *yardstick_create(Arena *arena);

/* Repeats the work for that long, and returns the nanoseconds that it took each time. */
double yardstick_measure(Yardstick *yardstick, int64_t nanoseconds);

/* Whether other programs were using the processors during a third or more of the measurements. */
bool yardstick_was_crowded(const Yardstick *yardstick);
