/* writeup.h: results as text: for a terminal, for Markdown, and for a mail. */
#pragma once

#include "bench/sweep/sweep.h"

#include <stdio.h>

void writeup_plain(Arena *arena, FILE *output, const Sweep *sweep);
void writeup_markdown(Arena *arena, FILE *output, const Sweep *sweep);

/* No line is longer than 72 columns. The last two lists are of Definition. */
void writeup_mail(Arena *arena, FILE *output, const List *sweeps, const List *verdicts,
                  const List *provenance);
