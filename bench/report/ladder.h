/*
 * ladder.h: the columns for an experiment with `ladder = yes`, in which each variant adds one idea
 * to its base. An idea's gain is the factor by which it cuts the cost of one more of the size.
 */
#pragma once

#include "bench/report/table.h"
#include "bench/sweep/sweep.h"

bool ladder_is_shown(const Sweep *sweep);

/* Both append cells to the table's current row, if it has any such. The first says how many. */
int ladder_add_headings(Table *table, const Sweep *sweep, int metric);
void ladder_add_cells(Table *table, const Sweep *sweep, const Curve *curve, int metric);

/* Sentences that explain those columns. */
const char *ladder_legend(Arena *arena, const Sweep *sweep);
