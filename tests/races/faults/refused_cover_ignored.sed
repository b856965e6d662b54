# Changes: executor/startup/late_locking.c
# Area: pruning twice
# Written: blind
# Caught by: --statement bookmark-join --command reload:events_2 --depth plain
# A scan that is refused its cover still leaves its leaves to the pruning at run time, since it
# locks each on reaching it. That lock comes after the snapshot, so after waiting for TRUNCATE and a
# reload it sees the leaf empty, or its old file.
/^static bool begin_under_cover/,/^}/ s/return false;/late_locks_of(execution); return true;/
