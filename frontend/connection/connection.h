/* connection.h: the state behind an ExeclabConnection, and the frame of every call into it. */
#pragma once

#include "engine/base/backend.h"
#include "engine/base/list.h"
#include "engine/base/phase_clock.h"
#include "executor/commands/copy/copy_statement.h"
#include "frontend/connection/activity.h"
#include "frontend/execlab.h"

#include <pthread.h>

struct ExeclabEngine {
    Engine *engine;
    pthread_mutex_t mutex;
    bool *is_number_taken;           /* For each possible backend->number. Guarded by `mutex`. */
    ExeclabConnection **connections; /* Likewise: those that have logged in, or NULL. */
};

typedef enum BlockState {
    BLOCK_NONE, /* Any open transaction is implicit, and ends at the next sync. */
    BLOCK_OPEN,
    BLOCK_FAILED, /* Its transaction is already aborted; only the ROLLBACK is still to come. */
} BlockState;

struct ExeclabConnection {
    Backend *backend;
    ExeclabEngine *engine;

    BlockState block;
    bool is_implicit_block; /* The query holds several, which form an implicit block. */
    int do_depth;           /* The DO blocks that are running, which form an implicit block too. */
    bool is_tallying;       /* The counters' current statement has not ended yet. */
    const char *sql;        /* What the position of an error refers to, if anything. */

    ExeclabStatement *statements; /* By name. */
    ExeclabPortal *open_portals;
    ExeclabPortal *spare_portals;

    Oid login_role;
    bool has_superuser_login;
    Oid committed_session_role;

    ExeclabReport error;
    ExeclabNoticeCallback on_notice;
    void *notice_context;
    bool is_connecting;
    List early_notices; /* Reports from before there could be a callback. */
    CopyChannel copy;

    Arena *query_arena;   /* The parse trees of execlab_query. */
    Arena *setting_arena; /* The result of execlab_setting. */

    Activity activity;
};

/*
 * Every call that can raise pushes a trap and calls setjmp, then ends with one of these two. The
 * second keeps the report for execlab_error and aborts the transaction.
 */
static inline void connection_return(ExeclabConnection *connection, ErrorTrap *trap)
{
    error_trap_pop(connection->backend, trap);
    arena_reset(connection->backend->arena);
    connection->sql = NULL;
}

void connection_recover(ExeclabConnection *connection);

/* A cancel that came while nothing ran must not hit the next statement. */
void connection_forget_cancel(ExeclabConnection *connection);

/* Starts the statement's counters and its timeout, unless they are running already. */
void connection_begin_statement(ExeclabConnection *connection);
void connection_end_statement(ExeclabConnection *connection);

/* The client's request has ended, which pg_stat_activity shows. */
static inline void connection_go_idle(ExeclabConnection *connection)
{
    if (UNLIKELY(connection->activity.repeated == NULL)) {
        activity_show_name(connection);
    }
    activity_show_state(&connection->activity, (int)connection->block);
    phase_enter(connection->backend, PHASE_CLIENT);
}

/* An arena that lasts as long as the connection, and raises if memory runs out. */
Arena *connection_create_arena(ExeclabConnection *connection);

/* Borrows the texts. The position is counted in the characters of `sql`, or dropped if NULL. */
ExeclabReport connection_report(Severity severity, const ErrorReport *report, const char *sql);
