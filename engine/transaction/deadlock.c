/*
 * deadlock.c: finding cycles of waits, and ending those that only the order of a queue makes. In
 * PostgreSQL: deadlock.c, which calls a wait for a holder hard, and one for a waiter ahead soft.
 */
#include "engine/base/text_buffer.h"
#include "engine/transaction/lock_state.h"

#include <inttypes.h>
#include <utlist.h>

/* One edge of a path: `waiter` waits for the next step's waiter. */
typedef struct Step {
    Locker *waiter;
    Blocker blocker;
} Step;

typedef struct Path {
    Step *steps;
    int length;
} Path;

typedef struct Search {
    Arena *arena;
    int locker_count;
    const Locker *goal;
    bool follows_holders_only;
    bool *is_visited;
    Path path;
} Search;

static bool holds_conflicting_mode(const Holder *holder, const Locker *waiter)
{
    return holder->locker != waiter && (holder->modes & lock_conflicts(waiter->awaited_mode)) != 0;
}

int deadlock_list_blockers(const Locker *waiter, Blocker *blockers)
{
    const Holder *awaited = atomic_load(&waiter->awaited);
    if (awaited == NULL) {
        return 0;
    }
    int count = 0;
    const Holder *holder;
    DL_FOREACH (awaited->lock->holders, holder) {
        if (holds_conflicting_mode(holder, waiter)) {
            blockers[count++] = (Blocker){.locker = holder->locker, .is_holder = true};
        }
    }
    for (Locker *ahead = awaited->lock->waiters; ahead != waiter; ahead = ahead->next) {
        if ((lock_mask(ahead->awaited_mode) & lock_conflicts(waiter->awaited_mode)) != 0 &&
            !holds_conflicting_mode(atomic_load(&ahead->awaited), waiter)) {
            blockers[count++] = (Blocker){.locker = ahead};
        }
    }
    return count;
}

static bool extend_path(Search *search, Locker *waiter)
{
    search->is_visited[waiter->number] = true;
    Blocker *blockers = ARENA_NEW_ARRAY(search->arena, Blocker, search->locker_count);
    int count = deadlock_list_blockers(waiter, blockers);
    for (int i = 0; i < count; i++) {
        Locker *blocker = blockers[i].locker;
        if (search->follows_holders_only && !blockers[i].is_holder) {
            continue;
        }
        search->path.steps[search->path.length++] = (Step){waiter, blockers[i]};
        if (blocker == search->goal ||
            (!search->is_visited[blocker->number] && extend_path(search, blocker))) {
            return true;
        }
        search->path.length--;
    }
    return false;
}

/* A chain of waits from `start` to `goal`, or an empty path. */
static Path find_path(LockManager *manager, Arena *arena, Locker *start, const Locker *goal,
                      bool follows_holders_only)
{
    int locker_count = atomic_load(&manager->lockers_in_use);
    Search search = {
        .arena = arena,
        .locker_count = locker_count,
        .goal = goal,
        .follows_holders_only = follows_holders_only,
        .is_visited = ARENA_NEW_ARRAY(arena, bool, locker_count),
        .path.steps = ARENA_NEW_ARRAY(arena, Step, locker_count),
    };
    extend_path(&search, start);
    return search.path;
}

/* A step where overtaking helps: its waiter does not also wait for that blocker through holders. */
static const Step *find_avoidable_step(LockManager *manager, Arena *arena, Path cycle)
{
    for (int i = 0; i < cycle.length; i++) {
        const Step *step = &cycle.steps[i];
        if (find_path(manager, arena, step->waiter, step->blocker.locker, true).length == 0) {
            return step;
        }
    }
    return NULL;
}

static void overtake(Locker *waiter, Locker *ahead)
{
    SharedLock *lock = atomic_load(&waiter->awaited)->lock;
    DL_DELETE(lock->waiters, waiter);
    DL_PREPEND_ELEM(lock->waiters, ahead, waiter);
    lock_table_grant_waiters(lock);
}

/*
 * Lets waiters overtake until `locker` is in no cycle. Each move can close a cycle through the one
 * that moved, which is then undone in turn. Returns a cycle that remains, or an empty path.
 */
static Path untangle(LockManager *manager, Arena *arena, Locker *locker, int *moves_left)
{
    for (;;) {
        Path cycle = find_path(manager, arena, locker, locker, false);
        const Step *step = find_avoidable_step(manager, arena, cycle);
        if (step == NULL || *moves_left == 0) {
            return cycle;
        }
        --*moves_left;
        overtake(step->waiter, step->blocker.locker);
        untangle(manager, arena, step->waiter, moves_left);
    }
}

static void describe_tag(TextBuffer *text, LockTag tag)
{
    switch (tag.kind) {
    case LOCK_KIND_RELATION:
        text_buffer_format(text, "relation %" PRIu64, tag.id);
        break;
    case LOCK_KIND_OBJECT:
        text_buffer_format(text, "object %" PRIu64, tag.id);
        break;
    case LOCK_KIND_TRANSACTION:
        text_buffer_format(text, "transaction %" PRIu64, tag.id);
        break;
    case LOCK_KIND_ADVISORY:
        text_buffer_format(text, "advisory lock %" PRId64, (int64_t)tag.id);
        break;
    case LOCK_KIND_USE:
        text_buffer_format(text, "the end of the use of relation %" PRIu64, tag.id);
        break;
    case LOCK_KIND_COVER:
        text_buffer_format(text, "the partitions of relation %" PRIu64, tag.id);
        break;
    case LOCK_KIND_ROW:
        text_buffer_format(text, "row %" PRIu64 " of file %u", tag.id, tag.file);
        break;
    }
}

static const char *describe_cycle(Arena *arena, Path cycle)
{
    TextBuffer text = text_buffer(arena);
    for (int i = 0; i < cycle.length; i++) {
        const Locker *waiter = cycle.steps[i].waiter;
        text_buffer_format(&text, "%sProcess %d waits for %s on ", i > 0 ? "\n" : "",
                           waiter->process_id, lock_mode_name(waiter->awaited_mode));
        describe_tag(&text, atomic_load(&waiter->awaited)->lock->tag);
        text_buffer_format(&text, "; blocked by process %d.",
                           cycle.steps[i].blocker.locker->process_id);
    }
    return text.data;
}

const char *deadlock_check(LockManager *manager, Locker *locker, Arena *arena)
{
    lock_table_freeze(manager);
    Path cycle = find_path(manager, arena, locker, locker, true);
    if (cycle.length == 0) {
        int moves_left = 4 * atomic_load(&manager->lockers_in_use);
        cycle = untangle(manager, arena, locker, &moves_left);
    }
    const char *description = NULL;
    if (cycle.length > 0) {
        description = describe_cycle(arena, cycle);
        /* At once, or another member of the cycle could find it too and fail needlessly. */
        lock_table_leave_queue(manager, locker);
    }
    lock_table_thaw(manager);
    return description;
}
