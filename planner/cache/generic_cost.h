/* generic_cost.h: the prices by which plan_cache_mode = auto chooses between plans. */
#pragma once

#include "planner/plan/plan.h"

/* What running a custom plan costs, with the planning that it needs each time. */
double generic_cost_of_custom_plan(Backend *backend, Arena *arena, const Plan *plan);

/* What running a generic plan is taken to cost, given typical parameters. */
double generic_cost(Backend *backend, Arena *arena, const Plan *plan, const Value *parameters);
