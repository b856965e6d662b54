/* caches.c: which rows invalidate which caches. In PostgreSQL: inval.c. */
#include "engine/catalog/caches.h"

#include "engine/catalog/names.h"
#include "engine/transaction/invalidation.h"

#include <stdlib.h>

typedef enum InvalidationKind {
    INVALIDATE_OVERFLOW = INVALIDATE_EVERYTHING,
    INVALIDATE_RELATION,      /* object: a table, sequence or index. */
    INVALIDATE_LINK,          /* object: a table or index; detail: its old or new parent. */
    INVALIDATE_BOUNDS,        /* object: a partitioned table that came or went. */
    INVALIDATE_NAME,          /* object and detail: the halves of a relation name's hash. */
    INVALIDATE_SEARCH_PATH,   /* A temporary schema came or went. */
    INVALIDATE_SCHEMA_ACCESS, /* Any other schema or its grants changed. */
    INVALIDATE_ROLES,
    INVALIDATE_TYPES, /* An enum or its labels changed, which any plan may have read. */
} InvalidationKind;

static void send(Backend *backend, InvalidationKind kind, Oid object, Oid detail)
{
    invalidation_register(backend,
                          (Invalidation){.kind = kind, .object = object, .detail = detail});
}

static void invalidate_relation(Backend *backend, Oid relation)
{
    send(backend, INVALIDATE_RELATION, relation, INVALID_OID);
}

void caches_invalidate_link(Backend *backend, Oid child, Oid parent)
{
    send(backend, INVALIDATE_LINK, child, parent);
}

/* An index is cached as a part of its table. */
static void invalidate_table_of_index(Backend *backend, Oid index)
{
    const IndexRow *row = catalog_find(backend, backend->arena, key_oid(INDEX_BY_OID, index));
    if (row != NULL) {
        invalidate_relation(backend, row->table);
    }
}

static void invalidate_class(Backend *backend, const ClassRow *row)
{
    uint64_t hash = names_hash(row->name);
    send(backend, INVALIDATE_NAME, (Oid)(hash >> 32), (Oid)hash);
    invalidate_relation(backend, row->oid);
    if (relation_kind_is_index(row->kind)) {
        invalidate_table_of_index(backend, row->oid);
    }
}

static void invalidate_constraint(Backend *backend, const ConstraintRow *row)
{
    invalidate_relation(backend, row->table);
    if (row->referenced_table != INVALID_OID) {
        invalidate_relation(backend, row->referenced_table);
    }
}

static void invalidate_grant(Backend *backend, const GrantRow *row)
{
    if (row->is_on_schema) {
        send(backend, INVALIDATE_SCHEMA_ACCESS, INVALID_OID, INVALID_OID);
    } else {
        invalidate_relation(backend, row->object);
    }
}

/* A temporary schema comes and goes with its connection, which must not cost others their plans. */
static void invalidate_schema(Backend *backend, const NamespaceRow *row)
{
    bool is_temporary = schema_name_is_temporary(row->name);
    InvalidationKind kind = is_temporary ? INVALIDATE_SEARCH_PATH : INVALIDATE_SCHEMA_ACCESS;
    send(backend, kind, INVALID_OID, INVALID_OID);
}

void caches_invalidate_row(Backend *backend, SystemTable table, const void *row)
{
    switch (table) {
    case PG_CLASS:
        invalidate_class(backend, row);
        break;
    case PG_ATTRIBUTE:
        invalidate_relation(backend, ((const AttributeRow *)row)->table);
        break;
    case PG_INDEX:
        invalidate_relation(backend, ((const IndexRow *)row)->table);
        break;
    case PG_INHERITS: {
        const InheritsRow *link = row;
        caches_invalidate_link(backend, link->child, link->parent);
        break;
    }
    case PG_PARTITIONED_TABLE: {
        const PartitionedTableRow *key = row;
        invalidate_relation(backend, key->table);
        send(backend, INVALIDATE_BOUNDS, key->table, INVALID_OID);
        break;
    }
    case PG_CONSTRAINT:
        invalidate_constraint(backend, row);
        break;
    case PG_TRIGGER:
        invalidate_relation(backend, ((const TriggerRow *)row)->table);
        break;
    case PG_SEQUENCE:
        invalidate_relation(backend, ((const SequenceRow *)row)->oid);
        break;
    case PG_NAMESPACE:
        invalidate_schema(backend, row);
        break;
    case PG_AUTHID:
    case PG_AUTH_MEMBERS:
        send(backend, INVALIDATE_ROLES, INVALID_OID, INVALID_OID);
        break;
    case PG_GRANT:
        invalidate_grant(backend, row);
        break;
    case PG_VIEW_QUERY:
        invalidate_relation(backend, ((const ViewRow *)row)->oid);
        break;
    case PG_ENUM_TYPE:
    case PG_ENUM:
        send(backend, INVALIDATE_TYPES, INVALID_OID, INVALID_OID);
        break;
    case PG_DEPEND:
    case PG_DESCRIPTION:
    case SYSTEM_TABLE_COUNT:
        break;
    }
}

void relation_set_listener(Backend *backend, RelationListener listener)
{
    backend->catalog->listener = listener;
}

void caches_notify(Backend *backend, Oid relation)
{
    if (backend->catalog->listener != NULL) {
        backend->catalog->listener(backend, relation);
    }
}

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
    index_ancestors_detach(backend);
    sequence_detach(backend);
}

void catalog_attach(Backend *backend)
{
    backend->catalog = ARENA_NEW(backend->connection_arena, BackendCatalog);
    role_attach(backend);
    schema_attach(backend);
    arena_on_reset(backend->connection_arena, detach, backend);
    invalidation_set_handler(backend, receive);
}

void *caches_allocate(Backend *backend, size_t size)
{
    size_t whole_lines = (size + CACHE_LINE_SIZE - 1) / CACHE_LINE_SIZE * CACHE_LINE_SIZE;
    void *memory = aligned_alloc(CACHE_LINE_SIZE, whole_lines);
    if (memory == NULL) {
        memory_raise(backend);
    }
    return memset(memory, 0, whole_lines);
}
