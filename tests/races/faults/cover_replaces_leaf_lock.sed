# Changes: executor/startup/late_locking.c
# Area: locking order
# Written: blind
# Caught by: --statement batch --command add-check:events_2 --depth plain
# Under a cover a leaf needs no lock of its own, so it gets none. But the cover ends with the
# statement, and a rewrite of the leaf can then run before the writer commits, and lose its changes.
/^void late_locking_reach/,/^}/ s/^    lock_relation(.*;/    if (execution->late_locks->covered.count == 0) { & }/
