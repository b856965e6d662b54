/* cache_receiver.c: what each cache forgets on an invalidation. In PostgreSQL: inval.c. */
#include "engine/catalog/cache_receiver.h"

#include "engine/catalog/bounds_cache.h"
#include "engine/catalog/cache_messages.h"
#include "engine/catalog/caches.h"
#include "engine/catalog/enum_types.h"
#include "engine/catalog/index_ancestors.h"
#include "engine/catalog/names.h"
#include "engine/catalog/roles.h"
#include "engine/catalog/sequence.h"

static void forget_relation(Backend *backend, Oid relation)
{
    relation_forget(backend, relation);
    index_ancestors_forget(backend, relation);
    sequence_forget_options(backend, relation);
    caches_notify(backend, relation);
}

/* The parent's entry stays, and so do its bounds: they will look at this one child again. */
static void forget_link(Backend *backend, Oid child, Oid parent)
{
    forget_relation(backend, child);
    if (parent != INVALID_OID) {
        bounds_cache_note_change(backend, parent, child);
        caches_notify(backend, parent);
    }
}

static void forget_everything(Backend *backend)
{
    relation_forget_all(backend);
    bounds_cache_forget_all(backend);
    index_ancestors_forget_all(backend);
    sequence_forget_all_options(backend);
    enum_types_forget_all(backend);
    role_forget_known(backend);
    schema_forget_search_path(backend);
    names_forget_all(backend);
}

/* Whether a change was made or undone, here or elsewhere, the caches only forget. */
static void receive(Backend *backend, const Invalidation *message, UNUSED InvalidationCause cause)
{
    backend->catalog->invalidations_received++;
    switch ((InvalidationKind)message->kind) {
    case INVALIDATE_OVERFLOW:
    case INVALIDATE_TYPES:
        forget_everything(backend);
        break;
    case INVALIDATE_RELATION:
        forget_relation(backend, message->object);
        break;
    case INVALIDATE_LINK:
        forget_link(backend, message->object, message->detail);
        break;
    case INVALIDATE_BOUNDS:
        bounds_cache_forget(backend, message->object);
        break;
    case INVALIDATE_NAME:
        names_forget(backend, (uint64_t)message->object << 32 | message->detail);
        break;
    case INVALIDATE_SEARCH_PATH:
        schema_forget_search_path(backend);
        break;
    case INVALIDATE_SCHEMA_ACCESS:
        schema_forget_search_path(backend);
        names_forget_all(backend);
        break;
    case INVALIDATE_ROLES:
        role_forget_known(backend);
        schema_forget_search_path(backend);
        break;
    }
}

static void detach(void *resource)
{
    Backend *backend = resource;
    relation_set_listener(backend, NULL);
    forget_everything(backend);
}

void catalog_attach(Backend *backend)
{
    backend->catalog = ARENA_NEW(backend->connection_arena, BackendCatalog);
    backend->catalog->enum_arena = arena_create_child(backend->connection_arena);
    role_attach(backend);
    schema_attach(backend);
    arena_on_reset(backend->connection_arena, detach, backend);
    invalidation_set_handler(backend, receive);
}
