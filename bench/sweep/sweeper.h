/* sweeper.h: plans a sweep, and runs its rounds. */
#pragma once

#include "bench/sweep/sweep.h"

/* A sweep with nothing measured yet. Fails the program on an unknown variant or setting. */
Sweep *sweep_plan(Arena *arena, const Study *study, const Experiment *experiment,
                  const SweepOptions *options);

/*
 * Fails the program if the check fails, or if no variant can run at some size. An interrupt keeps
 * what was measured.
 */
void sweep_run(Arena *arena, Sweep *sweep);
