/*
 * maintenance.h: work on a whole heap and its indexes. Statements reclaim dead versions and index
 * entries as they meet them, so no steady load needs any of this.
 */
#pragma once

#include "engine/access/index.h"

/* Reclaims all that no snapshot can see. Readers and writers may run meanwhile. */
void heap_vacuum(Backend *backend, const Heap *heap);
void index_vacuum(Backend *backend, const Heap *heap, const Btree *tree);

/* For temporary tables: both cut the file to nothing, which no rollback undoes. */
void heap_empty_in_place(Backend *backend, const Heap *heap);
void index_empty_in_place(Backend *backend, const Btree *tree);

/*
 * Checks that the tree is well formed, that each row which the snapshot sees has its entry, and
 * that no two of them share a unique key. Returns NULL, or the first fault in words, in `arena`.
 */
const char *index_check(Backend *backend, Arena *arena, const Heap *heap, const Btree *tree,
                        const Snapshot *snapshot);
