#include "planner/plan/survivors.h"

static const PruneSteps *steps_for(const PartitionLevel *level, PruneMoment moment)
{
    if (moment == PRUNE_AT_RESCAN && level->rescan_steps != NULL) {
        return level->rescan_steps;
    }
    return moment == PRUNE_AT_PLANNING ? NULL : level->start_steps;
}

static void collect(const SurvivorSearch *search, int position, PositionList *survivors);

static void collect_matching_children(const SurvivorSearch *search, int position,
                                      const PruneSteps *steps, PositionList *survivors)
{
    const PartitionLevel *level = search->plan->relations[position].level;
    const int *map = search->map_children != NULL ? search->map_children(search, position)
                                                  : level->child_positions;
    PartitionSet set = prune_partitions(steps, level->bounds, search->evaluation);
    for (int run = 0; run < set.run_count; run++) {
        for (int child = set.runs[run].first; child < set.runs[run].end; child++) {
            int child_position = map != NULL ? map[child] : position + 1 + child;
            if (child_position >= 0) {
                collect(search, child_position, survivors);
            }
        }
    }
}

static void collect(const SurvivorSearch *search, int position, PositionList *survivors)
{
    const Plan *plan = search->plan;
    const PlanRelation *entry = &plan->relations[position];
    position_list_append(search->evaluation->arena, survivors, position);
    if (!entry->is_partitioned) {
        return;
    }

    const PruneSteps *steps = steps_for(entry->level, search->moment);
    if (steps != NULL) {
        collect_matching_children(search, position, steps, survivors);
        return;
    }
    for (int child = position + 1; child < entry->level->end;
         child = plan_subtree_end(plan, child)) {
        collect(search, child, survivors);
    }
}

PositionList survivors_find(const SurvivorSearch *search, int root)
{
    PositionList survivors = {0};
    collect(search, root, &survivors);
    return survivors;
}
