/* oid_hash.h: uthash with a one-multiplication hash, for files whose keys are all OIDs. */
#pragma once

#include "engine/base/identifiers.h"

static inline unsigned oid_hash(const Oid *oid)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return (unsigned)(*oid * golden_ratio >> 32);
}

#define HASH_FUNCTION(key, length, hash) ((hash) = oid_hash(key))
#include <uthash.h>
