/* caches.h: the catalog's own state, and how an invalidation reaches each cache of it. */
#pragma once

#include "engine/catalog/catalog.h"

/* The system tables' files and layouts never change, so reading them needs no cache. */
typedef struct SharedCatalog {
    Heap heaps[SYSTEM_TABLE_COUNT];
    Btree trees[SYSTEM_INDEX_COUNT];
} SharedCatalog;

/*
 * No cache takes a lock or reads invalidations while it builds an entry. So a change that the
 * build's snapshot misses is always heard of afterwards, when the entry is there to be dropped.
 */
typedef struct BackendCatalog {
    struct CacheEntry *relations; /* These six are uthash tables. */
    struct SharedShape *shapes;
    struct CachedBounds *bounds;
    struct CachedName *names;
    struct CachedAncestors *ancestors;
    struct CachedSequence *sequences;
    struct CachedEnum *enums;

    Oid last_sequence;
    bool used_temporary;
    struct SearchPath *search_path;
    struct KnownRole *known_roles;
    RelationListener listener;
    uint64_t invalidations_received;
} BackendCatalog;

/* Tells the listener of relation.h. */
void caches_notify(Backend *backend, Oid relation);

/* Zeroed memory for an entry, aligned to a cache line, which free() takes back. */
void *caches_allocate(Backend *backend, size_t size);

/* The rest is what each cache does on an invalidation. None of it raises or reads the catalog. */
void relation_forget(Backend *backend, Oid oid);
void relation_forget_all(Backend *backend);

void bounds_cache_note_change(Backend *backend, Oid parent, Oid child);
void bounds_cache_forget(Backend *backend, Oid parent);
void bounds_cache_forget_all(Backend *backend);

uint64_t names_hash(const char *name);
void names_forget(Backend *backend, uint64_t name_hash);
void names_forget_all(Backend *backend);

void index_ancestors_forget(Backend *backend, Oid index);
void index_ancestors_forget_all(Backend *backend);
void index_ancestors_detach(Backend *backend);

void sequence_forget_options(Backend *backend, Oid sequence);
void sequence_forget_all_options(Backend *backend);
void sequence_detach(Backend *backend);

void enum_types_forget_all(Backend *backend);

void schema_attach(Backend *backend);
void schema_forget_search_path(Backend *backend);

void role_attach(Backend *backend);
void role_forget_known(Backend *backend);
