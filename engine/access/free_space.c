/* free_space.c: each heap's target page, and its queue of pages to look at again. */
#include "engine/access/free_space.h"

#include "engine/transaction/snapshot.h"
#include "engine/transaction/transaction.h"

#include <stdlib.h>
#include <string.h>

#define NO_BLOCK UINT32_MAX

typedef struct QueuePlace {
    TransactionId writer;
    BlockNumber next;
    bool is_queued;
} QueuePlace;

typedef struct FreeSpace {
    BlockNumber target;
    BlockNumber first;
    BlockNumber last;
    size_t capacity;
    QueuePlace places[]; /* By block. */
} FreeSpace;

static void enqueue(FreeSpace *space, BlockNumber block, TransactionId writer)
{
    if (space->places[block].is_queued) {
        return;
    }
    space->places[block] = (QueuePlace){.writer = writer, .next = NO_BLOCK, .is_queued = true};
    if (space->first == NO_BLOCK) {
        space->first = block;
    } else {
        space->places[space->last].next = block;
    }
    space->last = block;
}

/* `space` may be NULL. Gives NULL, and leaves it as it was, if memory ran out. */
static FreeSpace *grow(FreeSpace *space, BlockNumber block_count)
{
    size_t old_capacity = space == NULL ? 0 : space->capacity;
    size_t capacity = (size_t)block_count * 2 + 1;
    FreeSpace *grown = realloc(space, sizeof(FreeSpace) + capacity * sizeof(QueuePlace));
    if (grown == NULL) {
        return NULL;
    }
    grown->capacity = capacity;
    memset(grown->places + old_capacity, 0, (capacity - old_capacity) * sizeof(QueuePlace));

    if (old_capacity == 0) {
        grown->target = block_count == 0 ? NO_BLOCK : block_count - 1;
        grown->first = NO_BLOCK;
        for (BlockNumber block = 0; block + 1 < block_count; block++) {
            enqueue(grown, block, INVALID_TRANSACTION);
        }
    }
    return grown;
}

/* Locks the hints, whose FreeSpace then has a place for every block that the caller can know of. */
static FileEntry *lock_hints(Backend *backend, FileNumber file)
{
    FileEntry *entry = file_entry(backend, file);
    BlockNumber block_count = atomic_load(&entry->block_count);
    spinlock_acquire(&entry->hints_lock);
    FreeSpace *space = entry->hints;
    if (space == NULL || space->capacity < block_count) {
        space = grow(space, block_count);
        if (space == NULL) {
            spinlock_release(&entry->hints_lock);
            error_raise(backend, SQLSTATE_OUT_OF_MEMORY, "out of memory");
        }
        entry->hints = space;
    }
    return entry;
}

bool free_space_target(Backend *backend, FileNumber file, BlockNumber *block)
{
    FileEntry *entry = lock_hints(backend, file);
    const FreeSpace *space = entry->hints;
    *block = space->target;
    spinlock_release(&entry->hints_lock);
    return *block != NO_BLOCK;
}

void free_space_set_target(Backend *backend, FileNumber file, BlockNumber block)
{
    FileEntry *entry = lock_hints(backend, file);
    FreeSpace *space = entry->hints;
    if (space->target != NO_BLOCK && space->target != block) {
        enqueue(space, space->target, backend->transaction->id);
    }
    space->target = block;
    spinlock_release(&entry->hints_lock);
}

void free_space_note(Backend *backend, FileNumber file, BlockNumber block, TransactionId writer)
{
    FileEntry *entry = lock_hints(backend, file);
    enqueue(entry->hints, block, writer);
    spinlock_release(&entry->hints_lock);
}

bool free_space_take(Backend *backend, FileNumber file, BlockNumber *block)
{
    FileEntry *entry = lock_hints(backend, file);
    FreeSpace *space = entry->hints;
    *block = space->first;
    bool is_due = *block != NO_BLOCK && space->places[*block].writer < snapshot_horizon(backend);
    if (is_due) {
        space->first = space->places[*block].next;
        space->places[*block].is_queued = false;
    }
    spinlock_release(&entry->hints_lock);
    return is_due;
}
