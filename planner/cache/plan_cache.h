/* plan_cache.h: statements kept for repeated execution. In PostgreSQL: plancache.c. */
#pragma once

#include "planner/analyze/analyze.h"

typedef struct CachedStatement CachedStatement;

/* Sets up the connection's cache and has it listen for invalidations. */
void plan_cache_attach(Backend *backend);

/*
 * Analyzes a plannable statement and keeps it until `owner` is reset and its last execution has
 * ended. `tree` lies within `parsed`: all of it, or the inner part of a PREPARE, EXPLAIN or COPY.
 */
CachedStatement *plan_cache_create(Backend *backend, Arena *owner, const ParsedStatement *parsed,
                                   const PgQuery__Node *tree, const DeclaredParameters *parameters);

/* Keeps the statement until `owner` is reset as well. */
void plan_cache_pin(CachedStatement *cached, Arena *owner);

/* Makes every statement be analyzed and planned again: DISCARD PLANS. */
void plan_cache_discard_plans(Backend *backend);

/* What never changes about a cached statement: analyzing it again must give the same, or fails. */
typedef struct StatementDescription {
    StatementKind kind;
    bool writes; /* A SELECT can too, in its WITH clause. */
    const TypeId *parameter_types;
    int parameter_count;
    const NamedType *result_columns;
    int result_column_count;
    bool returns_rows;
} StatementDescription;

const StatementDescription *plan_cache_describe(const CachedStatement *cached);

/* How often each kind of plan has been fetched. */
typedef struct PlanUses {
    int64_t generic;
    int64_t custom;
} PlanUses;

PlanUses plan_cache_uses(const CachedStatement *cached);

/*
 * A plan for these parameters, pinned until `owner` is reset. A generic plan that is reused comes
 * without locks: the caller must take them, and fetch again if the plan is invalid by then.
 */
const struct Plan *plan_cache_fetch(Backend *backend, Arena *owner, CachedStatement *cached,
                                    const Value *parameters);
