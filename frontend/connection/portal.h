/* portal.h: a statement with its parameters, run a row at a time. In PostgreSQL: pquery.c. */
#pragma once

#include "executor/run/run.h"
#include "frontend/connection/prepared.h"

typedef enum PortalState {
    PORTAL_READY,
    PORTAL_RUNNING, /* Its rows come from `execution`. */
    PORTAL_STORED,  /* Its rows, if any, come from `stored_rows`. */
    PORTAL_DONE,
    PORTAL_FAILED, /* Or closed before it was done. */
} PortalState;

/* A closed portal is kept for reuse, with its arenas, so binding needs no malloc. */
struct ExeclabPortal {
    ExeclabConnection *connection;
    ExeclabStatement *statement; /* NULL once closed. */
    PortalState state;
    bool commits_when_done;
    const Value *parameters;
    Execution *execution;
    const Value *row;
    uint64_t row_count;
    const char *counted_verb; /* The tag without its count; NULL if `tag` is all of it. */

    List stored_rows; /* Each an array of Value. */
    int next_stored_row;

    Arena *arena;        /* The parameters and the execution. */
    Arena *stored_arena; /* The stored rows. */
    Arena *row_arena;    /* What execlab_value gave for the current row. */

    struct ExeclabPortal *prev; /* utlist's names. */
    struct ExeclabPortal *next;
    char name[NAME_SIZE];
    char tag[NAME_SIZE];
};

/* Replaces the unnamed portal, and raises 42P03 for any other name that is taken. */
ExeclabPortal *portal_open(ExeclabConnection *connection, const char *name,
                           ExeclabStatement *statement);

void portal_close(ExeclabPortal *portal);
void portal_close_all(ExeclabConnection *connection);

/* CLOSE, run by the portal `own`, of the named portal or with NULL of all others. Gives its tag. */
const char *portal_run_close(ExeclabPortal *own, const char *name);

/* Starts the execution that will give the portal's rows. */
void portal_start_execution(ExeclabPortal *portal, CachedStatement *cached,
                            const Value *parameters);

/* Of a portal that has started. NULL at the end. */
const Value *portal_next_row(ExeclabPortal *portal);
const Value *portal_copy_row(const ExeclabPortal *portal, Arena *arena, const Value *row);

/* Runs every suspended portal to its end and stores its rows, so that DDL meets no open scan. */
void portal_store_suspended(ExeclabConnection *connection);
