/*
 * range_table.h: the relations of a plan. Each table that a statement names is the root of a tree
 * whose inner entries are partitioned tables, and whose leaves are the tables that hold rows.
 */
#pragma once

#include "engine/base/number_map.h"
#include "engine/catalog/relation.h"
#include "planner/prune/prune.h"

#include <stdalign.h>

/* One entry: all that locking and opening a leaf read, in one cache line. */
typedef struct PlanRelation {
    alignas(16) const Relation *relation; /* Pinned for as long as the plan lasts. */
    union {
        const struct ScanMethod *method;
        const struct PartitionLevel *level;
    };
    Heap heap;
    Btree tree;
    Oid oid;
    Oid index;
    int position;  /* In the range table. */
    uint16_t slot; /* Of the table that the statement names, for which a partition stands. */
    uint8_t lock_mode;
    bool is_planned : 1; /* Not before its first use, nor after DDL has spoiled it. */
    bool is_named : 1;
    bool is_partitioned : 1;
    bool is_prunable : 1;    /* An execution decides whether it is needed. */
    bool is_replaceable : 1; /* DDL on it spoils this entry, and not the whole plan. */
} PlanRelation;

enum {
    CHILDREN_PER_BLOCK = 32
};

/* A partitioned table within a scan. */
typedef struct PartitionLevel {
    const PartitionBounds *bounds; /* Pinned, so pruning needs no lock and no catalog. */
    const PruneSteps *start_steps; /* Either may be NULL. */
    const PruneSteps *rescan_steps;
    PartitionSet kept;  /* What pruning on constants has left. */
    bool follows_order; /* In the scan's order, its partitions do not overlap, strays aside. */

    /* Entries for the places in the bounds from first_kept on. A block is NULL until needed. */
    int first_kept;
    PlanRelation **blocks;
    struct Ancestry *ancestry; /* What planning a child takes. */
} PartitionLevel;

typedef struct RangeTable {
    List entries;      /* PlanRelation, by position: parents before their partitions. */
    NumberMap by_oid;  /* Lists of PlanRelation, since a statement may name a table twice. */
    int spoiled_count; /* How often DDL has spoiled a replaceable entry. */
} RangeTable;

/* Zeroed entries, each on a cache line of its own. */
PlanRelation *range_table_allocate(Arena *arena, int count);

/* Makes `entry` stand for the relation. One that did so before keeps its position. */
void range_table_enter(Arena *arena, RangeTable *table, PlanRelation *entry,
                       const Relation *relation);

/* Takes in an invalidation. Returns false if the whole plan is now stale. */
bool range_table_survives_change(RangeTable *table, Oid relation);
