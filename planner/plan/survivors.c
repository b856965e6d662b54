#include "planner/plan/survivors.h"

/* A partitioned table that the cursor is inside of. */
typedef struct SurvivorFrame {
    struct SurvivorFrame *above;
    const PartitionLevel *level;
    const int *map;
    PartitionSet left; /* The cursor's own copy, which shrinks as partitions are given. */
} SurvivorFrame;

static PartitionSet prune_level(const PartitionLevel *level, PruneMoment moment,
                                Evaluation *evaluation)
{
    const PruneSteps *steps = moment == PRUNE_AT_PLANNING ? NULL : level->start_steps;
    if (moment == PRUNE_AT_RESCAN && level->rescan_steps != NULL) {
        steps = level->rescan_steps;
    }
    if (steps != NULL && level->kept.run_count > 0) {
        return prune_partitions(steps, level->bounds, evaluation);
    }
    size_t size = level->kept.run_count * sizeof(PartitionRun);
    return (PartitionSet){arena_copy(evaluation->arena, level->kept.runs, size),
                          level->kept.run_count};
}

static void enter(SurvivorCursor *cursor, const PartitionLevel *level)
{
    SurvivorFrame *frame = arena_allocate(cursor->evaluation->arena, sizeof(SurvivorFrame));
    *frame = (SurvivorFrame){.above = cursor->frame, .level = level};
    if (cursor->map_children != NULL && level->start_steps != NULL) {
        frame->map = cursor->map_children(cursor->evaluation, level);
    }
    frame->left = prune_level(level, cursor->moment, cursor->evaluation);
    cursor->frame = frame;
}

static int take_first(PartitionSet *set)
{
    PartitionRun *run = set->runs;
    int place = run->first++;
    if (run->first == run->end) {
        set->runs++;
        set->run_count--;
    }
    return place;
}

static int take_last(PartitionSet *set)
{
    PartitionRun *run = &set->runs[set->run_count - 1];
    int place = --run->end;
    if (run->first == run->end) {
        set->run_count--;
    }
    return place;
}

static bool was_kept(const PartitionLevel *level, int place)
{
    const PartitionRun *runs = level->kept.runs;
    int low = 0;
    int high = level->kept.run_count;
    while (high - low > 1) {
        int middle = low + (high - low) / 2;
        if (place < runs[middle].first) {
            high = middle;
        } else {
            low = middle;
        }
    }
    return place >= runs[low].first && place < runs[low].end;
}

static const PlanRelation *next_child(SurvivorCursor *cursor)
{
    while (cursor->frame != NULL) {
        SurvivorFrame *frame = cursor->frame;
        if (frame->left.run_count == 0) {
            cursor->frame = frame->above;
            continue;
        }
        int place = cursor->is_backward ? take_last(&frame->left) : take_first(&frame->left);
        if (frame->map != NULL ? frame->map[place] : was_kept(frame->level, place)) {
            const PlanRelation *child = plan_child(frame->level, place);
            if (child != NULL) {
                return child;
            }
            cursor->has_skipped = true;
        }
    }
    return NULL;
}

const PlanRelation *survivors_next(SurvivorCursor *cursor)
{
    if (cursor->first != NULL) {
        cursor->current = cursor->first;
        cursor->first = NULL;
        return cursor->current;
    }
    if (cursor->current != NULL && cursor->current->is_partitioned) {
        enter(cursor, cursor->current->level);
    }
    cursor->current = next_child(cursor);
    return cursor->current;
}

List survivors_list(SurvivorCursor *cursor)
{
    List survivors = {0};
    for (const PlanRelation *entry; (entry = survivors_next(cursor)) != NULL;) {
        list_append(cursor->evaluation->arena, &survivors, entry);
    }
    return survivors;
}

const List *survivors_of_planning(Backend *backend, Arena *arena, const TableScanPlan *scan)
{
    if (scan->is_expanded) {
        return &scan->members;
    }
    Evaluation evaluation = {.backend = backend, .arena = arena};
    SurvivorCursor cursor = {PRUNE_AT_PLANNING, &evaluation, .first = scan->root};
    List all = survivors_list(&cursor);
    return arena_copy(arena, &all, sizeof(all));
}

static int count_members(PartitionSet set)
{
    int count = 0;
    for (int run = 0; run < set.run_count; run++) {
        count += set.runs[run].end - set.runs[run].first;
    }
    return count;
}

int survivors_count_partitions(const PartitionLevel *level, PruneMoment moment,
                               Evaluation *evaluation)
{
    return count_members(prune_level(level, moment, evaluation));
}

bool survivors_has_choice(const PlanRelation *root, PruneMoment moment, Evaluation *evaluation)
{
    for (const PlanRelation *entry = root; entry != NULL && entry->is_partitioned;) {
        PartitionSet set = prune_level(entry->level, moment, evaluation);
        if (count_members(set) != 1 || !was_kept(entry->level, set.runs[0].first)) {
            return count_members(set) > 1;
        }
        entry = plan_child(entry->level, set.runs[0].first);
    }
    return false;
}
