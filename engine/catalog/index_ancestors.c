/*
 * index_ancestors.c: the index_ancestors strategy: how ON CONFLICT learns which of a leaf's indexes
 * descend from an arbiter. In PostgreSQL: get_partition_ancestors, from ExecInitPartitionInfo.
 */
#include "engine/catalog/index_ancestors.h"

#include "engine/catalog/caches.h"
#include "engine/catalog/partition_tree.h"

#include <stdlib.h>
#include <uthash.h>

/* All of an index's ancestors, or under parent_link the nearest alone. */
typedef struct CachedAncestors {
    UT_hash_handle hh;
    Oid index;
    int count;
    Oid ancestors[];
} CachedAncestors;

static CachedAncestors *find(const Backend *backend, Oid index)
{
    CachedAncestors *cached;
    HASH_FIND(hh, backend->catalog->ancestors, &index, sizeof(Oid), cached);
    return cached;
}

static CachedAncestors *remember(Backend *backend, Oid index, const Oid *ancestors, int count)
{
    CachedAncestors *cached =
        caches_allocate(backend, sizeof(CachedAncestors) + count * sizeof(Oid));
    cached->index = index;
    cached->count = count;
    for (int i = 0; i < count; i++) {
        cached->ancestors[i] = ancestors[i];
    }
    HASH_ADD(hh, backend->catalog->ancestors, index, sizeof(Oid), cached);
    return cached;
}

void index_ancestors_forget(Backend *backend, Oid index)
{
    CachedAncestors *cached = find(backend, index);
    if (cached != NULL) {
        HASH_DEL(backend->catalog->ancestors, cached);
        free(cached);
    }
}

void index_ancestors_forget_all(Backend *backend)
{
    while (backend->catalog->ancestors != NULL) {
        index_ancestors_forget(backend, backend->catalog->ancestors->index);
    }
}

static Oid probe_parent(Backend *backend, Oid index)
{
    backend_count(backend, COUNTER_ANCESTOR_PROBES, 1);
    return partition_tree_parent(backend, index);
}

static Oid cached_parent(Backend *backend, Oid index)
{
    const CachedAncestors *cached = find(backend, index);
    if (cached == NULL) {
        Oid parent = probe_parent(backend, index);
        cached = remember(backend, index, &parent, 1);
    }
    return cached->ancestors[0];
}

static OidList climb(Backend *backend, Arena *arena, Oid index, Oid (*parent_of)(Backend *, Oid))
{
    OidList ancestors = {0};
    for (Oid parent = parent_of(backend, index); parent != INVALID_OID;
         parent = parent_of(backend, parent)) {
        backend_check_interrupts(backend);
        oid_list_append(arena, &ancestors, parent);
    }
    return ancestors;
}

/* PostgreSQL: a probe for each level, and a last one that finds nothing. Nothing is kept. */
static OidList ancestors_from_catalog(Backend *backend, Arena *arena, Oid index)
{
    return climb(backend, arena, index, probe_parent);
}

static OidList ancestors_from_cached_list(Backend *backend, Arena *arena, Oid index)
{
    const CachedAncestors *cached = find(backend, index);
    if (cached == NULL) {
        OidList probed = ancestors_from_catalog(backend, arena, index);
        cached = remember(backend, index, probed.items, probed.count);
    }
    return (OidList){
        .items = arena_copy(arena, cached->ancestors, cached->count * sizeof(Oid)),
        .count = cached->count,
        .capacity = cached->count,
    };
}

static OidList ancestors_from_parent_links(Backend *backend, Arena *arena, Oid index)
{
    return climb(backend, arena, index, cached_parent);
}

OidList index_ancestors(Backend *backend, Arena *arena, Oid index)
{
    switch (backend->engine->settings.index_ancestors) {
    case INDEX_ANCESTORS_CATALOG:
        return ancestors_from_catalog(backend, arena, index);
    case INDEX_ANCESTORS_CACHED_LIST:
        return ancestors_from_cached_list(backend, arena, index);
    case INDEX_ANCESTORS_PARENT_LINK:
        return ancestors_from_parent_links(backend, arena, index);
    }
    return (OidList){0};
}

/*
 * Every list below the changed link is wrong now. ALTER INDEX ATTACH locks no descendant, so one
 * could be added unseen during the walk. Hence whoever adds a link also locks all that is above it.
 */
static void invalidate_subtree(Backend *backend, Oid index, Oid parent)
{
    lock_relation(backend, index, LOCK_ACCESS_EXCLUSIVE);
    for (Oid above = parent; above != INVALID_OID; above = partition_tree_parent(backend, above)) {
        lock_relation(backend, above, LOCK_ACCESS_SHARE);
    }
    OidList subtree = partition_tree_members(backend, backend->arena, index, LOCK_NONE);
    for (int i = 1; i < subtree.count; i++) {
        caches_invalidate_link(backend, subtree.items[i], INVALID_OID);
    }
}

/* Writing the link has already invalidated the index's own entry. */
void index_ancestors_note_new_parent(Backend *backend, Oid index, Oid parent)
{
    switch (backend->engine->settings.index_ancestors) {
    case INDEX_ANCESTORS_CACHED_LIST:
        invalidate_subtree(backend, index, parent);
        break;
    case INDEX_ANCESTORS_CATALOG:
    case INDEX_ANCESTORS_PARENT_LINK:
        break;
    }
}
