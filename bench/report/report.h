/* report.h: what --out writes: report.html, the plots, results.csv, and report.txt for a mail. */
#pragma once

#include "bench/sweep/sweep.h"

/* results.csv alone, which is quick enough to write after each sweep. */
void report_write_results(Arena *arena, const char *folder, const List *sweeps);

/* The rest. `sweeps` are of one study, `arguments` the program's. Runs the race explorer. */
void report_write(Arena *arena, const char *folder, const List *sweeps, const List *arguments);
