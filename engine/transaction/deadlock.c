/*
 * deadlock.c: finding cycles of waits, and ending those that only the order of a queue makes. In
 * PostgreSQL: deadlock.c, which calls a wait for a holder hard, and one for a waiter ahead soft.
 *
 * A waiter checks once, after deadlock_timeout. It holds every partition's mutex, or it could piece
 * a cycle together from waits that never existed at one time. The fast path needs no look: a lock
 * that anybody waits for has been moved to the shared table. A cycle of waits for holders fails the
 * one who checks. Any other cycle is ended, if it can be, by letting waiters overtake.
 */
#include "engine/base/text_buffer.h"
#include "engine/transaction/lock_state.h"

#include <inttypes.h>
#include <utlist.h>

typedef struct WaitEdge {
    Locker *waiter;
    Locker *blocker;
    bool is_for_holder; /* Otherwise the blocker is only ahead in the queue. */
} WaitEdge;

typedef struct WaitPath {
    WaitEdge *edges;
    int length;
} WaitPath;

typedef struct WaitSearch {
    Arena *arena;
    int locker_count;
    const Locker *goal;
    bool follows_holders_only;
    bool *is_visited;
    WaitPath path;
} WaitSearch;

static bool holds_conflicting_mode(const Holder *holder, const Locker *waiter)
{
    return holder->locker != waiter && (holder->modes & lock_conflicts(waiter->awaited_mode)) != 0;
}

/* With the table frozen. Fills in at most one for each connection, and returns how many. */
static int list_waits(Locker *waiter, WaitEdge *waits)
{
    const Holder *awaited = atomic_load(&waiter->awaited);
    if (awaited == NULL) {
        return 0;
    }
    int count = 0;
    const Holder *holder;
    DL_FOREACH (awaited->lock->holders, holder) {
        if (holds_conflicting_mode(holder, waiter)) {
            waits[count++] = (WaitEdge){waiter, holder->locker, .is_for_holder = true};
        }
    }
    for (Locker *ahead = awaited->lock->waiters; ahead != waiter; ahead = ahead->next) {
        if ((lock_mask(ahead->awaited_mode) & lock_conflicts(waiter->awaited_mode)) != 0 &&
            !holds_conflicting_mode(atomic_load(&ahead->awaited), waiter)) {
            waits[count++] = (WaitEdge){waiter, ahead, .is_for_holder = false};
        }
    }
    return count;
}

static bool extend_path(WaitSearch *search, Locker *waiter)
{
    search->is_visited[waiter->number] = true;
    WaitEdge *waits = ARENA_NEW_ARRAY(search->arena, WaitEdge, search->locker_count);
    int count = list_waits(waiter, waits);
    for (int i = 0; i < count; i++) {
        Locker *blocker = waits[i].blocker;
        if (search->follows_holders_only && !waits[i].is_for_holder) {
            continue;
        }
        search->path.edges[search->path.length++] = waits[i];
        if (blocker == search->goal ||
            (!search->is_visited[blocker->number] && extend_path(search, blocker))) {
            return true;
        }
        search->path.length--;
    }
    return false;
}

/* A chain of waits from `start` to `goal`, or an empty path. */
static WaitPath find_path(LockManager *manager, Arena *arena, Locker *start, const Locker *goal,
                          bool follows_holders_only)
{
    int locker_count = atomic_load(&manager->lockers_in_use);
    WaitSearch search = {
        .arena = arena,
        .locker_count = locker_count,
        .goal = goal,
        .follows_holders_only = follows_holders_only,
        .is_visited = ARENA_NEW_ARRAY(arena, bool, locker_count),
        .path.edges = ARENA_NEW_ARRAY(arena, WaitEdge, locker_count),
    };
    extend_path(&search, start);
    return search.path;
}

/* An edge where overtaking helps: its waiter does not also wait for that blocker through holders.
 */
static const WaitEdge *find_avoidable_edge(LockManager *manager, Arena *arena, WaitPath cycle)
{
    for (int i = 0; i < cycle.length; i++) {
        const WaitEdge *edge = &cycle.edges[i];
        if (find_path(manager, arena, edge->waiter, edge->blocker, true).length == 0) {
            return edge;
        }
    }
    return NULL;
}

static void overtake(Locker *waiter, Locker *ahead)
{
    SharedLock *lock = atomic_load(&waiter->awaited)->lock;
    assert(atomic_load(&ahead->awaited)->lock == lock);
    DL_DELETE(lock->waiters, waiter);
    DL_PREPEND_ELEM(lock->waiters, ahead, waiter);
    lock_table_grant_waiters(lock);
}

/*
 * Lets waiters overtake until `locker` is in no cycle. Each move can close a cycle through the one
 * that moved, which is then undone in turn. Returns a cycle that remains, or an empty path.
 */
static WaitPath untangle(LockManager *manager, Arena *arena, Locker *locker, int *moves_left)
{
    for (;;) {
        WaitPath cycle = find_path(manager, arena, locker, locker, false);
        const WaitEdge *edge = find_avoidable_edge(manager, arena, cycle);
        if (edge == NULL || *moves_left == 0) {
            return cycle;
        }
        --*moves_left;
        overtake(edge->waiter, edge->blocker);
        untangle(manager, arena, edge->waiter, moves_left);
    }
}

static void describe_tag(TextBuffer *text, LockTag tag)
{
    static const char *const KINDS[] = {
        [LOCK_KIND_RELATION] = "relation",
        [LOCK_KIND_OBJECT] = "object",
        [LOCK_KIND_TRANSACTION] = "transaction",
        [LOCK_KIND_ROW] = "row",
        [LOCK_KIND_ADVISORY] = "advisory lock",
        [LOCK_KIND_USE] = "the end of the use of relation",
        [LOCK_KIND_COVER] = "the partitions of relation",
    };
    text_buffer_format(text, "%s %" PRId64, KINDS[tag.kind], (int64_t)tag.id);
    if (tag.kind == LOCK_KIND_ROW) {
        text_buffer_format(text, " of file %u", tag.file);
    }
}

static const char *describe_cycle(Arena *arena, WaitPath cycle)
{
    TextBuffer text = text_buffer(arena);
    for (int i = 0; i < cycle.length; i++) {
        const Locker *waiter = cycle.edges[i].waiter;
        text_buffer_format(&text, "%sProcess %d waits for %s on ", i > 0 ? "\n" : "",
                           waiter->process_id, lock_mode_name(waiter->awaited_mode));
        describe_tag(&text, atomic_load(&waiter->awaited)->lock->tag);
        text_buffer_format(&text, "; blocked by process %d.", cycle.edges[i].blocker->process_id);
    }
    return text.data;
}

/* Takes `locker` out of its queue and describes the cycle, if it is in one that cannot be ended. */
static const char *find_deadlock(LockManager *manager, Locker *locker, Arena *arena)
{
    lock_table_freeze(manager);
    WaitPath cycle = find_path(manager, arena, locker, locker, true);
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

void deadlock_check(Backend *backend)
{
    /* The search holds every mutex, so it needs an arena that cannot raise. */
    Arena *arena = arena_create(NULL);
    const char *cycle = find_deadlock(backend->locks->manager, backend->locks->locker, arena);
    ErrorReport report = {
        .sqlstate = SQLSTATE_DEADLOCK_DETECTED,
        .message = "deadlock detected",
        .detail = cycle == NULL ? NULL : arena_copy_string(backend->arena, cycle),
    };
    arena_destroy(arena);
    if (report.detail != NULL) {
        error_raise_report(backend, &report);
    }
}

OidList lock_list_blockers(Backend *backend, Arena *arena, int process_id)
{
    LockManager *manager = backend->engine->locks;
    int most = backend->engine->settings.max_connections;
    WaitEdge *waits = ARENA_NEW_ARRAY(arena, WaitEdge, most);
    OidList blockers = {.items = ARENA_NEW_ARRAY(arena, Oid, most), .capacity = most};

    lock_table_freeze(manager);
    for (int i = 0; i < atomic_load(&manager->lockers_in_use); i++) {
        Locker *waiter = &manager->lockers[i];
        if (atomic_load(&waiter->awaited) != NULL && waiter->process_id == process_id) {
            blockers.count = list_waits(waiter, waits);
        }
    }
    for (int i = 0; i < blockers.count; i++) {
        blockers.items[i] = waits[i].blocker->process_id;
    }
    lock_table_thaw(manager);
    return blockers;
}
