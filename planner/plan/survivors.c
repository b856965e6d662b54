#include "planner/plan/survivors.h"

#include "engine/catalog/partition_bound_table.h"
#include "planner/prune/run_sets.h"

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

SurvivorFrame *survivors_of_level(const SurvivorCursor *cursor, const PartitionLevel *level)
{
    SurvivorFrame *frame = arena_allocate(cursor->evaluation->arena, sizeof(SurvivorFrame));
    *frame = (SurvivorFrame){.above = cursor->frame, .level = level};
    if (cursor->map_children != NULL && level->start_steps != NULL) {
        frame->map = cursor->map_children(cursor->evaluation, level);
    }
    frame->left = prune_level(level, cursor->moment, cursor->evaluation);
    return frame;
}

/* Takes the place out of the frame, and appends it to `taken` if it was there. */
static void take_out(Arena *arena, SurvivorFrame *frame, int place, RunList *taken)
{
    if (place == NO_PARTITION) {
        return;
    }
    RunList rest = {0};
    for (int i = 0; i < frame->left.run_count; i++) {
        PartitionRun run = frame->left.runs[i];
        if (run.first <= place && place < run.end) {
            runs_add(arena, taken, place, place + 1);
            runs_add(arena, &rest, run.first, place);
            run.first = place + 1;
        }
        runs_add(arena, &rest, run.first, run.end);
    }
    frame->left = (PartitionSet){rest.runs, rest.count};
}

SurvivorFrame *survivors_split_off_strays(Arena *arena, SurvivorFrame *frame)
{
    RunList taken = {0};
    take_out(arena, frame, frame->level->bounds->null_position, &taken);
    take_out(arena, frame, frame->level->bounds->default_position, &taken);
    SurvivorFrame *strays = arena_copy(arena, frame, sizeof(SurvivorFrame));
    strays->left = (PartitionSet){taken.runs, taken.count};
    return strays;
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

const PlanRelation *survivors_next_partition(SurvivorCursor *cursor, SurvivorFrame *frame)
{
    while (frame->left.run_count > 0) {
        int place = frame->is_backward ? take_last(&frame->left) : take_first(&frame->left);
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

static const PlanRelation *next_child(SurvivorCursor *cursor)
{
    for (; cursor->frame != NULL; cursor->frame = cursor->frame->above) {
        const PlanRelation *child = survivors_next_partition(cursor, cursor->frame);
        if (child != NULL) {
            return child;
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
        cursor->frame = survivors_of_level(cursor, cursor->current->level);
    }
    cursor->current = next_child(cursor);
    return cursor->current;
}

static List append_the_rest(List survivors, SurvivorCursor *cursor)
{
    for (const PlanRelation *entry; (entry = survivors_next(cursor)) != NULL;) {
        list_append(cursor->evaluation->arena, &survivors, entry);
    }
    return survivors;
}

List survivors_list(SurvivorCursor *cursor)
{
    return append_the_rest((List){0}, cursor);
}

static bool picks_one_place(const PartitionLevel *level, Evaluation *evaluation, int *place)
{
    return level->start_steps != NULL && level->kept.run_count > 0 &&
           prune_to_one_place(level->start_steps, level->bounds, evaluation, place);
}

List survivors_at_start(const PlanRelation *root, Evaluation *evaluation)
{
    List survivors = {0};
    for (const PlanRelation *entry = root; entry != NULL;) {
        int place = NO_PARTITION;
        if (entry->is_partitioned && !picks_one_place(entry->level, evaluation, &place)) {
            return append_the_rest(survivors,
                                   &(SurvivorCursor){PRUNE_AT_START, evaluation, .first = entry});
        }
        list_append(evaluation->arena, &survivors, entry);
        bool has_child = place != NO_PARTITION && was_kept(entry->level, place);
        entry = has_child ? plan_child(entry->level, place) : NULL;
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

bool survivors_need_merging(Arena *arena, const PartitionLevel *level)
{
    SurvivorFrame frame = {.level = level, .left = level->kept};
    return count_members(level->kept) > 1 &&
           (!level->follows_order || survivors_split_off_strays(arena, &frame)->left.run_count > 0);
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
