/*
 * plan.h: how a statement is to be run. In PostgreSQL: PlannedStmt. Its nodes are read-only once
 * built. Only its validity changes, and its range table if partitions are planned at first use.
 */
#pragma once

#include "planner/analyze/query.h"
#include "planner/plan/range_table.h"

/* A condition of the form "column op value", where the value is fixed for one pass of the scan. */
typedef struct KeyCondition {
    const Expression *condition;
    const Expression *column;
    const Expression *value; /* An array if is_list. NULL for IS NULL and IS NOT NULL. */
    bool is_list;
    Comparison comparison;
    Comparator comparator; /* The column on the left. */
} KeyCondition;

enum {
    NO_INDEX = -1
};

/* How to scan a leaf. All leaves with the same columns and indexes share one. */
typedef struct ScanMethod {
    const int *from_leaf; /* The leaf's column for each of the named table's. NULL if the same. */
    int index;            /* Its place among the leaf's indexes, or NO_INDEX. */

    /*
     * With an index: equalities on its first columns, then a list or limits on the next. Without
     * one: equalities with an outer row, by which a leaf that is scanned again and again is hashed.
     */
    List equalities; /* KeyCondition */
    const KeyCondition *any_of;
    const KeyCondition *lower;
    const KeyCondition *upper;

    const KeyCondition *by_tid; /* Without an index: the rows that `ctid = ...` asks for. */

    List filter; /* Expression: what the index does not settle. */

    /*
     * For an OR, an index scan for each arm takes the place of all the above. A row belongs to the
     * first of them whose arm_conditions it satisfies.
     */
    List arms;           /* ScanMethod */
    List arm_conditions; /* Expression */

    bool is_backward;
    bool sorts; /* The scan promises an order that this method does not give. */
    int score;  /* How narrow the search is: see SCORE_PER_EQUALITY. */
} ScanMethod;

/* The order in which a table scan yields its rows. */
typedef struct ScanOrder {
    List keys;        /* SortKey on the table's columns. */
    Bitset pinned;    /* The columns that have one value in each pass, and so are left out. */
    int wanted_count; /* How many of the wanted keys this stands for. */
    bool is_limited;
} ScanOrder;

typedef enum NodeKind {
#define PLAN_NODE(kind, methods, name) kind,
#include "planner/plan/plan_nodes.def"
#undef PLAN_NODE
} NodeKind;

typedef struct TableScanPlan {
    const PlanRelation *root; /* The table whose leaves are scanned. */
    List members;             /* PlanRelation: all from the root down, if it is_expanded. */
    List gate; /* Expression: conditions that read no row, tested once before each pass. */
    const ScanOrder *order; /* NULL if any will do. */
    const List *recheck;    /* Its Modify node's recheck, or NULL if that reads another table. */
    bool is_expanded;       /* All its partitions were planned at once, and none at first use. */
    bool prunes_at_start;
    bool prunes_at_rescan;
    bool may_skip_leaves; /* It prunes at rescan, or its reader may stop before the end. */
    bool may_move_rows;   /* An UPDATE assigns to the key of a level that has been planned. */
    bool is_pruned;       /* Start-up decides which of its partitions are locked. */
    int number;           /* If so, its place in the plan's pruned_scans. */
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
    List presorted;  /* Expression: those of group_by that the input is in order by. */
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

typedef struct ModifyPlan {
    StatementKind kind;
    int number; /* Its place in the plan's modifications. */
    const Source *source;
    const PlanRelation *target;       /* That source's table. */
    const TableScanPlan *target_scan; /* NULL for INSERT. */
    List subplans;                    /* PlanNode: they yield the rows to insert or change. */
    bool has_subplan_per_leaf;
    List assignments; /* Assignment */
    List recheck;     /* Expression: what a newer version must satisfy. */
    const OnConflict *on_conflict;
    List merge_actions; /* MergeAction */
    List view_checks;   /* ViewCheck */
    bool returns_rows;
    List returning;        /* Expression: the row that the node yields in its slot. */
    const Source *old_row; /* As in the Statement. */
    const Source *new_row;
} ModifyPlan;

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
        int subquery; /* The number of a WITH query. */
        List rows;    /* Arrays of expressions. */
        struct {
            List branches;   /* PlanNode */
            List merge_keys; /* SortKey on the first branch's columns. All are in that order. */
        };
        JoinPlan join;
        AggregatePlan aggregate;
        List outputs; /* Expression */
        struct {
            List sort_keys;      /* SortKey */
            int presorted_count; /* The input is in order by this many of them. */
        };
        List distinct;           /* Expression */
        bool expects_single_row; /* Of a Drain. */
        LockRowsPlan lock_rows;
        const ModifyPlan *modify;
        struct {
            const Expression *count;
            const Expression *offset;
        } limit;
    };
} PlanNode;

/* A system column that is carried along for a row mark. In PostgreSQL: a junk attribute. */
typedef struct HiddenColumn {
    const char *name;
    int slot;
    int column;
} HiddenColumn;

typedef struct Plan {
    bool is_valid; /* An invalidation clears it. */
    bool is_volatile;
    const Statement *statement;

    RangeTable range_table;
    List named;      /* PlanRelation: the tables that the statement names. */
    List unprunable; /* PlanRelation: those, and the partitions that every execution needs. */

    List scans;             /* TableScanPlan: all of them. */
    List pruned_scans;      /* Those that are is_pruned. */
    List row_locking_scans; /* Those under FOR UPDATE or its kin. */
    List modifications;     /* PlanNode: every NODE_MODIFY. */

    const PlanNode *root;
    const PlanNode **subqueries; /* By number; NULL for one that was simplified away. */
    const int *slot_widths;      /* How many of each slot's columns are read. */

    List hidden_columns;             /* HiddenColumn */
    NumberMap partition_constraints; /* By position: lists of Expression, for result_setup. */
} Plan;

static inline const Source *plan_source(const Plan *plan, int slot)
{
    return plan->statement->sources.items[slot];
}

const PlanRelation *plan_child_at_first_use(const PartitionLevel *level, int place);

/*
 * The entry of a partition that the level has kept. One that is not planned yet is locked and
 * planned now. NULL if it has gone meanwhile, and the plan is then no longer valid.
 */
static inline const PlanRelation *plan_child(const PartitionLevel *level, int place)
{
    unsigned offset = place - level->first_kept;
    const PlanRelation *block = level->blocks[offset / CHILDREN_PER_BLOCK];
    if (block != NULL && block[offset % CHILDREN_PER_BLOCK].is_planned) {
        return &block[offset % CHILDREN_PER_BLOCK];
    }
    return plan_child_at_first_use(level, place);
}

/* Whether an ANY or ALL asks only whether a value is among the rows, so that hashing serves. */
bool plan_is_membership_test(const Expression *expression, const PlanNode *subquery);

/*
 * Plans a statement whose tables are locked: a custom plan for `parameters`, or a generic one if
 * that is NULL. Locks the partitions and indexes that it looks at, and pins them to `arena`. The
 * zeroed `plan` must hear of invalidations already, since those locks read them. Counts:
 * plans_built.
 */
void plan_build(Backend *backend, Arena *arena, const Statement *statement, const Value *parameters,
                Plan *plan);
