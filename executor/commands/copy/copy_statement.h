/* copy_statement.h: COPY FROM STDIN and COPY TO STDOUT. In PostgreSQL: copy.c. */
#pragma once

#include "planner/parse/parse.h"

/* The client's end of a COPY. No callback raises. */
typedef struct CopyChannel {
    void *context;

    /* Called once, after the statement has passed its checks and before any data. */
    void (*begin)(void *context, bool is_input, int column_count);

    /*
     * Points *data at the next bytes, which last until the next call, and returns their length. At
     * the end it returns 0. If the client gives up it returns -1, with the reason in *data.
     */
    ptrdiff_t (*read)(void *context, const char **data);

    /* Takes one whole row. Returns false if the client is gone. */
    bool (*write)(void *context, const char *data, size_t length);
} CopyChannel;

/* Returns the number of rows. It never reads or writes a file that the statement names. */
uint64_t copy_run(Backend *backend, const ParsedStatement *parsed, const CopyChannel *channel);
