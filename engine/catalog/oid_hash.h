/* oid_hash.h: uthash for files whose tables are all keyed by OID, which one multiplication mixes.
 */
#pragma once

#include "engine/base/identifiers.h"

static inline unsigned oid_hash(const Oid *oid)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return (unsigned)(*oid * golden_ratio >> 32);
}

#define HASH_FUNCTION(key, length, hash) ((hash) = oid_hash(key))
#include <uthash.h>
