/*
 * generic_cost.c: the setting execlab.generic_cost. In PostgreSQL: cached_plan_cost, which prices
 * an Append as if nothing were pruned, so that a partitioned table is planned anew for good.
 */
#include "planner/cache/generic_cost.h"

#include "engine/base/strategies.h"
#include "planner/plan/survivors.h"

/* There are no statistics, so these are PostgreSQL's usual estimates for a small leaf. */
static const double INDEX_SCAN_COST = 8.3;
static const double SEQUENTIAL_SCAN_COST = 40;
static const double PLANNING_COST_PER_RELATION = 2.5;

/* Partitions that are not planned yet are only counted, so that pricing them locks none. */
static double cost_of_scan(const TableScanPlan *scan, PruneMoment moment, Evaluation *evaluation)
{
    if (!scan->is_expanded) {
        return INDEX_SCAN_COST * survivors_count_partitions(scan->root->level, moment, evaluation);
    }
    double cost = 0;
    SurvivorCursor cursor = {moment, evaluation, .first = scan->root};
    for (const PlanRelation *entry; (entry = survivors_next(&cursor)) != NULL;) {
        if (!entry->is_partitioned) {
            cost += entry->index == INVALID_OID ? SEQUENTIAL_SCAN_COST : INDEX_SCAN_COST;
        }
    }
    return cost;
}

static double cost_of_scans(const Plan *plan, PruneMoment moment, Evaluation *evaluation)
{
    double cost = 0;
    list_for_each (const TableScanPlan, scan, &plan->scans) {
        cost += cost_of_scan(scan, moment, evaluation);
    }
    return cost;
}

static double cost_of_all_leaves(const Plan *plan, Evaluation *evaluation)
{
    return cost_of_scans(plan, PRUNE_AT_PLANNING, evaluation);
}

static double cost_of_pruned_leaves(const Plan *plan, Evaluation *evaluation)
{
    return cost_of_scans(plan, PRUNE_AT_START, evaluation);
}

double generic_cost(Backend *backend, Arena *arena, const Plan *plan, const Value *parameters)
{
    Evaluation evaluation = {.backend = backend, .arena = arena, .parameters = parameters};
    double cost = 0;
    switch (strategy_generic_cost(&backend->settings)) {
    case GENERIC_COST_ALL_LEAVES:
        cost = cost_of_all_leaves(plan, &evaluation);
        break;
    case GENERIC_COST_PRUNED:
        cost = cost_of_pruned_leaves(plan, &evaluation);
        break;
    }
    return cost;
}

double generic_cost_of_custom_plan(Backend *backend, Arena *arena, const Plan *plan)
{
    Evaluation evaluation = {.backend = backend, .arena = arena};
    return cost_of_all_leaves(plan, &evaluation) +
           PLANNING_COST_PER_RELATION * (plan->range_table.entries.count + 1);
}
