/* truncate.h: finding the tables that reference those that are about to be emptied. */
#pragma once

#include "engine/base/backend.h"
#include "engine/base/list.h"

/* Raises 0A000 if another table references one of these. In PostgreSQL: heap_truncate_check_FKs. */
void truncate_check_references(Backend *backend, const OidList *tables, bool is_on_commit);

/*
 * The tables outside `tables` that have a foreign key to one of them, or to an ancestor of one,
 * sorted by OID, in `arena`. Takes no lock. Counts: constraint_rows_read.
 */
OidList fk_lookup(Backend *backend, Arena *arena, const OidList *tables);

/*
 * The tables that reference those gathered so far, of which the ones from `first_new` on have not
 * been looked up before. The result is in backend->arena, and may repeat gathered tables.
 */
OidList cascade_lookup(Backend *backend, const OidList *gathered, int first_new);
