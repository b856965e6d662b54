/* callgrind.h: --instructions on a machine without hardware counters. */
#pragma once

#include "bench/sweep/sweep.h"

/* Runs this program with the same arguments under callgrind, and returns its rows (CsvRow). */
List callgrind_repeat_command(Arena *arena, const List *arguments);

/* Takes the sweep's instruction counts from those rows. Their times mean nothing. */
void callgrind_add_counts(const Sweep *sweep, const List *rows);
