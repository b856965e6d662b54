/* run.h: one execution of a cached statement. In PostgreSQL: execMain.c. */
#pragma once

#include "planner/cache/plan_cache.h"

typedef struct Execution Execution;

/*
 * Fetches a plan, locks, prunes, takes the snapshot and starts the nodes, inside a transaction.
 * All that the execution holds, but for its locks, goes when `arena` is reset, so an error or an
 * abandoned portal needs nothing more. The parameters must last until then.
 */
Execution *run_start(Backend *backend, Arena *arena, CachedStatement *cached,
                     const Value *parameters);

/* Before the first row: reads with this snapshot, which must last as long as the execution. */
void run_use_snapshot(Execution *execution, const Snapshot *snapshot);

/*
 * The next result row, which lasts until the next call, or NULL at the end. A statement that
 * writes does all of its work in the first call. The caller advances the command id afterwards.
 */
const Value *run_next_row(Execution *execution);

/* The number for the command tag: rows changed, or else rows returned so far. */
uint64_t run_row_count(const Execution *execution);
