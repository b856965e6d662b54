/* lineup.h: which variants a sweep has, and what each name stands for. */
#pragma once

#include "bench/sweep/sweep.h"

/*
 * A Curve for each, with its server and its settings. `probe` is a scratch engine, which knows the
 * presets. Fails the program on a name that stands for nothing.
 */
List lineup_choose(Arena *arena, const Sweep *sweep, Link *probe);
