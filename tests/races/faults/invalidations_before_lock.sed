# Changes: engine/transaction/lock.c
# Area: locking order
# Written: blind
# Caught by: --statement upsert-root --command move-middle --depth plain
# Invalidations are read before a lock is taken, not after. A statement that waited for DDL finds
# its plan valid, and uses a dropped index, a replaced file or an old row layout.
/^static inline bool acquire_relation/,/^}/ {
/invalidation_accept(backend);/d
s/^\( *\)injection_point(backend, INJECTION_BEFORE_LOCK);/\1invalidation_accept(backend);\n&/
}
