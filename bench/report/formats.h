/* formats.h: a sweep's results for standard output. */
#pragma once

#include "bench/sweep/sweep.h"

#include <stdio.h>

/* For each variant: the times, their ratio, the cost of each added unit, and what still grows. */
void report_write_table(Arena *arena, FILE *output, const Sweep *sweep, bool is_markdown);

/* `sweeps` is a list of Sweep. One row for each metric, under one header. */
void report_write_csv(FILE *output, const List *sweeps);
