/* layout.h: turns an experiment and the options into the points that a sweep measures. */
#pragma once

#include "bench/sweep/point.h"

/* A sweep with nothing measured yet. Fails the program on an unknown variant or setting. */
Sweep *layout_sweep(Arena *arena, const Study *study, const Experiment *experiment,
                    const SweepOptions *options);
