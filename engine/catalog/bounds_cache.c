/*
 * bounds_cache.c: partition bounds that follow changes one child at a time. In PostgreSQL:
 * partdesc.c, which reads every child again whenever one comes or goes.
 *
 * An invalidation says only that a child is in doubt. The next reader takes it out, and puts it
 * back if the catalog has it. Doing that twice is harmless, so it serves for a rollback too, and
 * for an ATTACH that the bounds already showed before its invalidation arrived.
 */
#include "engine/catalog/bounds_cache.h"

#include "engine/catalog/caches.h"
#include "engine/catalog/oid_hash.h"

#include <stdlib.h>

enum {
    MOST_CHILDREN_IN_DOUBT = 64 /* Beyond this the bounds are read afresh. */
};

typedef struct CachedBounds {
    Oid parent;
    int doubt_count;
    PartitionBounds *bounds;
    UT_hash_handle hh;
    Oid in_doubt[MOST_CHILDREN_IN_DOUBT];
} CachedBounds;

static CachedBounds *find(const Backend *backend, Oid parent)
{
    CachedBounds *cached;
    HASH_FIND(hh, backend->catalog->bounds, &parent, sizeof(Oid), cached);
    return cached;
}

static void forget(Backend *backend, CachedBounds *cached)
{
    HASH_DEL(backend->catalog->bounds, cached);
    if (cached->bounds != NULL) {
        partition_bounds_unpin(cached->bounds);
    }
    free(cached);
}

void bounds_cache_forget(Backend *backend, Oid parent)
{
    CachedBounds *cached = find(backend, parent);
    if (cached != NULL) {
        forget(backend, cached);
    }
}

void bounds_cache_forget_all(Backend *backend)
{
    while (backend->catalog->bounds != NULL) {
        forget(backend, backend->catalog->bounds);
    }
}

void bounds_cache_note_change(Backend *backend, Oid parent, Oid child)
{
    CachedBounds *cached = find(backend, parent);
    if (cached == NULL) {
        return;
    }
    for (int i = 0; i < cached->doubt_count; i++) {
        if (cached->in_doubt[i] == child) {
            return;
        }
    }
    if (cached->doubt_count == MOST_CHILDREN_IN_DOUBT) {
        forget(backend, cached);
        return;
    }
    cached->in_doubt[cached->doubt_count++] = child;
}

/* False for a child that this transaction is halfway through making or dropping. */
static bool read_bound(CatalogScan *scan, Arena *arena, const Relation *parent, Oid child,
                       PartitionBound *bound)
{
    const ClassRow *class = catalog_scan_find(scan, arena, key_oid(CLASS_BY_OID, child));
    if (class == NULL || class->bound.is_null) {
        return false;
    }
    *bound = partition_bound_deserialize(arena, parent->partition_key, class->bound);
    return true;
}

static PartitionBounds *read_all(Backend *backend, CatalogScan *scan, Arena *scratch,
                                 const Relation *parent)
{
    List links = catalog_scan_list(scan, scratch, key_oid(INHERITS_BY_PARENT, parent->oid));
    Oid *children = ARENA_NEW_ARRAY(scratch, Oid, links.count);
    PartitionBound *bounds = ARENA_NEW_ARRAY(scratch, PartitionBound, links.count);
    int count = 0;
    list_for_each (const InheritsRow, link, &links) {
        if (read_bound(scan, scratch, parent, link->child, &bounds[count])) {
            children[count++] = link->child;
        }
    }
    return partition_bounds_build(backend, parent->partition_key, children, bounds, count);
}

/*
 * Returns false if a bound collides with another. That takes a reader who has not locked the
 * parent, and a sibling whose going has committed but has not been heard of yet.
 */
static bool settle_doubts(Backend *backend, CatalogScan *scan, Arena *scratch,
                          const Relation *parent, CachedBounds *cached)
{
    for (int i = 0; i < cached->doubt_count; i++) {
        cached->bounds = partition_bounds_remove(backend, cached->bounds, cached->in_doubt[i]);
    }
    for (int i = 0; i < cached->doubt_count; i++) {
        Oid child = cached->in_doubt[i];
        CatalogKey link = key_oid_number(INHERITS_BY_PARENT, parent->oid, child);
        PartitionBound bound;
        if (catalog_scan_find(scan, scratch, link) == NULL ||
            !read_bound(scan, scratch, parent, child, &bound)) {
            continue;
        }
        if (partition_bounds_find_overlap(cached->bounds, &bound) != NO_PARTITION) {
            return false;
        }
        cached->bounds = partition_bounds_add(backend, cached->bounds, child, &bound);
    }
    return true;
}

OUT_OF_LINE static void refresh(Backend *backend, const Relation *parent, CachedBounds *cached)
{
    Arena *scratch = arena_create_child(backend->arena);
    CatalogScan *scan = catalog_scan_create(backend, scratch);
    if (cached->bounds != NULL && !settle_doubts(backend, scan, scratch, parent, cached)) {
        partition_bounds_unpin(cached->bounds);
        cached->bounds = NULL;
    }
    if (cached->bounds == NULL) {
        cached->bounds = read_all(backend, scan, scratch, parent);
    }
    cached->doubt_count = 0;
    arena_destroy(scratch);
}

OUT_OF_LINE static CachedBounds *add(Backend *backend, Oid parent)
{
    CachedBounds *cached = caches_allocate(backend, sizeof(CachedBounds));
    cached->parent = parent;
    HASH_ADD(hh, backend->catalog->bounds, parent, sizeof(Oid), cached);
    return cached;
}

PartitionBounds *bounds_cache_get(Backend *backend, const Relation *parent)
{
    assert(parent->partition_key != NULL);
    CachedBounds *cached = find(backend, parent->oid);
    if (cached == NULL) {
        cached = add(backend, parent->oid);
    }
    if (cached->bounds == NULL || cached->doubt_count > 0) {
        refresh(backend, parent, cached);
    }
    return cached->bounds;
}
