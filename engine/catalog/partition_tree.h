/*
 * partition_tree.h: parents and children, of tables and of indexes alike, read from pg_inherits.
 * In PostgreSQL: pg_inherits.c and catalog/partition.c.
 */
#pragma once

#include "engine/catalog/system_tables.h"
#include "engine/transaction/lock.h"

/* INVALID_OID if it has none. */
Oid partition_tree_parent(Backend *backend, Oid child);

/* Whether its concurrent detach is pending. It is then in all of these lists, but in no query. */
bool partition_tree_is_departing(Backend *backend, Oid child);

/* The parent first and the root last. */
OidList partition_tree_ancestors(Backend *backend, Arena *arena, Oid child);

/* In OID order. Each is locked unless `mode` is LOCK_NONE; one dropped meanwhile is left out. */
OidList partition_tree_children(Backend *backend, Arena *arena, Oid parent, LockMode mode);

/* The root, which the caller has locked, and then its descendants level by level, likewise. */
OidList partition_tree_members(Backend *backend, Arena *arena, Oid root, LockMode mode);

/* The same without departing partitions and all below them: those whose rows are the root's. */
OidList partition_tree_present_members(Backend *backend, Arena *arena, Oid root, LockMode mode);

/*
 * Gives a table or an index a parent, or with INVALID_OID takes it away: writes pg_inherits, and
 * the child's is_partition and bound in pg_class. `bound` is NULL except to attach a table. The
 * cached bounds and index ancestors of every connection follow by themselves.
 */
void partition_tree_set_parent(Backend *backend, Oid child, Oid parent, Value bound);
