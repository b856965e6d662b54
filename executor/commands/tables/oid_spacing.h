/* oid_spacing.h: keeps consecutive tables' OIDs as far apart as PostgreSQL 18 does. */
#pragma once

#include "engine/catalog/relation.h"

/* Call it once the new table has its columns and their defaults. */
void oid_spacing_follow_table(Backend *backend, const ClassRow *table);
