/* partition_bounds.h: which partition holds which keys. In PostgreSQL: partbounds.c. */
#pragma once

#include "engine/base/backend.h"
#include "engine/types/type.h"

/* As pg_partitioned_table.partstrat. */
typedef enum PartitionMethod {
    PARTITION_BY_RANGE = 'r',
    PARTITION_BY_LIST = 'l',
    PARTITION_BY_HASH = 'h',
} PartitionMethod;

enum {
    PARTITION_MAX_KEY_COLUMNS = 32,
    NO_PARTITION = -1,
    COMPUTED_KEY_COLUMN = INT16_MAX, /* Stands for an expression. No real column has the number. */
};

typedef struct PartitionKey {
    PartitionMethod method;
    int column_count;
    const int *columns; /* In the partitioned table's own row, or COMPUTED_KEY_COLUMN. */
    const Type *types;
    const struct Expression *const *expressions; /* By place. NULL if the key has none. */
} PartitionKey;

/* The expression at that place in the key, which reads the row in slot 0. NULL for a column. */
static inline const struct Expression *partition_key_expression(const PartitionKey *key, int place)
{
    return key->expressions == NULL ? NULL : key->expressions[place];
}

typedef enum RangeEdgeKind {
    RANGE_EDGE_MINVALUE = -1,
    RANGE_EDGE_VALUE = 0,
    RANGE_EDGE_MAXVALUE = 1,
} RangeEdgeKind;

typedef struct RangeEdge {
    RangeEdgeKind kind;
    Value value;
} RangeEdge;

/* One partition's FOR VALUES clause, in the types of its parent's key. */
typedef struct BoundClause {
    bool is_default;
    const RangeEdge *lower; /* One for each key column. */
    const RangeEdge *upper;
    const Value *values; /* A list may hold NULL. */
    int value_count;
    int modulus;
    int remainder;
} BoundClause;

/* The form kept in pg_class.relpartbound. */
Value bound_clause_serialize(Arena *arena, const PartitionKey *key, const BoundClause *bound);
BoundClause bound_clause_deserialize(Arena *arena, const PartitionKey *key, Value stored);

/* The bounds of all of a table's partitions. Positions follow bound order; the default is last. */
typedef struct PartitionBounds PartitionBounds;

/* Takes n log n steps and copies what it needs. The result has one pin, the caller's. */
PartitionBounds *partition_bounds_build(Backend *backend, const PartitionKey *key, const Oid *oids,
                                        const BoundClause *bounds, int count);

/* Pinned bounds never change. The last unpin frees them. All pins are one connection's. */
void partition_bounds_pin(PartitionBounds *bounds);
void partition_bounds_unpin(PartitionBounds *bounds);

/*
 * Both change the bounds in place if the caller's pin is the only one. Otherwise they move that
 * pin to a changed copy. They return the bounds that the caller now pins. A new bound must not
 * overlap another. Removing a partition that is not there changes nothing.
 */
PartitionBounds *partition_bounds_add(Backend *backend, PartitionBounds *bounds, Oid oid,
                                      const BoundClause *bound);
PartitionBounds *partition_bounds_remove(Backend *backend, PartitionBounds *bounds, Oid oid);

int partition_bounds_count(const PartitionBounds *bounds);
Oid partition_bounds_oid(const PartitionBounds *bounds, int position);

/*
 * These three give a position, or NO_PARTITION. Routing falls back on the default, which overlaps
 * only another default. Call partition_bounds_check_new before looking for an overlap.
 */
int partition_bounds_default(const PartitionBounds *bounds);
int partition_bounds_route(const PartitionBounds *bounds, const Value *key_values);
int partition_bounds_find_overlap(const PartitionBounds *bounds, const BoundClause *bound);

/* Raises PostgreSQL's errors for an empty range or a modulus that does not fit the others. */
void partition_bounds_check_new(Backend *backend, const PartitionBounds *bounds, const char *name,
                                const BoundClause *bound);

/* Prints "FOR VALUES ..." or "DEFAULT". */
void bound_clause_print(Backend *backend, const PartitionKey *key, const BoundClause *bound,
                        TextBuffer *output);
