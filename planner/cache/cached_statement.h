/* cached_statement.h: the inside of a cached statement, for this folder alone. */
#pragma once

#include "planner/cache/plan_cache.h"
#include "planner/plan/plan.h"

struct CachedStatement {
    Backend *backend;
    Arena *arena;
    const char *sql; /* Parsed again whenever the statement must be analyzed again. */
    StatementDescription description;
    const ParameterName *parameter_names; /* Borrowed from its creator. */

    /* Each lives in an arena of its own, which its holder and every execution of it pin. */
    const Statement *statement; /* NULL once invalidated. */
    Arena *statement_arena;
    Arena *statement_holder;
    uint64_t planning_epoch;

    Plan *generic_plan; /* May be NULL. */
    Arena *plan_arena;
    Arena *plan_holder;
    int64_t generic_plan_count;

    /* For plan_cache_mode = auto. */
    int64_t custom_plan_count;
    double total_custom_cost;
    double generic_cost; /* Negative until known. */

    struct CachedStatement *prev; /* utlist's names. */
    struct CachedStatement *next;
};

/* A zeroed plan in `arena`, which hears of invalidations for as long as it is there. */
Plan *cached_statement_new_plan(CachedStatement *cached, Arena *arena);

/* Locks the tables that the statement names, and analyzes it again if they have changed. */
void cached_statement_revalidate(CachedStatement *cached);

/* As in PostgreSQL, REPEATABLE READ takes its snapshot before it waits for any table's lock. */
void cached_statement_fix_snapshot(Backend *backend, Arena *owner);
