/* row_table.h: rows grouped by key values, in memory. In PostgreSQL: TupleHashTable. */
#pragma once

#include "engine/expression/expression.h"

typedef struct RowTable RowTable;

/*
 * The lists of expressions give the types of the keys that are stored and of those that are looked
 * for, which must hash alike. NULL equals NULL here, so a join must leave such keys out.
 */
RowTable *row_table_create(Arena *arena, const List *stored_keys, const List *sought_keys);

/* The list kept for these stored keys, which is empty when they are new. */
List *row_table_enter(RowTable *table, const Value *keys);

/* The list kept for keys equal to these sought ones, or NULL. */
const List *row_table_find(const RowTable *table, const Value *keys);
