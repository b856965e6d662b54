/*
 * caches.h: what one connection has cached of the catalog.
 *
 * Each write to a system table sends invalidations (cache_messages.c). The writer receives them
 * when its command ends, and again if it rolls back; others receive them after the commit, at their
 * next lock or transaction (cache_receiver.c). Two rules keep the caches right:
 *
 * - Receiving only forgets. It neither raises nor reads the catalog, since it also runs in an
 * abort.
 * - Filling an entry takes no lock, and so receives nothing. A change that the filling's snapshot
 *   misses is thus heard of afterwards, when the entry is there to be dropped. Were it heard of in
 *   between, the outdated entry would stay for good.
 */
#pragma once

#include "engine/base/number_map.h"
#include "engine/catalog/catalog.h"

#include <stdlib.h>

typedef struct BackendCatalog {
    struct CacheEntry *relations; /* These four are uthash tables. */
    struct SharedShape *shapes;
    struct CachedBounds *bounds;
    struct CachedName *names;
    NumberMap ancestors;   /* CachedAncestors, by index. */
    NumberMap sequences;   /* CachedSequence */
    NumberMap enum_labels; /* For each type, a List of EnumLabelRow in `enum_arena`. */
    Arena *enum_arena;

    Oid last_sequence;
    bool used_temporary;
    struct SearchPath *search_path;
    struct KnownRole *known_roles;
    void (*listener)(Backend *backend, Oid relation);
    uint64_t invalidations_received;
} BackendCatalog;

/* Tells the listener of relation.h. */
static inline void caches_notify(Backend *backend, Oid relation)
{
    if (backend->catalog->listener != NULL) {
        backend->catalog->listener(backend, relation);
    }
}

/* Zeroed memory for an entry, aligned to a cache line, which free() takes back. */
static inline void *caches_allocate(Backend *backend, size_t size)
{
    size_t whole_lines = (size + CACHE_LINE_SIZE - 1) / CACHE_LINE_SIZE * CACHE_LINE_SIZE;
    void *memory = aligned_alloc(CACHE_LINE_SIZE, whole_lines);
    if (memory == NULL) {
        memory_raise(backend);
    }
    return memset(memory, 0, whole_lines);
}
