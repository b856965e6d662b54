/* random_partitions.h: small random partitioned tables, whose keys can all be tried. */
#pragma once

#include "engine/catalog/partition_bounds.h"

/*
 * Keys are made of numbers from -1 to LARGEST_SAMPLE. Bounds name only the even ones, so that
 * there is a key between any two of them and beyond them all.
 */
enum {
    LARGEST_SAMPLE = 11,
    NULL_SAMPLE = -2,
    MOST_SAMPLE_PARTITIONS = 12,
};

typedef struct SampleTable {
    PartitionKey key;
    int count;
    Oid oids[MOST_SAMPLE_PARTITIONS];
    BoundClause bounds[MOST_SAMPLE_PARTITIONS]; /* In no order. They do not overlap. */
} SampleTable;

/* An integer or text value. Values are ordered as their numbers are. */
Value sample_value(TypeId type, int number);
int sample_even_number(uint64_t *seed);

/* Every key, with and without NULLs, has an index below the count. */
int sample_key_count(const PartitionKey *key);
void sample_key(const PartitionKey *key, int index, Value *values);

/* Any bound that is valid by itself. */
BoundClause sample_bound(Arena *arena, const PartitionKey *key, uint64_t *seed);

/* Its key has one or two columns, of int4 or text, which come first in the row. */
SampleTable sample_table(Arena *arena, uint64_t *seed);

/* These two try every partition in turn. The first gives INVALID_OID for a key with no home. */
Oid sample_table_route(const SampleTable *table, const Value *key_values);
bool sample_table_overlaps(const SampleTable *table, const BoundClause *bound);
