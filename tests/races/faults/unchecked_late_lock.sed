# Changes: executor/startup/late_locking.c
# Area: locking order
# Caught by: --statement update-by-subquery --command create-unique-index:items_1 --depth plain
# Leaves are locked when they are reached, but the parent's cover is given back at once, so nothing
# vouches for them.
/^static bool begin_under_cover/,/^}/ s/list_append(execution->arena, &late_locks_of(execution)->covered, root);/late_locks_of(execution); lock_release_cover(execution->backend, root->oid, root->lock_mode);/
