/* foreign_key.h: checks and referential actions that run no SQL. In PostgreSQL: ri_triggers.c. */
#pragma once

#include "executor/modify/row_writer.h"

/* One side of a change: a row in its leaf's own layout. `leaf` is NULL if there is no such side. */
typedef struct LeafRow {
    const Relation *leaf;
    RowId row;
    const Value *values;
} LeafRow;

/*
 * Queues what an insert, update or delete calls for, copying what it needs. A row that moved to
 * another partition is one update with two leaves. Called only if a leaf has_foreign_keys.
 */
void foreign_key_note_change(Modification *modification, const LeafRow *before,
                             const LeafRow *after);

/* Works off the queue, which the actions may extend. Called only if there is one. */
void foreign_key_finish(Modification *modification);
