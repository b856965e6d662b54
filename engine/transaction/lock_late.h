/*
 * lock_late.h: what the lock manager offers a statement that locks a partition only after it has
 * taken its snapshot. PostgreSQL has neither of these. The setting execlab.late_locking picks one.
 */
#pragma once

#include "engine/transaction/lock.h"

/* Readies what the setting needs. `find_parent` gives INVALID_OID for none, and takes no lock. */
void lock_start_late(Engine *engine, ParentFinder find_parent);

/*
 * While a cover is held, nobody else holds or awaits a lock on a descendant of `table` that
 * conflicts with the weak `mode`. It never waits, but returns false if somebody does now. Reads
 * invalidations, as lock_relation does. Counts: locks_acquired, locks_in_shared_table.
 */
bool lock_try_cover(Backend *backend, Oid table, LockMode mode);
void lock_release_cover(Backend *backend, Oid table, LockMode mode);

/* For ATTACH and DETACH CONCURRENTLY, which change a table's bounds with no strong lock on it. */
void lock_announce_bounds(Backend *backend, Oid table);

/* A moment in the history of strong locks. All released before it have been heard of. */
uint64_t lock_history_now(Backend *backend);

/* Whether a lock that conflicts with `mode` may have been released since that moment. */
bool lock_history_has_conflict(Backend *backend, uint64_t since, Oid relation, LockMode mode);
