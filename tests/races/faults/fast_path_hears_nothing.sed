# Changes: engine/transaction/lock.c
# Area: locking order
# Written: blind
# Caught by: --statement deep-insert --command create-unique-index:elsewhere_1 --depth plain
# A fast-path lock waited for nobody, so it skips reading invalidations. DDL that committed since
# the transaction began goes unseen: an index made meanwhile gets no entries.
/^static inline bool acquire_relation/,/^}/ s/invalidation_accept(backend);/if (!local->is_fast_path) { invalidation_accept(backend); }/
