/* response.h: what came of some SQL, in this process or on a server. */
#pragma once

#include "engine/base/list.h"

typedef struct Response {
    List rows; /* Each is a List of text, with NULL for SQL's NULL. */
    const char *tag;
    const char *sqlstate; /* NULL after a success. */
    const char *message;
} Response;

/* The rows as " (a, b) (c, NULL)", sorted. */
const char *response_format_rows(Arena *arena, const Response *response);

/* The first column of each row, copied. */
List response_first_column(Arena *arena, const Response *response);
