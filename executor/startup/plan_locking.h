/*
 * plan_locking.h: the locks that a cached plan needs. Both functions wait if necessary, and return
 * false if concurrent DDL has invalidated the plan; the caller must then fetch another.
 */
#pragma once

#include "executor/startup/execution.h"

bool plan_locking_before_pruning(Execution *execution);
bool plan_locking_after_pruning(Execution *execution);
