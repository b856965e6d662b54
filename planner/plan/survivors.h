/* survivors.h: prunes a planned partition tree at run time. In PostgreSQL: execPartition.c. */
#pragma once

#include "planner/plan/plan.h"

/* The partitions of one table that survive pruning and have not been given yet. */
typedef struct SurvivorFrame {
    struct SurvivorFrame *above;
    const PartitionLevel *level;
    const int *map;
    PartitionSet left; /* The frame's own copy, which shrinks as partitions are given. */
    bool is_backward;
} SurvivorFrame;

/*
 * Gives the relations that can hold matching rows one at a time, in the order of their bounds,
 * parents first. A partitioned table is pruned only when the cursor moves on from it, so the caller
 * can lock it in between, and the work follows the relations that are asked for.
 */
typedef struct SurvivorCursor {
    PruneMoment moment;     /* PRUNE_AT_PLANNING keeps all that constants did. */
    Evaluation *evaluation; /* Its arena takes the cursor's state. */

    /* If set, gives for each place in the bounds whether the plan kept it, in the plan's stead. */
    const int *(*map_children)(Evaluation *evaluation, const PartitionLevel *level);

    const PlanRelation *first;   /* Set this to the root. NULL once it has been given. */
    const PlanRelation *current; /* The one last given. */
    SurvivorFrame *frame;
    bool has_skipped; /* A partition had gone when it was to be planned, so the plan is stale. */
} SurvivorCursor;

/* NULL at the end. It plans, and so locks, a partition that is not planned yet. */
const PlanRelation *survivors_next(SurvivorCursor *cursor);

/* For a caller that goes down the tree by itself: prunes one table, and gives its partitions. */
SurvivorFrame *survivors_of_level(const SurvivorCursor *cursor, const PartitionLevel *level);
const PlanRelation *survivors_next_partition(SurvivorCursor *cursor, SurvivorFrame *frame);

/* Moves the default partition, and the one that holds NULL, to a frame of their own. */
SurvivorFrame *survivors_split_off_strays(Arena *arena, SurvivorFrame *frame);

/* All that the cursor has left, as PlanRelation. */
List survivors_list(SurvivorCursor *cursor);

/* What start-up pruning leaves. While one key picks each partition, it needs no cursor. */
List survivors_at_start(const PlanRelation *root, Evaluation *evaluation);

/* Every relation of the scan, as PlanRelation. Costs nothing if the scan is expanded. */
const List *survivors_of_planning(Backend *backend, Arena *arena, const TableScanPlan *scan);

/* Whether the partitions that planning has kept overlap in their scan's order. */
bool survivors_need_merging(Arena *arena, const PartitionLevel *level);

/* These two visit no partition that has a sibling among the survivors. */
int survivors_count_partitions(const PartitionLevel *level, PruneMoment moment,
                               Evaluation *evaluation);
bool survivors_has_choice(const PlanRelation *root, PruneMoment moment, Evaluation *evaluation);
