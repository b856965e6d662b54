/*
 * lock_census.h: counts the locks that a script holds, on a server that has only pg_locks to tell.
 * It is a link in front of another, which keeps each statement's transaction open for a look.
 */
#pragma once

#include "bench/database/link.h"

typedef struct LockCensus {
    Link link;
    Link *inner;
    int most_held; /* Locks on relations, after any one statement. */
} LockCensus;

LockCensus *lock_census_create(Link *inner);

/* Hands any failure on to the inner link, and returns that. */
Link *lock_census_end(LockCensus *census);
