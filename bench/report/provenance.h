/* provenance.h: what a reader needs to repeat a sweep. */
#pragma once

#include "bench/sweep/sweep.h"

/* Definitions of the machine, the version and commit, the date, the seed and the command. */
List provenance_describe(Arena *arena, const SweepOptions *options, const List *arguments);
