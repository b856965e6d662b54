/*
 * catalog.h: reading and writing the system tables. In PostgreSQL: genam.c and indexing.c.
 *
 * A read takes no lock and sees all that has committed, and all that this transaction has written.
 * A write keeps the indexes up to date, invalidates whatever was cached from the row, here at once
 * and elsewhere at commit, and starts a new command, so that the next read sees it.
 */
#pragma once

#include "engine/catalog/system_tables.h"

Oid catalog_new_oid(Backend *backend);

/* The rows whose first `count` key fields have these values. */
typedef struct CatalogKey {
    SystemIndex index;
    int count;
    Value values[CATALOG_MAX_KEY_COLUMNS];
} CatalogKey;

static inline CatalogKey key_oid(SystemIndex index, Oid oid)
{
    return (CatalogKey){index, 1, {value_from_integer(oid)}};
}

static inline CatalogKey key_name(SystemIndex index, const char *name)
{
    return (CatalogKey){index, 1, {value_from_string(name)}};
}

static inline CatalogKey key_oid_name(SystemIndex index, Oid oid, const char *name)
{
    return (CatalogKey){index, 2, {value_from_integer(oid), value_from_string(name)}};
}

/* The second field is an OID or a column's number. */
static inline CatalogKey key_oid_number(SystemIndex index, Oid oid, int64_t number)
{
    return (CatalogKey){index, 2, {value_from_integer(oid), value_from_integer(number)}};
}

/* The first such row or NULL, and all of them in key order: the table's structs, in `arena`. */
void *catalog_find(Backend *backend, Arena *arena, CatalogKey key);
List catalog_list(Backend *backend, Arena *arena, CatalogKey key);

/* As catalog_find, for a row that must exist. Raises XX000 if it does not. */
void *catalog_get(Backend *backend, Arena *arena, CatalogKey key);

/* For many rows. A scan sees the table as it was at the start, and ends when `arena` is reset. */
typedef struct CatalogScan CatalogScan;

CatalogScan *catalog_scan_table(Backend *backend, Arena *arena, SystemTable table);
CatalogScan *catalog_scan_key(Backend *backend, Arena *arena, CatalogKey key);

/* The rows whose first key field lies between two OIDs, both included. */
CatalogScan *catalog_scan_range(Backend *backend, Arena *arena, SystemIndex index, Oid lowest,
                                Oid highest);

/* NULL at the end. The row lasts until the next call. */
void *catalog_scan_next(CatalogScan *scan);

/* A scan for many look-ups under one snapshot, and the look-ups, as catalog_find and _list. */
CatalogScan *catalog_scan_create(Backend *backend, Arena *arena);
void *catalog_scan_find(CatalogScan *scan, Arena *arena, CatalogKey key);
List catalog_scan_list(CatalogScan *scan, Arena *arena, CatalogKey key);

/*
 * `row` is the table's struct. Update and delete need one that was read or written since the row
 * last changed, and raise XX000 if another transaction got there first. A duplicate raises 23505.
 * The caller holds some snapshot from before the read, so that the row keeps its place.
 */
void catalog_insert(Backend *backend, SystemTable table, void *row);
void catalog_update(Backend *backend, SystemTable table, void *row);
void catalog_delete(Backend *backend, SystemTable table, const void *row);
void catalog_delete_all(Backend *backend, CatalogKey key);

/* A value of any type as flat bytes, for AttributeRow.missing, and back. NULL stays NULL. */
Value catalog_pack_value(Arena *arena, TypeId type, Value value);
Value catalog_unpack_value(TypeId type, Value packed);
