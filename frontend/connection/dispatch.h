/* dispatch.h: what runs each statement that is not planned. In PostgreSQL: utility.c. */
#pragma once

#include "frontend/connection/portal.h"

/* What a statement gave. */
typedef struct ResultRows {
    const ExeclabColumn *columns;
    int column_count; /* -1 if it returns no rows. */
    List rows;        /* Arrays of Value. */
    uint64_t count;   /* As in the command's tag. */
    bool is_plannable;
    bool is_select;
} ResultRows;

/* Where a statement's rows go, and how many. A SELECT stops there unless `runs_to_end`. */
typedef struct RowSink {
    Arena *arena;
    int limit;
    bool runs_to_end;
} RowSink;

/* The statement lasts until `owner` is reset. */
ExeclabStatement *dispatch_prepare_nested(ExeclabConnection *connection, Arena *owner,
                                          const ParsedStatement *parsed,
                                          const DeclaredParameters *declared);

/*
 * Runs a statement from inside another, and ends it, so that a loop over its rows may change
 * anything. In PostgreSQL: SPI.
 */
ResultRows dispatch_nested(ExeclabConnection *connection, ExeclabStatement *statement,
                           const Value *parameters, RowSink sink);

/* Leaves the portal running, for EXECUTE, or else with its tag and any rows stored. */
void dispatch_utility(ExeclabPortal *portal);
