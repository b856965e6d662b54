/* planner.h: what the files of this folder share while they build one plan. */
#pragma once

#include "planner/plan/plan.h"

typedef struct SlotFacts {
    List conditions;                      /* Expression: they read this slot alone. */
    const Expression *const *definitions; /* For a subquery or VALUES, what its columns are. */
} SlotFacts;

/* What pull_up.c has done with a query. */
typedef struct PulledUp {
    const Query *query; /* With its own subqueries pulled up, once an enclosing query has asked. */
    List outputs;       /* Expression: what stands for its columns, if it was merged into that. */
} PulledUp;

typedef struct Planner {
    Backend *backend;
    Arena *arena;
    const Statement *statement;
    const Value *parameters;
    Plan *plan;
    const Statement *write; /* The one whose rows are being planned, if any. */

    int *slot_widths;
    Bitset scanned_slots;
    Bitset subquery_output_slots;
    Bitset volatile_subqueries;
    bool has_seen_volatile;
    bool is_repeated; /* What is being planned may run more than once in an execution. */
    int semi_join_count;
    PulledUp *pulled_up;    /* By output slot. NULL until a query has a subquery. */
    SlotFacts *facts;       /* By slot. NULL until some are deduced. */
    Bitset deduced_queries; /* By output slot: those that an enclosing query's facts cover. */
} Planner;

/* What planning one scan's partitions takes. It lasts, like the Planner, as long as the plan. */
typedef struct Expansion {
    Planner *planner;
    const Source *source;
    const List *conditions;
    const List *pruning_conditions; /* The same, and more that only pruning gains from. */
    Bitset unusable_subqueries;
    const List *assignments; /* Assignment: the statement's, if this is its target. */
    bool may_prune_at_run_time;
    bool keeps_constraints; /* The leaves' partition constraints go into the plan. */
    TableScanPlan *scan;
    List examples; /* One leaf of each shape met so far, with its method. */
} Expansion;

/* The order that a query would like its FROM to have. */
typedef struct WantedOrder {
    List keys; /* SortKey, prepared. */
    bool is_limited;
    bool is_incidental; /* It is taken if it comes free, and is not worth another join order or
                           index. */
    int given_count;    /* Set by planning: by how many of the keys the rows are in order. */
} WantedOrder;

static inline bool planner_is_equality(const Expression *condition)
{
    return condition->kind == EXPRESSION_COMPARE && condition->compare.comparison == COMPARE_EQUAL;
}

/* Whether the node is a column of the source, other than a system column. */
static inline bool planner_is_own_column(const Source *source, const Expression *node)
{
    return node->kind == EXPRESSION_COLUMN && node->column.slot == source->slot &&
           node->column.number >= 0;
}

static inline bool planner_is_partitioned(const Source *source)
{
    return source->kind == SOURCE_TABLE && source->table->partition_key != NULL;
}

/* planner.c */

/* Makes `entry` the range table's entry for the source's table, or for a partition of it. */
void planner_enter_relation(Planner *planner, PlanRelation *entry, const Source *source,
                            const Relation *relation);
PlanRelation *planner_add_named_table(Planner *planner, const Source *source);

/* plan_expressions.c */

/* Plans one of the statement's subqueries, unless that has been done. */
void planner_plan_subquery(Planner *planner, int number);

/* Simplifies an expression, plans its subqueries and notes the columns it reads. Takes NULL. */
const Expression *planner_prepare(Planner *planner, const Expression *expression);
List planner_prepare_list(Planner *planner, const List *expressions);

/* Prepares a condition, which may be NULL, and appends the parts that it joins with AND. */
void planner_add_conditions(Planner *planner, const Expression *condition, List *conditions);

/* These take prepared expressions, and look into subqueries. */
Bitset planner_slots_read(Planner *planner, const Expression *expression);
bool planner_is_volatile(Planner *planner, const Expression *expression);

/* node_builder.c */

/* A node that yields its input's slots and depends on what that depends on. `input` may be NULL. */
PlanNode *planner_new_node(Planner *planner, NodeKind kind, const PlanNode *input);

/* Makes the node fill `slot`, and yield that alone unless it `keeps_input`. */
void planner_fill_slot(Planner *planner, PlanNode *node, int slot, bool keeps_input);

/* Notes that the node evaluates these, so that it depends on the outer slots they read. */
void planner_note_read(Planner *planner, PlanNode *node, const Expression *expression);
void planner_note_reads(Planner *planner, PlanNode *node, const List *expressions);
void planner_add_filter(Planner *planner, PlanNode *node, const List *conditions);

/* Notes that whoever reads the node may stop before its last row. */
void planner_note_early_stop(const PlanNode *node);

/* Gives `input` itself if that is in order by all of the keys. */
PlanNode *planner_add_sort(Planner *planner, PlanNode *input, List keys, int presorted_count);

/* query_plan.c */

/*
 * `conditions` are further prepared conditions on the query's FROM items. `asked`, unless NULL, is
 * an order of its output columns, which it gives only as far as that takes no sort.
 */
PlanNode *planner_plan_query(Planner *planner, const Query *query, const List *conditions,
                             WantedOrder *asked);

/* Every condition that the query's rows satisfy: WHERE and those of its inner joins. */
List planner_row_conditions(Planner *planner, const Query *query);

/* extremes.c: the few rows that the query's min() and max() need, or NULL if they need all. */
PlanNode *planner_plan_extremes(Planner *planner, const Query *query, const List *where);

/* footprint.c: these take what has not been prepared, and look into subqueries. */

typedef struct Footprint {
    Bitset reads;     /* Slots, its own among them. */
    int size;         /* In expression nodes. */
    bool is_volatile; /* It calls a volatile function or locks rows. */
} Footprint;

Footprint planner_expression_footprint(Planner *planner, const Expression *expression);
Footprint planner_item_footprint(Planner *planner, const FromItem *item);
void planner_add_slots(Planner *planner, const FromItem *item, Bitset *slots);

/* Whether each row that it yields comes from one row of its FROM, whatever the others are. */
bool planner_is_transparent(const Query *query);

/* Negative unless the query has a LIMIT whose value is known now. */
int64_t planner_constant_limit(Planner *planner, const Query *query);

/* pull_up.c: the first comes before any of the query's expressions is prepared. */
const Query *planner_pull_up(Planner *planner, const Query *query);
const Expression *planner_resolve_columns(Planner *planner, const Expression *expression);

/* What stands for the node if it is a column of a subquery that was pulled up, and else NULL. */
const Expression *planner_pulled_up_column(const Planner *planner, const Expression *node);

/* join_plan.c: `from` and `wanted` may be NULL. */
PlanNode *planner_plan_from(Planner *planner, const FromItem *from, const List *conditions,
                            WantedOrder *wanted);

/* guesses.c */

typedef struct Guess {
    double rows;
    double cost; /* In rows read. */
} Guess;

/* Answers rest on this one, so only a unique key, an aggregate or LIMIT 1 may make it true. */
static inline bool planner_is_single_row(Guess guess)
{
    return guess.rows <= 1;
}

/* For one pass over the item, with the slots of all others taken as known. */
Guess planner_guess(Planner *planner, const FromItem *item, const List *conditions);

/* equalities.c: from `a = b` among `links` and `b = value` among `known`, makes `a = value`. */
List planner_derive_equalities(Planner *planner, const List *known, const List *links,
                               const Bitset *slots);

/* facts.c: the first comes before the query is planned. The second adds a table's to a copy. */
void planner_deduce_facts(Planner *planner, const Query *query);
const List *planner_add_facts(Planner *planner, int slot, const List *conditions);

/* strictness.c: if so, a left join that fills the slots with NULLs is an inner join. */
bool planner_rejects_null_rows(const List *conditions, const Bitset *slots);

/* contradictions.c */
bool planner_finds_contradiction(Planner *planner, const Source *source, const List *conditions);

/* pushdown.c */

/* Those of the conditions on `slot`, the query's output, that its FROM items can apply too. */
List planner_push_into_query(Planner *planner, const Query *query, int slot,
                             const List *conditions);
void planner_push_having(Planner *planner, const Query *query, const List *having, List *where);

/* membership.c: the conditions, and `column = ANY (values)` for each `column IN (subquery)`. */
const List *planner_add_memberships(Planner *planner, const List *conditions);

/* source_plan.c: `wanted` may be NULL. */
PlanNode *planner_plan_source(Planner *planner, const Source *source, const List *conditions,
                              WantedOrder *wanted);

/* table_scan_plan.c */
PlanNode *planner_plan_table_scan(Planner *planner, const Source *source, const List *conditions,
                                  const ScanOrder *order);

/* plan_expansion.c: gives the scan its root, and plans as much below it as the strategy wants. */
void planner_expand(Expansion *expansion);

/* key_conditions.c */

/* What conditions say about a slot's columns, by number. */
typedef struct ColumnFacts {
    Bitset pinned;
    Bitset not_null;
} ColumnFacts;

List planner_key_conditions(Planner *planner, int slot, const List *conditions);
ColumnFacts planner_column_facts(Planner *planner, int slot, const List *conditions);

/* scan_method.c */

/* After its equalities, an index scores 1 for each limit on the next column, or 3 for a list. */
enum {
    SCORE_PER_EQUALITY = 4,
    SCORE_UNIQUE_LIST = 1000, /* Each of several searches finds at most one row. */
    SCORE_UNIQUE = 1001,
};

/* `leaf` may also be the named table, partitioned or not, and `order` may be NULL. */
const ScanMethod *planner_choose_scan_method(Planner *planner, const Source *source,
                                             const Relation *leaf, const List *conditions,
                                             const ScanOrder *order);

/* What the table's partition key would score if it were an index. */
int planner_score_partition_key(Planner *planner, const Source *source, const List *conditions);

/* scan_order.c */

/* How many of the first wanted keys are plain columns of the source. */
int planner_count_own_keys(const Source *source, const WantedOrder *wanted);

/* The order in which to scan the source, or NULL if it had better be sorted afterwards. */
const ScanOrder *planner_choose_order(Planner *planner, const Source *source,
                                      const List *conditions, const WantedOrder *wanted);

/* The default partition and the one that holds NULL are strays, and do not count. */
bool planner_partitions_follow(const PartitionBounds *bounds, const int *key_columns,
                               const ScanOrder *order);

/* modify_plan.c */

/* A NODE_MODIFY, which yields the rows of RETURNING in `slot`. */
PlanNode *planner_plan_modification(Planner *planner, const Statement *write, int slot);

/* Says what is special about the scan, if it is of the table that is being changed. */
void planner_describe_target(const Planner *planner, Expansion *expansion);
