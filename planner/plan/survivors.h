/* survivors.h: prunes a planned partition tree at run time. In PostgreSQL: execPartition.c. */
#pragma once

#include "planner/plan/plan.h"

typedef struct SurvivorSearch {
    const Plan *plan;
    PruneMoment moment;     /* PRUNE_AT_PLANNING keeps all that the plan holds. */
    Evaluation *evaluation; /* Its arena takes the result. */

    /* If set, supplies the map from a table's partitions to positions, in place of the plan's. */
    const int *(*map_children)(const struct SurvivorSearch *search, int position);
} SurvivorSearch;

/* The relations from `root` down that can hold matching rows, partitioned ones included. */
PositionList survivors_find(const SurvivorSearch *search, int root);
