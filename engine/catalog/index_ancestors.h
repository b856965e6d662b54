/* index_ancestors.h: the partitioned indexes above a leaf's index, for ON CONFLICT's arbiters. */
#pragma once

#include "engine/catalog/relation.h"

/*
 * Whether one of `arbiters` lies above the index. PostgreSQL asks this of every index of a leaf,
 * once in each statement that routes a row to it and has a conflict target. Counts:
 * ancestor_probes.
 */
bool index_ancestors_include(Backend *backend, const Index *index, const OidList *arbiters);

/* For partition_tree_set_parent, once it has written the link. `parent` may be INVALID_OID. */
void index_ancestors_note_new_parent(Backend *backend, Oid index, Oid parent);

/* For cache_receiver.c. */
void index_ancestors_forget(Backend *backend, Oid index);
void index_ancestors_forget_all(Backend *backend);
