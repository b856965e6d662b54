/* background.h: the script that runs beside a point's clients at a steady rate. */
#pragma once

#include "bench/sweep/stage.h"

typedef struct Background Background;

/* It ends with the stage. */
Background *background_create(Stage *stage, const Point *point);

/* The shortest time of at least `nanoseconds` that is a whole number of its periods. */
int64_t background_round_up(const Background *background, int64_t nanoseconds);

/* Begins a pass now and at each period, for that long, or until it is stopped if that is 0. */
void background_start(Background *background, int64_t nanoseconds, uint64_t seed);

/* Whether a pass is under way or still to come. The clients go on while one is. */
bool background_is_running(const Background *background);

/* Waits for the last pass, and adds its metrics to the sample. A failed pass fails the point. */
void background_stop(Background *background, Sample *sample);
