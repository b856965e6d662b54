/* sweeper.h: runs the rounds of a sweep. */
#pragma once

#include "bench/sweep/sweep.h"

/*
 * Fails the program if the check fails, or if no variant can run at some size. An interrupt keeps
 * what was measured.
 */
void sweeper_run(Arena *arena, Sweep *sweep);
