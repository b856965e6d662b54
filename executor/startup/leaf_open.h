/* leaf_open.h: where an execution gets a relation's description from. */
#pragma once

#include "executor/startup/execution.h"

/* Fills in the relation, heap and tree. The caller holds the lock. Counts: relations_pinned. */
void leaf_open(Execution *execution, const PlanRelation *entry, OpenRelation *open);
