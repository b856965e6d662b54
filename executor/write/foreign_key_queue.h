/* foreign_key_queue.h: checks and actions that run no SQL. In PostgreSQL: ri_triggers.c. */
#pragma once

#include "engine/catalog/relation.h"
#include "executor/write/row_writer.h"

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
void foreign_key_note_change(const RowWriter *writer, const LeafRow *before, const LeafRow *after);

/* Works off the queue, which the actions may extend. Called only if there is one. */
void foreign_key_finish(WriteContext *context);

/*
 * For DDL, which has locked out writers at both ends. The first raises unless each row of the key's
 * table has its match. The second raises if any has one in the partition that `copy` refers to.
 */
void foreign_key_validate(Backend *backend, const ConstraintRow *key);
void foreign_key_check_detach(Backend *backend, const ConstraintRow *copy);
