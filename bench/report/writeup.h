/* writeup.h: results as text: for a terminal, for Markdown, and for a mail. */
#pragma once

#include "bench/report/report.h"

#include <stdio.h>

void writeup_plain(Arena *arena, FILE *output, const Sweep *sweep);
void writeup_markdown(Arena *arena, FILE *output, const Sweep *sweep);

/* No line is longer than 72 columns. */
void writeup_mail(FILE *output, const Report *report);
