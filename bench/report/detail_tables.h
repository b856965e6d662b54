/* detail_tables.h: the tables behind the headline: latencies, phases, functions and counters. */
#pragma once

#include "bench/report/table.h"
#include "bench/sweep/sweep.h"

typedef struct CaptionedTable {
    const char *caption;
    Table table;
} CaptionedTable;

/* Appends a CaptionedTable to `tables`, unless it has only its heading. */
void detail_add(List *tables, const char *caption, Table table);

/* Each of these appends its tables in that way, if the sweep has measured what they need. */
void detail_add_latencies(Arena *arena, List *tables, const Sweep *sweep);
void detail_add_phases(Arena *arena, List *tables, const Sweep *sweep);
void detail_add_functions(Arena *arena, List *tables, const Sweep *sweep);
void detail_add_counters(Arena *arena, List *tables, const Sweep *sweep);
