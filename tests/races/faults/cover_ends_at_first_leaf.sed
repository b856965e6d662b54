# Changes: executor/startup/late_locking.c
# Area: pruning twice
# Written: blind
# Caught by: --statement join --command reload:items_default --depth plain
# The cover is released once the scan has locked a leaf, as if pruning were over by then. A leaf
# that a later pass prunes to can have been truncated and reloaded since the snapshot, and is seen
# as empty.
/^void late_locking_reach/,/^}/ s/^    lock_relation(.*;/&\n    if (!entry->is_partitioned) {\n        list_for_each (const PlanRelation, root, \&execution->late_locks->covered) { lock_release_cover(execution->backend, root->oid, root->lock_mode); }\n        execution->late_locks->covered = (List){0};\n    }/
