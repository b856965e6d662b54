/* capture.h: turns the statements of a study's run script into scenarios. */
#pragma once

#include "bench/sweep/stage.h"

typedef struct CapturedStatement {
    const char *sql;      /* NULL if the script as a whole could not be followed. */
    const char *scenario; /* The text of a scenario file, or NULL. */
    const char *problem;  /* Why there is none. */
} CapturedStatement;

/* Runs the point's set-up at a small size, and one pass of its script. Gives CapturedStatements. */
List capture_statements(Arena *arena, const Point *point);
