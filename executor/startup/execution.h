/* execution.h: the state of one run of a plan. In PostgreSQL: EState. */
#pragma once

#include "executor/startup/run_state.h"

typedef struct Execution {
    Backend *backend;
    Arena *arena;
    const Plan *plan;
    const Value *parameters;
    const Snapshot *snapshot;

    bool has_locked_prunable; /* Opening a prunable relation then needs no lock of its own. */
    Bitset checked_tables;    /* By slot: named tables whose permissions have been checked. */
    PositionList *survivors;  /* For each of the plan's pruned_scans. */
    RunTable open_relations;  /* OpenRelation, by position. */
    const Value **slots;      /* The current row of each FROM item. */

    /* Filled in by the folders above. */
    struct Subquery *subqueries;
    struct Node *root;
    struct Modify *modify;
    uint64_t row_count;
    bool has_ended;
} Execution;

/* A relation of the range table that this execution uses. */
typedef struct OpenRelation {
    const PlanRelation *entry;
    int position;

    /* Its scan. */
    bool is_scan_started;
    uint64_t passes;
    uint64_t rows;
    uint64_t rows_filtered;
    struct RowTable *hashed_rows;
} OpenRelation;

Execution *execution_create(Backend *backend, Arena *arena, const Plan *plan,
                            const Value *parameters);

/* Opens the relation unless it is open, which locks it. Counts: relations_opened. */
OpenRelation *execution_open_relation(Execution *execution, int position);

/* Locks an index that a scan or a writer is about to use. Counts: indexes_opened. */
void execution_open_index(Backend *backend, Oid index, LockMode mode);

/* Prunes on parameters, once: pruning again might pick a partition that was never locked. */
void execution_prune(Execution *execution);

/* The relations that a table scan is left with at start-up, partitioned ones included. */
PositionList execution_survivors(Execution *execution, const PlanNode *scan);
