/* relation_build.h: reads a relation from the system tables, for the cache in relation.c. */
#pragma once

#include "engine/catalog/relation.h"

/*
 * NULL if there is no such relation; raises for an index. The result and its names, indexes and
 * array of defaults are in `scratch`. All else is in `details`, or is shared and pinned by it.
 */
const Relation *relation_build(Backend *backend, Arena *scratch, Oid oid, Arena *details);
