/* cache_messages.h: what a change to the catalog tells the caches of every connection. */
#pragma once

#include "engine/catalog/system_tables.h"
#include "engine/transaction/invalidation.h"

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

/* Sends what the coming or going of this row invalidates. An update is one of each. */
void cache_messages_send_row(Backend *backend, SystemTable table, const void *row);

/* Sends that the ancestors of `child` have changed, and with them the children of `parent`. */
void cache_messages_send_link(Backend *backend, Oid child, Oid parent);

/* What INVALIDATE_NAME carries. */
uint64_t cache_messages_hash_name(const char *name);
