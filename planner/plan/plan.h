/* plan.h: how a statement is to be run. Read-only once built. In PostgreSQL: PlannedStmt. */
#pragma once

#include "planner/analyze/query.h"
#include "planner/prune/prune.h"

#include <stdalign.h>

/* Places in a plan's range table, ascending. */
typedef struct PositionList {
    int *items;
    int count;
    int capacity;
} PositionList;

static inline void position_list_append(Arena *arena, PositionList *list, int position)
{
    list->items = arena_grow_array(arena, list->items, list->count, &list->capacity, sizeof(int));
    list->items[list->count++] = position;
}

/* A condition of the form "column op value", where the value is fixed for one pass of the scan. */
typedef struct KeyCondition {
    const Expression *condition;
    const Expression *column;
    const Expression *value; /* An array for "= ANY". */
    Comparison comparison;
    Comparator comparator; /* The column on the left. */
} KeyCondition;

enum {
    NO_INDEX = -1
};

/* How to scan a leaf. All leaves with the same columns and indexes share one. */
typedef struct ScanMethod {
    const int
        *from_leaf; /* For each of the named table's columns, the leaf's; NULL if they agree. */
    int index;      /* Its place among the leaf's indexes, or NO_INDEX. */

    /*
     * With an index: equalities on its first columns, then a list or limits on the next. Without
     * one: equalities with an outer row, by which a leaf that is scanned again and again is hashed.
     */
    List equalities; /* KeyCondition */
    const KeyCondition *any_of;
    const KeyCondition *lower;
    const KeyCondition *upper;

    List filter; /* Expression: what the index does not settle. */
} ScanMethod;

/* A partitioned table within a scan. Its descendants follow it in the range table. */
typedef struct PartitionLevel {
    const PartitionBounds *bounds; /* Pinned, so pruning needs no lock and no catalog. */
    const PruneSteps *start_steps; /* Either may be NULL. */
    const PruneSteps *rescan_steps;
    int end; /* The position after its last descendant. */

    /* Each partition's position, or -1 if planning pruned it. NULL if they follow in order. */
    const int *child_positions;
} PartitionLevel;

/* One entry of the range table: all that locking and scanning a leaf read, in one cache line. */
typedef struct PlanRelation {
    alignas(16) const Relation *relation;
    union {
        const ScanMethod *method;
        const PartitionLevel *level;
    };
    Heap heap;
    Btree tree;
    Oid oid;
    Oid index;
    int slot; /* Of the table that the statement names, for which a partition stands. */
    uint8_t lock_mode;
    bool is_named;
    bool is_partitioned;
    bool is_prunable; /* Pruning at start-up may remove it. */
} PlanRelation;

typedef enum NodeKind {
    NODE_ONE_ROW,
    NODE_TABLE_SCAN, /* For a partitioned table, PostgreSQL's Append with its scans. */
    NODE_FUNCTION_SCAN,
    NODE_VALUES,
    NODE_UNION_ALL,
    NODE_JOIN,
    NODE_AGGREGATE,
    NODE_PROJECT,
    NODE_SORT,
    NODE_DISTINCT,
    NODE_LOCK_ROWS,
    NODE_LIMIT,
} NodeKind;

typedef struct TableScanPlan {
    int root; /* The position of the table whose leaves are scanned. */
    bool prunes_at_start;
    bool prunes_at_rescan;
    bool narrows_each_pass; /* It prunes at rescan, or has a gate. */
    int pruned_scan_number; /* Its place in the plan's pruned_scans, if it prunes at start. */
    List gate; /* Expression: conditions that read no row, tested once before each pass. */
} TableScanPlan;

typedef struct JoinPlan {
    JoinKind kind;
    List conditions; /* Expression: decide whether a pair matches. */

    /* A nested loop runs the inner side for each outer row. Otherwise it is stored, by any keys. */
    bool stores_inner;
    List outer_keys;
    List inner_keys;
} JoinPlan;

typedef struct AggregatePlan {
    List group_by;   /* Expression */
    List aggregates; /* AggregateCall */
} AggregatePlan;

typedef struct LeftJoinRecheck {
    List conditions; /* Expression: if a newer version fails one, the right side becomes NULLs. */
    Bitset right_slots;
} LeftJoinRecheck;

typedef struct LockRowsPlan {
    List sources;    /* Source: the tables whose rows are locked. */
    List left_joins; /* LeftJoinRecheck, from the bottom up. */
    List recheck;    /* Expression: what a newer version must satisfy. */
    List outputs;    /* Expression: the select list, to compute again from a newer version. */
} LockRowsPlan;

/* A node yields a row by pointing its slots at values. */
typedef struct PlanNode {
    NodeKind kind;
    const struct PlanNode *input; /* The outer side of a join. */
    const struct PlanNode *inner;
    List filter;  /* Expression: a row that fails one is not yielded. */
    int slot;     /* The one that it fills itself, if any. */
    Bitset slots; /* All that it yields. */
    Bitset reads; /* The slots of outer rows that it depends on. */
    union {
        TableScanPlan scan;
        const Expression *call;
        List rows;     /* Arrays of expressions. */
        List branches; /* PlanNode */
        JoinPlan join;
        AggregatePlan aggregate;
        List outputs;   /* Expression */
        List sort_keys; /* SortKey */
        List distinct;  /* Expression */
        LockRowsPlan lock_rows;
        struct {
            const Expression *count;
            const Expression *offset;
        } limit;
    };
} PlanNode;

typedef struct ModifyPlan {
    int target;                  /* The position of the named table. */
    const PlanNode *target_scan; /* NULL for INSERT. */
    List subplans;               /* PlanNode: they yield the rows to insert or change. */
    bool has_subplan_per_leaf;
    List assignments; /* Assignment */
    bool keeps_partition_key;
    List recheck; /* Expression: what a newer version must satisfy. */
    const OnConflict *on_conflict;
    List returning; /* Expression */
} ModifyPlan;

typedef struct Plan {
    bool is_valid; /* The one field that changes: an invalidation clears it. */
    const Statement *statement;

    /* The range table. Each named table is followed by its partitions, parents first. */
    const PlanRelation *relations;
    int relation_count;
    PositionList named;
    PositionList unprunable;
    List pruned_scans; /* PlanNode: the table scans that prune at start-up. */

    const PlanNode *root; /* For a SELECT. */
    const ModifyPlan *modify;
    const PlanNode **subqueries; /* By number; NULL for one that was simplified away. */
    const int *slot_widths;      /* How many of each slot's columns are read. */
} Plan;

static inline const Source *plan_source(const Plan *plan, int slot)
{
    return plan->statement->sources.items[slot];
}

/* The position after the relation and its descendants. */
static inline int plan_subtree_end(const Plan *plan, int position)
{
    const PlanRelation *entry = &plan->relations[position];
    return entry->is_partitioned ? entry->level->end : position + 1;
}

/* Whether an ANY or ALL asks only whether a value is among the rows, so that hashing serves. */
bool plan_is_membership_test(const Expression *expression, const PlanNode *subquery);

/*
 * Plans a statement whose tables are locked: a custom plan for `parameters`, or a generic one if
 * that is NULL. Locks the partitions and indexes that it looks at, and pins them to `arena`. The
 * plan starts invalid if one of them changed meanwhile. Counts: plans_built.
 */
Plan *plan_build(Backend *backend, Arena *arena, const Statement *statement,
                 const Value *parameters);
