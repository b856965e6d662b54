/* lock_listing.c: who holds and awaits what. In PostgreSQL: lockfuncs.c. */
#include "engine/transaction/lock_state.h"

/* Rows are gathered under spinlocks and mutexes, and so in an arena that cannot raise. */
typedef struct Listing {
    Arena *arena;
    List rows;
} Listing;

const char *lock_mode_name(LockMode mode)
{
    static const char *const NAMES[LOCK_MODE_COUNT] = {
        [LOCK_NONE] = "NoLock",
        [LOCK_ACCESS_SHARE] = "AccessShareLock",
        [LOCK_ROW_SHARE] = "RowShareLock",
        [LOCK_ROW_EXCLUSIVE] = "RowExclusiveLock",
        [LOCK_SHARE_UPDATE_EXCLUSIVE] = "ShareUpdateExclusiveLock",
        [LOCK_SHARE] = "ShareLock",
        [LOCK_SHARE_ROW_EXCLUSIVE] = "ShareRowExclusiveLock",
        [LOCK_EXCLUSIVE] = "ExclusiveLock",
        [LOCK_ACCESS_EXCLUSIVE] = "AccessExclusiveLock",
    };
    return NAMES[mode];
}

static void add_rows(Listing *listing, LockListing row, LockMask modes)
{
    for (unsigned rest = modes; rest != 0; rest &= rest - 1) {
        row.mode = __builtin_ctz(rest);
        list_append(listing->arena, &listing->rows, arena_copy(listing->arena, &row, sizeof(row)));
    }
}

static void list_fast_path(Listing *listing, Locker *locker)
{
    spinlock_acquire(&locker->fast_path_lock);
    for (int i = 0; i < locker->group_count; i++) {
        const FastPathGroup *group = &locker->groups[i];
        for (uint32_t rest = group->used; rest != 0; rest &= rest - 1) {
            int slot = __builtin_ctz(rest);
            LockListing row = {
                .kind = LOCK_KIND_RELATION,
                .id = group->relations[slot],
                .process_id = locker->process_id,
                .is_granted = true,
                .is_fast_path = true,
            };
            add_rows(listing, row, group->modes[slot]);
        }
    }
    spinlock_release(&locker->fast_path_lock);
}

static void list_partition(Listing *listing, const LockPartition *partition)
{
    ChainScan scan = {.table = &partition->holders};
    for (const Holder *holder; (holder = chain_table_next(&scan)) != NULL;) {
        LockListing row = {
            .kind = holder->lock->tag.kind,
            .id = holder->lock->tag.id,
            .key_parts = (int)holder->lock->tag.file,
            .process_id = holder->locker->process_id,
            .is_granted = true,
        };
        add_rows(listing, row, holder->modes);
        if (atomic_load(&holder->locker->awaited) == holder) {
            row.is_granted = false;
            add_rows(listing, row, lock_mask(holder->locker->awaited_mode));
        }
    }
}

List lock_list_all(Backend *backend, Arena *arena)
{
    LockManager *manager = backend->engine->locks;
    Listing listing = {.arena = arena_create(NULL)};
    arena_pin(listing.arena, arena);
    int locker_count = atomic_load(&manager->lockers_in_use);
    for (int i = 0; i < locker_count; i++) {
        list_fast_path(&listing, &manager->lockers[i]);
    }

    lock_table_freeze(manager);
    for (int i = 0; i < LOCK_PARTITION_COUNT; i++) {
        list_partition(&listing, &manager->partitions[i]);
    }
    lock_table_thaw(manager);
    return listing.rows;
}
