/* cache_messages.c: which rows send which invalidations. In PostgreSQL: inval.c. */
#include "engine/catalog/cache_messages.h"

#include "engine/catalog/catalog.h"

static void send(Backend *backend, InvalidationKind kind, Oid object, Oid detail)
{
    invalidation_register(backend,
                          (Invalidation){.kind = kind, .object = object, .detail = detail});
}

static void invalidate_relation(Backend *backend, Oid relation)
{
    send(backend, INVALIDATE_RELATION, relation, INVALID_OID);
}

void cache_messages_send_link(Backend *backend, Oid child, Oid parent)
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

uint64_t cache_messages_hash_name(const char *name)
{
    return type_hash(TYPE_TEXT, value_from_string(name), 0);
}

static void invalidate_class(Backend *backend, const ClassRow *row)
{
    uint64_t hash = cache_messages_hash_name(row->name);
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

void cache_messages_send_row(Backend *backend, SystemTable table, const void *row)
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
        cache_messages_send_link(backend, link->child, link->parent);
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
