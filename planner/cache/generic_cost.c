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

static double cost_of_relation(const PlanRelation *entry)
{
    if (entry->is_partitioned || entry->method == NULL) {
        return 0;
    }
    return entry->method->index == NO_INDEX ? SEQUENTIAL_SCAN_COST : INDEX_SCAN_COST;
}

static double cost_of_all_leaves(const Plan *plan)
{
    double cost = 0;
    for (int position = 0; position < plan->relation_count; position++) {
        cost += cost_of_relation(&plan->relations[position]);
    }
    return cost;
}

static double cost_of_pruned_leaves(const Plan *plan, Evaluation *evaluation)
{
    double cost = 0;
    for (int i = 0; i < plan->unprunable.count; i++) {
        cost += cost_of_relation(&plan->relations[plan->unprunable.items[i]]);
    }
    SurvivorSearch search = {.plan = plan, .moment = PRUNE_AT_START, .evaluation = evaluation};
    list_for_each (const PlanNode, node, &plan->pruned_scans) {
        PositionList survivors = survivors_find(&search, node->scan.root);
        for (int i = 0; i < survivors.count; i++) {
            cost += cost_of_relation(&plan->relations[survivors.items[i]]);
        }
    }
    return cost;
}

double generic_cost(Backend *backend, Arena *arena, const Plan *plan, const Value *parameters)
{
    Evaluation evaluation = {.backend = backend, .arena = arena, .parameters = parameters};
    double cost = 0;
    switch (strategy_generic_cost(&backend->settings)) {
    case GENERIC_COST_ALL_LEAVES:
        cost = cost_of_all_leaves(plan);
        break;
    case GENERIC_COST_PRUNED:
        cost = cost_of_pruned_leaves(plan, &evaluation);
        break;
    }
    return cost;
}

double generic_cost_of_custom_plan(const Plan *plan)
{
    return cost_of_all_leaves(plan) + PLANNING_COST_PER_RELATION * (plan->relation_count + 1);
}
