/* leaf_walk.h: the leaves that one pass of a table scan reads, each locked, open and started. */
#pragma once

#include "executor/nodes/node.h"
#include "planner/plan/survivors.h"

typedef struct LeafWalk {
    Node *node;         /* The table scan. */
    const List *listed; /* PlanRelation: the survivors of start-up. NULL if the scan is late. */
    int left;           /* How many of them this pass has still to give. */
    bool is_backward;
    struct PassPruning *pruning; /* NULL if the list serves every pass. */
} LeafWalk;

/* When the node starts. Starts its leaves too, unless they wait. Counts: subplans_started. */
void leaf_walk_start(LeafWalk *walk, Node *node);

/* Begins a pass in the order of the bounds, or against it, with the outer rows as they now are. */
void leaf_walk_rewind(LeafWalk *walk, bool is_backward);

/* NULL at the end of the pass. A leaf is not touched before it is asked for. */
OpenRelation *leaf_walk_next(LeafWalk *walk);
