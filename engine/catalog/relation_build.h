/* relation_build.h: reads a relation from the system tables, for the cache in relation.c. */
#pragma once

#include "engine/catalog/relation.h"

/*
 * NULL if there is no such relation; raises for an index. The result and its names, indexes and
 * array of defaults are in `scratch`. All else is shared or is in *kept_details, a child of
 * `scratch` that is made only if needed, which for a plain leaf it is not.
 */
const Relation *relation_build(Backend *backend, Arena *scratch, Oid oid, Arena **kept_details);
