/* explain.h: a plan as text, in PostgreSQL's layout, and with WORK what running it took. */
#pragma once

#include "planner/cache/plan_cache.h"

/* Raises on an option that is wrong or unsupported, which may be why analysis would fail. */
void explain_check_options(Backend *backend, const PgQuery__Node *explain);

/*
 * Returns the lines, in `arena`. `explain` is the EXPLAIN statement, for its options, and `cached`
 * is the statement inside it. With ANALYZE the caller advances the command id afterwards.
 */
List explain_run(Backend *backend, Arena *arena, const PgQuery__Node *explain,
                 CachedStatement *cached, const Value *parameters);
