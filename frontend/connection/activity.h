/*
 * activity.h: what a connection shows to the others in pg_stat_activity. In PostgreSQL:
 * backend_status.c.
 *
 * Its owner writes it, and others read it while they hold the engine's mutex, which keeps the
 * connection from ending. A prepared statement that is run again and again must not pay for a clock
 * or a copy, so from its second run in a row only `state` changes, and its start time is unknown.
 */
#pragma once

#include "engine/base/backend.h"
#include "engine/storage/shared_memory.h"
#include "frontend/execlab.h"

enum {
    ACTIVITY_QUERY_SIZE = 1024, /* As PostgreSQL's track_activity_query_size. */
    ACTIVITY_RUNNING = -1,
};

typedef struct ActivityDetails {
    Oid role;
    int64_t connection_start; /* These three are timestamps, or 0 if unknown. */
    int64_t transaction_start;
    int64_t query_start;
    char application_name[NAME_SIZE];
    char query[ACTIVITY_QUERY_SIZE];
} ActivityDetails;

typedef struct Activity {
    atomic_int state; /* ACTIVITY_RUNNING, or else the BlockState in which it is idle. */

    /* The owner's alone: the statement that was bound last, and the same if it was bound twice. */
    const ExeclabStatement *bound;
    const ExeclabStatement *repeated;

    Spinlock lock;
    ActivityDetails details;
} Activity;

/* Registers pg_stat_activity and pg_cancel_backend. */
void activity_register(Engine *engine);

/* NULL if no connection has that process id. The caller must know that it stays open and idle. */
Backend *activity_find_backend(ExeclabEngine *engine, int process_id);

/* Shows a connection that has just logged in. */
void activity_start(ExeclabConnection *connection);

/* Text has come to be parsed, or a statement other than `repeated` to be bound. */
void activity_show_text(ExeclabConnection *connection, const char *sql);
void activity_show_statement(ExeclabConnection *connection, const ExeclabStatement *statement,
                             const char *sql);

/* Call it whenever application_name may have changed. */
void activity_show_name(ExeclabConnection *connection);

static inline void activity_show_state(Activity *activity, int state)
{
    atomic_store_explicit(&activity->state, state, memory_order_relaxed);
}
