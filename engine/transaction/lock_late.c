/*
 * lock_late.c: covers, and the history of strong locks.
 *
 * A statement that locks a leaf after taking its snapshot must know that no DDL got there between
 * the two. It could otherwise find the leaf truncated, or miss a new index. A cover keeps such DDL
 * out; the history only tells afterwards whether there was any.
 *
 * A partitioned table has a cover for each weak mode. A statement holds one in RowExclusive mode.
 * Whoever wants a strong lock first declares it, by taking Share mode on each conflicting cover of
 * each ancestor. So statements share a cover, DDL on different leaves runs side by side, and only a
 * statement and DDL exclude each other. A declaration lasts until the transaction ends.
 *
 * To spare later declarations the climb to the root, the one on the parent notes the invalidation
 * position, and a climb stops there while that is the same. The ancestors cannot have changed
 * unheard: ATTACH holds the locks of all below the table until its messages are sent.
 */
#include "engine/transaction/lock_late.h"

#include "engine/base/injection.h"
#include "engine/transaction/invalidation.h"
#include "engine/transaction/lock_state.h"

static LockTag cover_of(Oid table, LockMode weak_mode)
{
    return (LockTag){.kind = LOCK_KIND_COVER, .id = table, .file = weak_mode};
}

void lock_start_late(Engine *engine, ParentFinder find_parent)
{
    switch (strategy_late_locking(&engine->settings)) {
    case LATE_LOCKING_NEVER:
        break;
    case LATE_LOCKING_PARENT_COVER:
        engine->locks->find_parent = find_parent;
        break;
    case LATE_LOCKING_FIRST_VISIT:
        engine->locks->history.is_kept = true;
        break;
    }
}

static bool acquire_cover(Backend *backend, LockTag cover, LockMode mode, bool may_wait)
{
    bool is_new = !lock_holds_tag(backend, cover, mode);
    if (!lock_acquire_tag(backend, cover, mode, may_wait)) {
        return false;
    }
    backend_count(backend, COUNTER_LOCKS_ACQUIRED, is_new);
    backend_count(backend, COUNTER_LOCKS_IN_SHARED_TABLE, is_new);
    return true;
}

bool lock_try_cover(Backend *backend, Oid table, LockMode mode)
{
    assert(backend->locks->manager->find_parent != NULL && mode <= LOCK_ROW_EXCLUSIVE);
    injection_point(backend, INJECTION_BEFORE_LOCK);
    if (!acquire_cover(backend, cover_of(table, mode), LOCK_ROW_EXCLUSIVE, false)) {
        return false;
    }
    invalidation_accept(backend);
    return true;
}

void lock_release_cover(Backend *backend, Oid table, LockMode mode)
{
    lock_release_tag(backend, cover_of(table, mode), LOCK_ROW_EXCLUSIVE);
}

/* A mode that conflicts with one weak mode conflicts with the stronger weak modes too. */
static LockMode weakest_conflict(LockMode mode)
{
    LockMode weak = LOCK_ACCESS_SHARE;
    while ((lock_conflicts(mode) & lock_mask(weak)) == 0) {
        weak++;
    }
    assert(weak <= LOCK_ROW_EXCLUSIVE);
    return weak;
}

static LocalLock *find_declaration(Backend *backend, Oid table, LockMode weak)
{
    LocalLock *local =
        chain_table_find(&backend->locks->table, lock_key(cover_of(table, weak), LOCK_SHARE));
    return local != NULL && local->count > 0 ? local : NULL;
}

bool lock_declare(Backend *backend, Oid relation, LockMode mode, bool may_wait)
{
    ParentFinder find_parent = backend->locks->manager->find_parent;
    assert(find_parent != NULL && mode >= LOCK_SHARE);
    uint64_t position = invalidation_position(backend);
    LockMode weakest = weakest_conflict(mode);
    Oid parent = find_parent(backend, relation);
    for (Oid above = parent; above != INVALID_OID; above = find_parent(backend, above)) {
        const LocalLock *known = find_declaration(backend, above, weakest);
        if (known != NULL && known->declared_at == position) {
            break;
        }
        for (LockMode weak = weakest; weak <= LOCK_ROW_EXCLUSIVE; weak++) {
            if (!acquire_cover(backend, cover_of(above, weak), LOCK_SHARE, may_wait)) {
                return false;
            }
        }
    }
    if (parent != INVALID_OID) {
        find_declaration(backend, parent, weakest)->declared_at = position;
    }
    return true;
}

void lock_history_note_release(LockHistory *history, Oid relation, LockMode mode)
{
    spinlock_acquire(&history->lock);
    history->released[history->count++ % LOCK_HISTORY_LENGTH] = (ReleasedLock){relation, mode};
    spinlock_release(&history->lock);
}

void lock_announce_bounds(Backend *backend, Oid table)
{
    if (backend->locks->manager->find_parent != NULL) {
        lock_declare(backend, table, LOCK_ACCESS_EXCLUSIVE, true);
    } else if (backend->locks->manager->history.is_kept) {
        lock_history_note_release(&backend->locks->manager->history, table, LOCK_ACCESS_EXCLUSIVE);
    }
}

/* A transaction sends its invalidations before it releases its locks. */
uint64_t lock_history_now(Backend *backend)
{
    LockHistory *history = &backend->locks->manager->history;
    assert(history->is_kept);
    spinlock_acquire(&history->lock);
    uint64_t now = history->count;
    spinlock_release(&history->lock);
    invalidation_accept(backend);
    return now;
}

bool lock_history_has_conflict(Backend *backend, uint64_t since, Oid relation, LockMode mode)
{
    LockHistory *history = &backend->locks->manager->history;
    spinlock_acquire(&history->lock);
    bool has_conflict = history->count - since > LOCK_HISTORY_LENGTH;
    for (uint64_t i = since; !has_conflict && i < history->count; i++) {
        ReleasedLock released = history->released[i % LOCK_HISTORY_LENGTH];
        has_conflict =
            released.relation == relation && (lock_conflicts(mode) & lock_mask(released.mode)) != 0;
    }
    spinlock_release(&history->lock);
    return has_conflict;
}
