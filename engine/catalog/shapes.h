/*
 * shapes.h: one copy for each connection of the descriptions that like tables have in common, so
 * that 10,000 leaves take the cache lines of one. Equal pointers mean equal descriptions. A
 * copy lasts until the last `owner` that asked for it is reset. `scratch` is for the look-up alone.
 */
#pragma once

#include "engine/base/bitset.h"
#include "engine/catalog/system_tables.h"
#include "engine/expression/expression.h"

typedef struct Column {
    const char *name;
    Type type;
    bool is_dropped;
    bool is_not_null;
    IdentityKind identity;
} Column;

/* What an execution reads about a table's columns. Tables that agree in all of it share one. */
typedef struct TableShape {
    int column_count;
    const Column *columns;
    Bitset not_null_columns;
    Bitset indexed_columns;
    Bitset unique_key_columns;
} TableShape;

const TableShape *shapes_share_table(Backend *backend, Arena *scratch, Arena *owner,
                                     const TableShape *shape);
const RowLayout *shapes_share_row(Backend *backend, Arena *scratch, Arena *owner,
                                  const RowLayout *layout);
const KeyLayout *shapes_share_key(Backend *backend, Arena *scratch, Arena *owner,
                                  const KeyLayout *key);

/* A layout with room for its columns, which the caller fills in. */
RowLayout *shapes_new_row(Arena *arena, int column_count);

/* The layout of a key on these columns of a row. `expressions` is as computed_keys.h gives it. */
KeyLayout *shapes_new_key(Arena *arena, const RowLayout *row, const int *columns, int count,
                          const Expression *const *expressions, bool is_unique);
