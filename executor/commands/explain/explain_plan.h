/* explain_plan.h: the lines of EXPLAIN that show the plan. There are no estimates to show. */
#pragma once

#include "executor/startup/execution.h"

/* Appends the lines for a started execution, with its row counts if `has_run`. */
void explain_plan(Execution *execution, bool has_run, bool is_verbose, List *lines);
