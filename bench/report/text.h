/* text.h: results as text: for a terminal, for Markdown, and for a mail. */
#pragma once

#include "bench/report/report.h"

#include <stdio.h>

void text_write_sweep(Arena *arena, FILE *output, const Sweep *sweep, bool is_markdown);

/* No line is longer than 72 columns. */
void text_write_mail(FILE *output, const Report *report);
