/* report.h: what --out writes: report.html, the plots, results.csv, and report.txt for a mail. */
#pragma once

#include "bench/sweep/sweep.h"

#include <stdio.h>

/* results.csv alone, which is quick enough to write after each sweep. */
void report_write_results(Arena *arena, const char *folder, const List *sweeps);

/* The rest. `sweeps` are of one study, `arguments` the program's. Runs the race explorer. */
void report_write(Arena *arena, const char *folder, const List *sweeps, const List *arguments);

/* These three are in writeup.c. */
void writeup_plain(Arena *arena, FILE *output, const Sweep *sweep);
void writeup_markdown(Arena *arena, FILE *output, const Sweep *sweep);

/* No line is longer than 72 columns. The last two lists are of Definition. */
void writeup_mail(Arena *arena, FILE *output, const List *sweeps, const List *verdicts,
                  const List *provenance);
