/* text.h: results as text: for a terminal, for Markdown, and for a mail. */
#pragma once

#include "bench/report/report.h"

#include <stdio.h>

void text_write_plain(Arena *arena, FILE *output, const Sweep *sweep);
void text_write_markdown(Arena *arena, FILE *output, const Sweep *sweep);

/* No line is longer than 72 columns. */
void text_write_mail(FILE *output, const Report *report);
