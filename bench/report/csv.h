/* csv.h: results as CSV: study,experiment,variant,n,metric,value,low,high. */
#pragma once

#include "bench/sweep/sweep.h"

#include <stdio.h>

typedef struct CsvRow {
    const char *study;
    const char *experiment;
    const char *variant;
    double size;
    const char *metric;
    Estimate estimate;
} CsvRow;

CsvRow csv_describe(const Point *point, int metric);

void csv_write_header(FILE *output);

/* One row for each metric of each point. */
void csv_write_sweep(Arena *arena, FILE *output, const Sweep *sweep);

/* Each CsvRow of the file. Fails the program, naming the line, if it is not such a file. */
List csv_read(Arena *arena, const char *path);

/* The row for the same point and metric, or NULL. */
const CsvRow *csv_find(const List *rows, const CsvRow *wanted);
