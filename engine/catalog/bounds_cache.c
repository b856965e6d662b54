/*
 * bounds_cache.c: partition bounds that follow changes one child at a time. In PostgreSQL:
 * partdesc.c, which reads every child again whenever one comes or goes.
 *
 * An invalidation says only that a child is in doubt. The next reader takes it out, and puts it
 * back if the catalog has it. Doing that twice is harmless, so it serves for a rollback too, and
 * for an ATTACH that the bounds already showed before its invalidation arrived. Whoever reads
 * bounds across a lock must pin them: pinned bounds are copied for a change, and others are changed
 * in place, which moves the positions of their partitions.
 *
 * A child whose concurrent detach is pending is kept apart, so that nothing is planned for it or
 * routed to it, while its range stays taken. Only a REPEATABLE READ transaction that began before
 * the detach keeps it among the others, until that transaction ends.
 */
#include "engine/catalog/bounds_cache.h"

#include "engine/catalog/caches.h"
#include "engine/catalog/oid_hash.h"
#include "engine/catalog/system_schema.h"
#include "engine/transaction/transaction.h"

enum {
    MOST_CHILDREN_IN_DOUBT = 64 /* Beyond this the bounds are read afresh. */
};

typedef struct CachedBounds {
    Oid parent;
    int doubt_count;
    PartitionBounds *bounds;
    PartitionBounds *departing; /* Of that child alone, or NULL. */
    UT_hash_handle hh;
    Oid in_doubt[MOST_CHILDREN_IN_DOUBT];
} CachedBounds;

static CachedBounds *find(const Backend *backend, Oid parent)
{
    CachedBounds *cached;
    HASH_FIND(hh, backend->catalog->bounds, &parent, sizeof(Oid), cached);
    return cached;
}

static void release(PartitionBounds **bounds)
{
    if (*bounds != NULL) {
        partition_bounds_unpin(*bounds);
        *bounds = NULL;
    }
}

static void forget(Backend *backend, CachedBounds *cached)
{
    HASH_DEL(backend->catalog->bounds, cached);
    release(&cached->bounds);
    release(&cached->departing);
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

/* Bringing one table's bounds up to date. */
typedef struct Refresh {
    Backend *backend;
    Arena *scratch;
    CatalogScan *scan;
    const Relation *parent;
    CachedBounds *cached;
} Refresh;

typedef struct Leftover {
    Backend *backend;
    Oid parent;
    Oid child;
} Leftover;

static void doubt_leftover(void *resource)
{
    const Leftover *leftover = resource;
    bounds_cache_note_change(leftover->backend, leftover->parent, leftover->child);
    caches_notify(leftover->backend, leftover->parent);
}

/* If this transaction's snapshot is older than the mark, the child stays until it ends. */
static bool stays_for_now(Backend *backend, const InheritsRow *link)
{
    const Snapshot *snapshot = backend->transaction->first_snapshot;
    const Heap *links = &backend->engine->catalog->heaps[PG_INHERITS];
    if (snapshot == NULL || heap_is_visible(backend, links, link->row_id, snapshot)) {
        return false;
    }
    Leftover *leftover = ARENA_NEW(backend->transaction_arena, Leftover);
    *leftover = (Leftover){backend, link->parent, link->child};
    arena_on_reset(backend->transaction_arena, doubt_leftover, leftover);
    return true;
}

/* False for a child that is set apart, or that this transaction has half made or half dropped. */
static bool read_bound(const Refresh *refresh, const InheritsRow *link, BoundClause *bound)
{
    const PartitionKey *key = refresh->parent->partition_key;
    const ClassRow *class =
        catalog_scan_find(refresh->scan, refresh->scratch, key_oid(CLASS_BY_OID, link->child));
    if (class == NULL || class->bound.is_null) {
        return false;
    }
    *bound = bound_clause_deserialize(refresh->scratch, key, class->bound);
    if (!link->is_detach_pending || stays_for_now(refresh->backend, link)) {
        return true;
    }
    release(&refresh->cached->departing);
    refresh->cached->departing =
        partition_bounds_build(refresh->backend, key, &link->child, bound, 1);
    return false;
}

static PartitionBounds *read_all(const Refresh *refresh)
{
    const Relation *parent = refresh->parent;
    Arena *scratch = refresh->scratch;
    release(&refresh->cached->departing);
    List links =
        catalog_scan_list(refresh->scan, scratch, key_oid(INHERITS_BY_PARENT, parent->oid));
    Oid *children = ARENA_NEW_ARRAY(scratch, Oid, links.count);
    BoundClause *bounds = ARENA_NEW_ARRAY(scratch, BoundClause, links.count);
    int count = 0;
    list_for_each (const InheritsRow, link, &links) {
        if (read_bound(refresh, link, &bounds[count])) {
            children[count++] = link->child;
        }
    }
    return partition_bounds_build(refresh->backend, parent->partition_key, children, bounds, count);
}

/*
 * Returns false if a bound collides with another. That takes a reader who has not locked the
 * parent, and a sibling whose going has committed but has not been heard of yet.
 */
static bool settle_doubts(const Refresh *refresh)
{
    Backend *backend = refresh->backend;
    CachedBounds *cached = refresh->cached;
    for (int i = 0; i < cached->doubt_count; i++) {
        Oid child = cached->in_doubt[i];
        cached->bounds = partition_bounds_remove(backend, cached->bounds, child);
        if (cached->departing != NULL && partition_bounds_oid(cached->departing, 0) == child) {
            release(&cached->departing);
        }
    }
    for (int i = 0; i < cached->doubt_count; i++) {
        CatalogKey key = key_oid_number(INHERITS_BY_PARENT, cached->parent, cached->in_doubt[i]);
        const InheritsRow *link = catalog_scan_find(refresh->scan, refresh->scratch, key);
        BoundClause bound;
        if (link == NULL || !read_bound(refresh, link, &bound)) {
            continue;
        }
        if (partition_bounds_find_overlap(cached->bounds, &bound) != NO_PARTITION) {
            return false;
        }
        cached->bounds = partition_bounds_add(backend, cached->bounds, link->child, &bound);
    }
    return true;
}

OUT_OF_LINE static void bring_up_to_date(Backend *backend, const Relation *parent,
                                         CachedBounds *cached)
{
    UNUSED uint64_t received = backend->catalog->invalidations_received;
    Arena *scratch = arena_create_child(backend->arena);
    Refresh refresh = {backend, scratch, catalog_scan_create(backend, scratch), parent, cached};
    if (cached->bounds != NULL && !settle_doubts(&refresh)) {
        release(&cached->bounds);
    }
    if (cached->bounds == NULL) {
        cached->bounds = read_all(&refresh);
    }
    assert(backend->catalog->invalidations_received == received); /* Else a doubt is lost here. */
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
        bring_up_to_date(backend, parent, cached);
    }
    return cached->bounds;
}

const PartitionBounds *bounds_cache_get_departing(Backend *backend, const Relation *parent)
{
    bounds_cache_get(backend, parent);
    return find(backend, parent->oid)->departing;
}

bool bounds_cache_has_lost_child(Backend *backend, Arena *arena, const Relation *parent,
                                 const Snapshot *snapshot)
{
    const PartitionBounds *departing = bounds_cache_get_departing(backend, parent);
    if (departing == NULL) {
        return false;
    }
    CatalogKey key = key_oid(INHERITS_BY_CHILD, partition_bounds_oid(departing, 0));
    const InheritsRow *link = catalog_scan_find(catalog_scan_create(backend, arena), arena, key);
    const Heap *links = &backend->engine->catalog->heaps[PG_INHERITS];
    return link == NULL || !heap_is_visible(backend, links, link->row_id, snapshot);
}
