/* leaf_walk.h: the leaves that one pass of a table scan reads, each locked, open and started. */
#pragma once

#include "executor/nodes/node.h"
#include "planner/plan/survivors.h"

typedef struct LeafWalk {
    Node *node;         /* The table scan. */
    const List *listed; /* PlanRelation: the survivors of start-up. NULL if the scan is late. */
    int next;           /* The place in that list at which this pass goes on. */
    struct PassPruning *pruning; /* NULL if the list serves every pass. */
} LeafWalk;

/* When the node starts. Starts its leaves too, unless they wait. Counts: subplans_started. */
void leaf_walk_start(LeafWalk *walk, Node *node);

/* Begins a pass in the order of the bounds, with the outer rows as they now are. */
void leaf_walk_rewind(LeafWalk *walk);

/* NULL at the end of the pass. A leaf is not touched before it is asked for. */
OpenRelation *leaf_walk_next(LeafWalk *walk);

/*
 * In place of that, an ordered scan goes down from the root by itself. It opens each relation that
 * it comes to, which gives NULL for a partitioned one, and then prunes that and takes its
 * partitions.
 */
OpenRelation *leaf_walk_open(LeafWalk *walk, const PlanRelation *entry);
SurvivorFrame *leaf_walk_prune(LeafWalk *walk, const PartitionLevel *level);
const PlanRelation *leaf_walk_next_partition(LeafWalk *walk, SurvivorFrame *partitions);
