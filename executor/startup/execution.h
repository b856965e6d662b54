/* execution.h: the state of one run of a plan. In PostgreSQL: EState. */
#pragma once

#include "executor/startup/run_state.h"

/* What start-up leaves a table scan with. */
typedef struct ScanSurvivors {
    List listed;  /* PlanRelation, parents first. They are locked before the snapshot is taken. */
    bool is_late; /* Nothing is listed: the scan finds and locks its leaves as it goes. */
} ScanSurvivors;

typedef struct Execution {
    Backend *backend;
    Arena *arena;
    struct CachedStatement *cached;
    const Value *parameters;

    const Plan *plan;
    const Snapshot *snapshot; /* NULL until the locks of start-up are held. */

    int spoiled_count;            /* What the range table had counted when pruning began. */
    bool has_locked_prunable;     /* Opening a listed survivor then needs no lock of its own. */
    Bitset checked_tables;        /* By slot: named tables whose permissions have been checked. */
    ScanSurvivors *survivors;     /* For each of the plan's pruned_scans. */
    RunTable open_relations;      /* OpenRelation, by position. */
    struct LateLocks *late_locks; /* NULL unless a scan is late. */
    List *row_marks;              /* By slot, or NULL: see row_marks.c. */
    const Value **slots;          /* The current row of each FROM item. */
    bool can_start_again;         /* Under first_visit, until a row has been changed or returned. */

    /* Filled in by the folders above. */
    struct Subquery *subqueries;
    List kept_rows; /* For each Material of the plan that has been started. */
    struct Node *root;
    struct Node **modifications; /* The Modify nodes, in the order of the plan's list. */
    bool has_ended;
} Execution;

/* A relation of the range table that this execution uses. It holds all that a scan reads. */
typedef struct OpenRelation {
    const Relation *relation;
    Heap heap;
    Btree tree; /* Of the index that the method scans, if any. */
    const ScanMethod *method;
    Oid oid;
    Oid index;
    int position;
    LockMode lock_mode;

    /* The rest is the state of its scan, if it is a leaf. */
    bool is_scan_started;
    const Program *projection; /* NULL unless leaf_expressions compiles one. */
    List recheck;            /* Expression: the plan's recheck, if leaf_expressions compiles it. */
    struct ScanState *state; /* NULL unless scan_state gives it its own. */
    struct RowTable *hashed_rows;
    uint64_t passes;
    uint64_t rows;
    uint64_t rows_filtered;
} OpenRelation;

Execution *execution_create(Backend *backend, Arena *arena, struct CachedStatement *cached,
                            const Value *parameters);

/* Begins an attempt to run this plan, and forgets any earlier one. */
void execution_adopt_plan(Execution *execution, const Plan *plan);

/* Whether the plan, and each entry that pruning has handed out, is current as far as we know. */
static inline bool execution_plan_is_current(const Execution *execution)
{
    const Plan *plan = execution->plan;
    return plan->is_valid && plan->range_table.spoiled_count == execution->spoiled_count;
}

/* For assertions. The survivors count as locked if plan_locking leaves that to their opening. */
bool execution_has_locked(const Execution *execution, const List *entries);
bool execution_has_locked_survivors(const Execution *execution);

/* Opens the relation unless it is open, which locks it. Counts: relations_opened. */
OpenRelation *execution_open_relation(Execution *execution, const PlanRelation *entry);

/* NULL unless the relation is open. */
static inline OpenRelation *execution_relation_at(const Execution *execution, int position)
{
    return run_table_get(&execution->open_relations, position);
}

/* Locks an index that a scan or a writer is about to use. Counts: indexes_opened. */
void execution_open_index(Backend *backend, Oid index, LockMode mode);

/* Room for a row of the slot, all NULL, with the system columns before it. */
Value *execution_create_row(const Execution *execution, Arena *arena, int slot);

/* Prunes on parameters, once: pruning again might pick a partition that was never locked. */
void execution_prune(Execution *execution);

static inline bool execution_scan_is_late(const Execution *execution, const TableScanPlan *scan)
{
    return scan->is_pruned && execution->survivors[scan->number].is_late;
}

/* What a scan is left with at start-up, as PlanRelation. A late scan is late no more afterwards. */
const List *execution_survivors(Execution *execution, const TableScanPlan *scan);
