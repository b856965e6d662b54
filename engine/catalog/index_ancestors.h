/* index_ancestors.h: the partitioned indexes above a leaf's index, for ON CONFLICT's arbiters. */
#pragma once

#include "engine/base/backend.h"
#include "engine/base/list.h"

/*
 * The parent first and the root last; empty for an index of the leaf alone. The list is in `arena`.
 * PostgreSQL asks this of every index of a leaf, once in each statement that routes a row to it
 * and has a conflict target. Counts: ancestor_probes.
 */
OidList index_ancestors(Backend *backend, Arena *arena, Oid index);

/* For partition_tree_set_parent, once it has written the link. `parent` may be INVALID_OID. */
void index_ancestors_note_new_parent(Backend *backend, Oid index, Oid parent);
