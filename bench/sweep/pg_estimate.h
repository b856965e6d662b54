/*
 * pg_estimate.h: the metric pg_instructions, an estimate of what the counted steps would cost in
 * PostgreSQL. It is each counter times its price in prices/postgres.ini.
 */
#pragma once

#include "bench/sweep/sweep.h"

/* Adds the metric to each point that has counters. Fails the program on a bad price list. */
void pg_estimate_add(Arena *arena, const Sweep *sweep);

/* A sentence that calls the metric an estimate, and names the counters that it leaves out. */
const char *pg_estimate_caveat(Arena *arena, const Sweep *sweep);
