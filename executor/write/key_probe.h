/*
 * key_probe.h: finds the rows of a table, partitioned or not, that have given values in some
 * columns. It stands in for the queries that PostgreSQL's foreign-key triggers run.
 */
#pragma once

#include "engine/catalog/relation.h"

/* The values of some columns of a row. */
typedef struct Key {
    const Relation *table;
    const int *columns;
    int count;
    const Value *values; /* One for each of `columns`. */
} Key;

static inline const Column *key_column(const Key *key, int position)
{
    return &key->table->shape->columns[key->columns[position]];
}

typedef struct KeyProbeRequest {
    const Snapshot *snapshot;
    const Relation *table; /* The caller has locked it. */
    LockMode mode;         /* For its partitions. */
    const int *columns;
    Key key; /* Without NULLs. If it has no columns, every row matches. */

    /* Types that cannot be compared as they are meet in that of the referenced column. */
    bool is_key_referenced;
} KeyProbeRequest;

/* The row that was found last. */
typedef struct KeyMatch {
    const Relation *leaf;
    RowId row;
    Value *values; /* In the leaf's layout. */
} KeyMatch;

typedef struct KeyProbe KeyProbe;

/* It visits only the partitions that can hold the key, and uses an index where one fits. */
KeyProbe *key_probe_start(Backend *backend, Arena *arena, const KeyProbeRequest *request);

/* NULL at the end. */
KeyMatch *key_probe_next(KeyProbe *probe);

/* After the caller has moved the match's `row` on to a newer version: reads and tests that. */
bool key_probe_recheck(KeyProbe *probe);
