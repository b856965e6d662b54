# Changes: executor/commands/partitions/partitions.c executor/commands/common/rows.c
# Area: locking order
# Written: blind
# Caught by: --statement deep-insert --command attach-region --depth plain
# ATTACH only reads the default partition, so it takes a reader's lock on it. A row that a running
# INSERT puts there escapes the check, and is then in a partition that pruning never looks in for
# it.
/^Oid rows_lock_default_partition/,/^}/ s/LOCK_ACCESS_EXCLUSIVE/LOCK_ACCESS_SHARE/
/^static void check_rows_in_bounds/,/^}/ s/LOCK_ACCESS_EXCLUSIVE/LOCK_ACCESS_SHARE/
