/* findings.h: what a curve shows, in sentences. */
#pragma once

#include "bench/sweep/sweep.h"

/* How its time grows, the step that still grows, how it ranks, and where it loses. */
const char *findings_describe(Arena *arena, const Sweep *sweep, const Curve *curve);
