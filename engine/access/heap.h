/*
 * heap.h: a table's row versions. No call returns with a pin or a latch: rows are copied out, so a
 * scan needs no closing and a page can be compacted at any time.
 */
#pragma once

#include "engine/transaction/snapshot.h"
#include "engine/types/type.h"

/* Names one version of a row, for as long as a snapshot that saw it is held. */
typedef uint64_t RowId;

/* Once for the engine. */
void access_start(Backend *boot);

typedef struct ColumnLayout {
    TypeId type;
    int width;     /* type_width(type) */
    Value missing; /* What a row stored before this column was added shows for it. */
} ColumnLayout;

/* Dropped columns keep their place. Tables of one shape share one layout. */
typedef struct RowLayout {
    int column_count;
    ColumnLayout columns[];
} RowLayout;

typedef struct Heap {
    FileNumber file;
    int fill_factor; /* The percentage of a page that inserts may use. */
    const RowLayout *layout;
} Heap;

/* FOR KEY SHARE to FOR UPDATE, with PostgreSQL's conflicts. */
typedef enum RowLockMode {
    ROW_LOCK_KEY_SHARE,
    ROW_LOCK_SHARE,
    ROW_LOCK_NO_KEY_UPDATE,
    ROW_LOCK_UPDATE,
} RowLockMode;

typedef enum RowWaitPolicy {
    ROW_WAIT,
    ROW_NO_WAIT,
} RowWaitPolicy;

/* What became of an attempt to change or lock a version. In PostgreSQL: TM_Result. */
typedef enum RowOutcome {
    ROW_DONE,
    ROW_CHANGED_BY_SELF, /* This transaction already updated or deleted it. */
    ROW_UPDATED,         /* These three by a transaction that has committed. */
    ROW_DELETED,
    ROW_MOVED_PARTITION,
    ROW_WOULD_WAIT,
} RowOutcome;

typedef struct RowUpdate {
    RowId old_row;
    const Value *values;
    bool changes_indexed_column;
    bool changes_unique_key; /* Then it conflicts with FOR KEY SHARE. */

    /* Set on ROW_DONE. */
    RowId new_row;
    bool needs_index_entries;
} RowUpdate;

/* Each writes as the transaction's current command, and waits for rival transactions to end. */
RowId heap_insert(Backend *backend, const Heap *heap, const Value *values);
RowOutcome heap_update(Backend *backend, const Heap *heap, RowUpdate *update);
RowOutcome heap_delete(Backend *backend, const Heap *heap, RowId row, bool is_partition_move);
RowOutcome heap_lock(Backend *backend, const Heap *heap, RowId row, RowLockMode mode,
                     RowWaitPolicy wait);

/* Follows committed updates from *row, and locks the newest version, which it leaves in *row. */
RowOutcome heap_lock_newest(Backend *backend, const Heap *heap, RowId *row, RowLockMode mode,
                            RowWaitPolicy wait);

/* Reads a version that the caller has seen or locked, visible or not, into `arena`. */
void heap_read(Backend *backend, Arena *arena, const Heap *heap, RowId row, Value *values);

/* How many columns the table had when that version was written. */
int heap_stored_column_count(Backend *backend, const Heap *heap, RowId row);

bool heap_is_visible(Backend *backend, const Heap *heap, RowId row, const Snapshot *snapshot);

/* Whether this transaction wrote that version, in `command` or a later one. */
bool heap_is_own_since(Backend *backend, const Heap *heap, RowId row, CommandId command);

/* Takes back this command's insert, for ON CONFLICT, so that nobody starts to wait on it. */
void heap_abandon(Backend *backend, const Heap *heap, RowId row);

/*
 * Reclaims all that no snapshot can see, beside readers and writers. Statements do the same with
 * the dead versions that they meet, so a steady load does not need it.
 */
void heap_vacuum(Backend *backend, const Heap *heap);

typedef struct HeapScan HeapScan;

/* Cheap: buffers come from `arena` when first needed. One scan can be started many times. */
HeapScan *heap_scan_create(Backend *backend, Arena *arena, const Snapshot *snapshot);
void heap_scan_start(HeapScan *scan, const Heap *heap);

/* Fills in the first `column_count` values. They last until the next call. */
bool heap_scan_next(HeapScan *scan, Value *values, int column_count, RowId *row);

/* The same for the version that a tid names, if there is one and the scan's snapshot sees it. */
bool heap_scan_fetch(HeapScan *scan, Value tid, Value *values, int column_count, RowId *row);
