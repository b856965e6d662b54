# Changes: executor/startup/plan_locking.c
# Area: locking order
# Written: blind
# Caught by: --statement select-twice --command truncate:items_2 --depth plain
# Only the survivors of the first pruned scan are locked. In a join of two pruned scans, the other
# one's leaves are read with no lock, beside TRUNCATE or DROP INDEX.
/^static bool lock_survivors/,/^}/ s/scan < execution->plan->pruned_scans.count/scan < 1 \&\& &/
