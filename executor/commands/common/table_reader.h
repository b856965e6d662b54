/* table_reader.h: a pass over the rows of one locked table, to check them or to copy them. */
#pragma once

#include "engine/catalog/relation.h"

typedef struct TableReader {
    const Relation *relation;
    Value *row;
    Evaluation evaluation; /* Has the row in slot 0. */

    Arena *arena;
    HeapScan *scan;
} TableReader;

/* False for a partitioned table, and for one that never held a row. */
bool table_has_pages(Backend *backend, const ClassRow *table);

/* Sees all that has committed, at any isolation level. A partitioned table has no rows itself. */
TableReader *table_reader_open(Backend *backend, const ClassRow *table);

/* Frees all that the reader holds when it returns false. */
bool table_reader_next(TableReader *reader);
