/* findings.h: a sweep's answer, in a few sentences that say only what its intervals support. */
#pragma once

#include "bench/sweep/sweep.h"

/*
 * What grows, why, which variant wins, whether that is safe, and which could not run. `verdicts`
 * (Definition) are the race explorer's sentences by variant, or NULL if it has not run.
 */
List findings_list(Arena *arena, const Sweep *sweep, const List *verdicts);

/* "2.50x slower", "the same within 5%" or "too noisy to tell". Both must have been measured. */
const char *findings_compare(Arena *arena, const Sweep *sweep, const Measurement *one,
                             const Measurement *other);
