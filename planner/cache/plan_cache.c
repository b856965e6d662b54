/* plan_cache.c: chooses between a custom plan and the generic one. */
#include "engine/catalog/names.h"
#include "planner/cache/cached_statement.h"
#include "planner/cache/generic_cost.h"

enum {
    CUSTOM_PLANS_BEFORE_COMPARING = 5
};

/* In PostgreSQL: choose_custom_plan. */
static bool prefers_custom_plan(const Backend *backend, const CachedStatement *cached)
{
    PlanCacheMode mode = backend->settings.plan_cache_mode;
    if (cached->description.parameter_count == 0 || mode == PLAN_CACHE_FORCE_GENERIC) {
        return false;
    }
    if (mode == PLAN_CACHE_FORCE_CUSTOM ||
        cached->custom_plan_count < CUSTOM_PLANS_BEFORE_COMPARING) {
        return true;
    }
    return cached->generic_cost >= cached->total_custom_cost / (double)cached->custom_plan_count;
}

static bool has_valid_generic_plan(const Backend *backend, const CachedStatement *cached)
{
    return cached->generic_plan != NULL && cached->generic_plan->is_valid &&
           cached->planning_epoch == backend->settings.planning_epoch;
}

static Plan *build_plan(CachedStatement *cached, Arena *arena, const Value *parameters)
{
    cached_statement_revalidate(cached);
    assert(cached->statement != NULL);
    arena_pin(cached->statement_arena, arena);
    Plan *plan = cached_statement_new_plan(cached, arena);
    plan_build(cached->backend, arena, cached->statement, parameters, plan);
    plan->is_valid = plan->is_valid && cached->statement != NULL;
    return plan;
}

static void build_generic_plan(CachedStatement *cached, Arena *scratch)
{
    Arena *arena = arena_create_child(scratch);
    Plan *plan = build_plan(cached, arena, NULL);
    arena_reset(cached->plan_holder);
    arena_pin(arena, cached->plan_holder);
    cached->plan_arena = arena;
    cached->generic_plan = plan;
    cached->generic_cost = -1;
}

static const Plan *build_custom_plan(CachedStatement *cached, Arena *owner, const Value *parameters)
{
    const Plan *plan = build_plan(cached, owner, parameters);
    cached->custom_plan_count++;
    cached->total_custom_cost += generic_cost_of_custom_plan(cached->backend, owner, plan);
    return plan;
}

const Plan *plan_cache_fetch(Backend *backend, Arena *owner, CachedStatement *cached,
                             const Value *parameters)
{
    cached_statement_fix_snapshot(backend, owner);
    schema_search_path(backend); /* Invalidates everything if the path has changed. */
    if (prefers_custom_plan(backend, cached)) {
        return build_custom_plan(cached, owner, parameters);
    }
    if (!has_valid_generic_plan(backend, cached)) {
        build_generic_plan(cached, owner);
    }

    /* As in PostgreSQL, the generic plan may be built only to be found too dear. */
    if (UNLIKELY(cached->generic_cost < 0) &&
        backend->settings.plan_cache_mode == PLAN_CACHE_AUTO &&
        cached->description.parameter_count > 0) {
        cached->generic_cost = generic_cost(backend, owner, cached->generic_plan, parameters);
        if (prefers_custom_plan(backend, cached)) {
            return build_custom_plan(cached, owner, parameters);
        }
    }
    cached->generic_plan_count++;
    arena_pin(cached->plan_arena, owner);
    return cached->generic_plan;
}

PlanUses plan_cache_uses(const CachedStatement *cached)
{
    return (PlanUses){.generic = cached->generic_plan_count, .custom = cached->custom_plan_count};
}
