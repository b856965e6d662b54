/* second_run.h: --instructions runs the whole sweep once more, under callgrind. */
#pragma once

#include "bench/request.h"

/* Returns that run's rows (CsvRow). There are none if only the hardware can count here. */
List second_run_start(Arena *arena, const Request *request);

/* Takes the sweep's instruction counts from those rows, and its profiles from their folder. */
void second_run_add_counts(const Sweep *sweep, const List *rows);
