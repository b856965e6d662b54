/* fk_lookup.h: which tables reference those that are about to be emptied. */
#pragma once

#include "engine/base/backend.h"
#include "engine/base/list.h"

/*
 * The tables outside `tables` that have a foreign key to one of them, or to an ancestor of one,
 * sorted by OID, in `arena`. Takes no lock. Counts: constraint_rows_read.
 */
OidList fk_lookup(Backend *backend, Arena *arena, const OidList *tables);
