/*
 * index_ancestors.c: the index_ancestors strategy: how ON CONFLICT learns which of a leaf's indexes
 * descend from an arbiter. In PostgreSQL: get_partition_ancestors, from ExecInitPartitionInfo.
 *
 * Whatever is cached must be invalidated when any link that it was read from changes, or an upsert
 * finds no arbiter in a leaf and raises a duplicate key. Writing a link invalidates the child's
 * entry, which suffices for parent_link. A cached_list depends on every link above it, so there the
 * writer invalidates the whole subtree. Writers and readers must thus agree on the strategy, which
 * is why it is fixed when the server starts.
 */
#include "engine/catalog/index_ancestors.h"

#include "engine/base/strategies.h"
#include "engine/catalog/cache_messages.h"
#include "engine/catalog/caches.h"
#include "engine/catalog/partition_tree.h"

/*
 * What a connection knows about one index. An invalidation empties an entry and never frees it, so
 * that Index structs and other entries can point at it, and a warm look-up hashes nothing.
 */
typedef struct CachedAncestors {
    Oid index;
    bool is_known;
    struct CachedAncestors *parent; /* Under parent_link. */
    OidList list;                   /* Under cached_list. */
} CachedAncestors;

static CachedAncestors *find_or_add(Backend *backend, Oid index)
{
    CachedAncestors *cached = number_map_get(&backend->catalog->ancestors, index);
    if (cached == NULL) {
        cached = ARENA_NEW(backend->connection_arena, CachedAncestors);
        cached->index = index;
        number_map_add(backend->connection_arena, &backend->catalog->ancestors, index, cached);
    }
    return cached;
}

static CachedAncestors *entry_of(Backend *backend, const Index *index)
{
    if (UNLIKELY(index->ancestors == NULL)) {
        ((Index *)index)->ancestors = find_or_add(backend, index->oid);
    }
    assert(index->ancestors->index == index->oid);
    return index->ancestors;
}

static void empty(void *entry)
{
    CachedAncestors *cached = entry;
    free(cached->list.items);
    cached->list = (OidList){0};
    cached->is_known = false;
}

void index_ancestors_forget(Backend *backend, Oid index)
{
    CachedAncestors *cached = number_map_get(&backend->catalog->ancestors, index);
    if (cached != NULL) {
        empty(cached);
    }
}

void index_ancestors_forget_all(Backend *backend)
{
    number_map_visit(&backend->catalog->ancestors, empty);
}

static Oid probe_parent(Backend *backend, Oid index)
{
    backend_count(backend, COUNTER_ANCESTOR_PROBES, 1);
    return partition_tree_parent(backend, index);
}

/* A probe for each level, and a last one that finds nothing. */
static OidList probe_ancestors(Backend *backend, Oid index)
{
    OidList ancestors = {0};
    for (Oid parent = probe_parent(backend, index); parent != INVALID_OID;
         parent = probe_parent(backend, parent)) {
        oid_list_append(backend->arena, &ancestors, parent);
    }
    return ancestors;
}

static bool lists_overlap(const OidList *ancestors, const OidList *arbiters)
{
    for (int i = 0; i < ancestors->count; i++) {
        if (oid_list_contains(arbiters, ancestors->items[i])) {
            return true;
        }
    }
    return false;
}

/* PostgreSQL: nothing is kept for the next statement. */
static bool ask_catalog(Backend *backend, const Index *index, const OidList *arbiters)
{
    OidList ancestors = probe_ancestors(backend, index->oid);
    return lists_overlap(&ancestors, arbiters);
}

static bool ask_cached_list(Backend *backend, const Index *index, const OidList *arbiters)
{
    CachedAncestors *cached = entry_of(backend, index);
    if (UNLIKELY(!cached->is_known)) {
        assert(cached->list.items == NULL);
        OidList probed = probe_ancestors(backend, index->oid);
        if (probed.count > 0) {
            size_t size = probed.count * sizeof(Oid);
            cached->list.items = memcpy(caches_allocate(backend, size), probed.items, size);
            cached->list.count = probed.count;
        }
        cached->is_known = true;
    }
    return lists_overlap(&cached->list, arbiters);
}

static CachedAncestors *follow_link(Backend *backend, CachedAncestors *child)
{
    if (UNLIKELY(!child->is_known)) {
        Oid parent = probe_parent(backend, child->index);
        child->parent = parent == INVALID_OID ? NULL : find_or_add(backend, parent);
        child->is_known = true;
    }
    return child->parent;
}

static bool ask_parent_links(Backend *backend, const Index *index, const OidList *arbiters)
{
    for (CachedAncestors *above = follow_link(backend, entry_of(backend, index)); above != NULL;
         above = follow_link(backend, above)) {
        if (oid_list_contains(arbiters, above->index)) {
            return true;
        }
    }
    return false;
}

/* Every value is asked about every index, unique or not, as PostgreSQL asks. */
bool index_ancestors_include(Backend *backend, const Index *index, const OidList *arbiters)
{
    switch (strategy_index_ancestors(&backend->engine->settings)) {
    case INDEX_ANCESTORS_CATALOG:
        return ask_catalog(backend, index, arbiters);
    case INDEX_ANCESTORS_CACHED_LIST:
        return ask_cached_list(backend, index, arbiters);
    case INDEX_ANCESTORS_PARENT_LINK:
        return ask_parent_links(backend, index, arbiters);
    }
    return false;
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
        cache_messages_send_link(backend, subtree.items[i], INVALID_OID);
    }
}

/* Writing the link has already invalidated the index's own entry. */
void index_ancestors_note_new_parent(Backend *backend, Oid index, Oid parent)
{
    switch (strategy_index_ancestors(&backend->engine->settings)) {
    case INDEX_ANCESTORS_CACHED_LIST:
        invalidate_subtree(backend, index, parent);
        break;
    case INDEX_ANCESTORS_CATALOG:
    case INDEX_ANCESTORS_PARENT_LINK:
        break;
    }
}
