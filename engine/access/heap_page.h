/*
 * heap_page.h: the layout of a heap page. In PostgreSQL: bufpage.h, htup_details.h and pruneheap.c.
 *
 * Versions grow up from the header and slots down from the end. A slot stands for a row: it points
 * at the newest version, and each version at the one it replaced. An update that keeps the slot
 * therefore needs no new index entry. A page of zeros is a valid empty page.
 */
#pragma once

#include "engine/access/heap.h"
#include "engine/storage/buffer.h"
#include "engine/transaction/transaction.h"

/* What a version's deleter did to it. */
typedef enum Fate {
    FATE_DELETED,
    FATE_MOVED_PARTITION,
    FATE_REPLACED_IN_SLOT,
    FATE_BEING_REPLACED, /* Its successor is still being placed. */
    FATE_REPLACED_ELSEWHERE,
} Fate;

typedef struct Version {
    TransactionId inserter; /* In PostgreSQL: xmin. Invalid if the insert was taken back. */
    TransactionId deleter;  /* In PostgreSQL: xmax. */
    CommandId insert_command;
    CommandId delete_command;
    BlockNumber next_block; /* With next_place: the successor, if it is elsewhere. */
    uint16_t next_place;
    uint16_t size;  /* With this header, rounded up to its alignment. */
    uint16_t older; /* The offset of the version it replaced, which may be reclaimed by now. */
    uint16_t column_count;
    uint8_t slot;
    uint8_t generation; /* Counts the row's versions. A page holds too few for it to repeat. */
    uint8_t fate;
    bool loses_key; /* The deleter removed the row, changed a unique key, or held FOR UPDATE. */
    char data[];
} Version;

typedef struct Slot {
    uint16_t newest;     /* An offset; 0 if the slot is free. */
    uint8_t incarnation; /* Counts reuses, so that most stale index entries show at a glance. */
    uint8_t unused;
} Slot;

typedef struct HeapPage {
    Page page;
    TransactionId prune_after; /* The oldest writer whose end may leave garbage here, or 0. */
    uint16_t version_bytes;
    uint16_t spare; /* The offset of the version last replaced in its slot, if any. */
    uint16_t slot_count;
    uint16_t free_slot_count;
} HeapPage;

enum {
    HEAP_PAGE_CAPACITY = PAGE_BYTES - sizeof(HeapPage),
    HEAP_MAX_VERSION_SIZE = (HEAP_PAGE_CAPACITY - sizeof(Slot)) / 8 * 8,
};

static_assert(HEAP_PAGE_CAPACITY / sizeof(Version) <= UINT8_MAX, "slot numbers fit a byte");

/*
 * A RowId is block, slot, incarnation and generation, from the high bits down. The middle two are
 * its place. Indexes and row locks leave the generation 0, and so name the row, not a version.
 */
static inline RowId row_id_make(BlockNumber block, uint16_t place, uint8_t generation)
{
    return (RowId)block << 24 | (RowId)place << 8 | generation;
}

static inline BlockNumber row_id_block(RowId row)
{
    return (BlockNumber)(row >> 24);
}

static inline uint16_t row_id_place(RowId row)
{
    return (uint16_t)(row >> 8);
}

static inline RowId row_id_with_generation(RowId row, uint8_t generation)
{
    return row_id_make(row_id_block(row), row_id_place(row), generation);
}

static inline Slot *heap_page_slot(const HeapPage *page, int slot)
{
    return (Slot *)((const char *)page + PAGE_BYTES) - 1 - slot;
}

/* The place of the row that is in a slot, or that takes it next. */
static inline uint16_t heap_page_place(const HeapPage *page, int slot)
{
    return (uint16_t)(slot << 8 | heap_page_slot(page, slot)->incarnation);
}

static inline Version *heap_page_version_at(const HeapPage *page, size_t offset)
{
    return (Version *)((const char *)page + offset);
}

static inline uint16_t heap_page_offset_of(const HeapPage *page, const Version *version)
{
    return (uint16_t)((const char *)version - (const char *)page);
}

/* The offset after the last version. */
static inline size_t heap_page_end(const HeapPage *page)
{
    return sizeof(HeapPage) + page->version_bytes;
}

static inline size_t heap_page_free_bytes(const HeapPage *page)
{
    return HEAP_PAGE_CAPACITY - page->version_bytes - page->slot_count * sizeof(Slot);
}

RowId heap_page_row_id(const HeapPage *page, BlockNumber block, const Version *version);

/* These give NULL if there is no such version, or no longer. */
Version *heap_page_find(const HeapPage *page, RowId row);
Version *heap_page_find_visible(const HeapPage *page, RowId row, const Snapshot *snapshot);

/* As heap_page_find, for a version that the caller's snapshot or lock keeps in place. */
Version *heap_page_require(Backend *backend, const HeapPage *page, RowId row);

/* The row's newest version that some snapshot may see, now or later. NULL: the row is dead. */
Version *heap_page_newest_alive(Backend *backend, const HeapPage *page, RowId row);
Version *heap_page_older_alive(Backend *backend, const HeapPage *page, const Version *version);

bool version_is_visible(const Version *version, const Snapshot *snapshot);

/* The status of a version's inserter or deleter. An invalid id counts as aborted. */
static inline TransactionStatus version_writer_status(const Backend *backend, TransactionId id)
{
    return id == INVALID_TRANSACTION ? TRANSACTION_ABORTED : status_get(backend->engine, id);
}

/* The rest need the page latched exclusively. This one is inside a change, and notes the header. */
void heap_page_expect_garbage(Backend *backend, HeapPage *page, TransactionId writer);

/* Removes dead versions and closes the gaps, if there may be any. Versions move. */
void heap_page_prune(Backend *backend, HeapPage *page);

/* Where a version of this size can go without pruning and without a new slot, or 0. */
uint16_t heap_page_find_room(Backend *backend, const HeapPage *page, size_t size);

/* free_space.c: latches a page that has room for a new row, exclusively. It may add one. */
HeapPage *free_space_latch_page(Backend *backend, const Heap *heap, size_t size,
                                BlockNumber *block);

/* The page may have room once `writer` has ended, or has now if that is invalid. */
void free_space_note(Backend *backend, FileNumber file, BlockNumber block, TransactionId writer);
