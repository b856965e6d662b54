/* psql_output.h: results and reports as psql prints them. In PostgreSQL: fe_utils/print.c. */
#pragma once

#include "frontend/script/client.h"

#include <stdio.h>

typedef enum PrintFormat {
    PRINT_ALIGNED,
    PRINT_UNALIGNED,
    PRINT_CSV,
} PrintFormat;

typedef struct PrintStyle {
    PrintFormat format;
    bool is_rows_only;
    const char *null_text; /* NULL prints nothing. */
} PrintStyle;

/* `title` may be NULL. */
void psql_output_result(FILE *output, const PrintStyle *style, const char *title,
                        const Result *result);

/* As psql's VERBOSITY. */
typedef enum Verbosity {
    VERBOSITY_DEFAULT,
    VERBOSITY_VERBOSE,
    VERBOSITY_TERSE,
    VERBOSITY_SQLSTATE,
} Verbosity;

/* Puts a caret under the report's position in `sql`, which may be NULL. */
void psql_output_report(FILE *output, Verbosity verbosity, const ExeclabReport *report,
                        const char *sql);
