/* index.h: B-tree indexes over a heap. Keys ascend, with NULL last. */
#pragma once

#include "engine/access/heap.h"
#include "engine/expression/expression.h"

enum {
    INDEX_MAX_COLUMNS = 32
};

typedef struct KeyColumn {
    int column; /* In the heap's row, or for an expression, after its end: see btree_key.c. */
    TypeId type;
    int width;
    Comparator comparator;
    const Expression *expression; /* NULL for a column. It reads the row in slot 0. */
} KeyColumn;

/* Indexes of one shape share one layout. */
typedef struct KeyLayout {
    bool is_unique;
    bool is_computed; /* It has an expression or a predicate. */
    int column_count;
    const Expression *predicate; /* Unless it is NULL, only rows that satisfy it have an entry. */
    KeyColumn columns[];
} KeyLayout;

typedef struct Btree {
    FileNumber file; /* A file without pages is an empty tree. */
    const KeyLayout *key;
} Btree;

typedef enum UniqueCheck {
    UNIQUE_CHECK_WAIT,    /* Wait for a transaction that is adding or removing an equal key. */
    UNIQUE_CHECK_NO_WAIT, /* Count that as a duplicate. For ON CONFLICT, which then tries again. */
} UniqueCheck;

/* The row with all the key's columns, in `arena` if some are computed. NULL if it has no entry. */
const Value *index_row_from_values(Backend *backend, Arena *arena, const Heap *heap,
                                   const KeyLayout *layout, const Value *values);

/* Adds the entry for a heap row. Returns false, having added none, if that breaks uniqueness. */
bool index_insert(Backend *backend, const Heap *heap, const Btree *tree, const Value *row_values,
                  RowId row, UniqueCheck check);

/* Finds a live row with the key of `row_values`, after waiting for any transaction in doubt. */
bool index_find_conflict(Backend *backend, const Heap *heap, const Btree *tree,
                         const Value *row_values, RowId *conflict);

/* Fills an empty tree by sorting. On a duplicate, returns its key in `arena`; otherwise NULL. */
const Value *index_build(Backend *backend, Arena *arena, const Heap *heap, const Btree *tree);

/* As heap_vacuum, for the entries of dead rows. */
void index_vacuum(Backend *backend, const Heap *heap, const Btree *tree);

/*
 * Checks that the tree is well formed, that each row which the snapshot sees has its entry, and
 * that no two of them share a unique key. Returns NULL, or the first fault in words, in `arena`.
 */
const char *index_check(Backend *backend, Arena *arena, const Heap *heap, const Btree *tree,
                        const Snapshot *snapshot);

/* A value, and how a key column (left) compares with it (right). NULL equals NULL here. */
typedef struct IndexLimit {
    Value value;
    Comparator comparator; /* NULL: no limit. */
    bool is_inclusive;
} IndexLimit;

/* Equal on the first columns, then between two limits on the next. A limit excludes NULL. */
typedef struct KeyRange {
    const IndexLimit *equal;
    int equal_count;
    IndexLimit lower;
    IndexLimit upper;
    bool is_backward;  /* From the highest key down. */
    bool looks_beyond; /* The scan notes the first item past the range, for index_scan_can_skip. */
} KeyRange;

typedef struct IndexScan IndexScan;

/* As for a heap scan. The range and its values must last until the scan is started again. */
IndexScan *index_scan_create(Backend *backend, Arena *arena, const Snapshot *snapshot);
void index_scan_start(IndexScan *scan, const Heap *heap, const Btree *tree, const KeyRange *range);

/* Gives each visible heap row in the range exactly once, in the range's direction. */
bool index_scan_next(IndexScan *scan, Value *values, int column_count, RowId *row);

/*
 * For a scan that has ended, and whose range has since been moved on in its direction: whether the
 * new range is known to be empty, because it ends before the next item of the tree.
 */
bool index_scan_can_skip(const IndexScan *scan);
