/* bounds_cache.h: the bounds of each partitioned table, kept apart from its relation entry. */
#pragma once

#include "engine/catalog/relation.h"

/* Unless pinned, they last until the next invalidation or the next call for this table. */
PartitionBounds *bounds_cache_get(Backend *backend, const Relation *parent);

/* The same for the one partition whose concurrent detach is pending. NULL if there is none. */
const PartitionBounds *bounds_cache_get_departing(Backend *backend, const Relation *parent);

/* Whether the bounds omit a child whose concurrent detach began after the snapshot. */
bool bounds_cache_has_lost_child(Backend *backend, Arena *arena, const Relation *parent,
                                 const Snapshot *snapshot);

/* For cache_receiver.c. */
void bounds_cache_note_change(Backend *backend, Oid parent, Oid child);
void bounds_cache_forget(Backend *backend, Oid parent);
void bounds_cache_forget_all(Backend *backend);
