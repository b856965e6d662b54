/* unused.h: finds what a sweep would vary to no effect, since its curve would pass for flat. */
#pragma once

#include "bench/sweep/sweep.h"

/* Warns of an axis, or a variable of a variant or the command line, that no script reads. */
void unused_warn(Arena *arena, const Sweep *sweep);
