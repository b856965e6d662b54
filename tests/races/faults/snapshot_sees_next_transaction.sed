# Changes: engine/transaction/snapshot.c
# Area: snapshots
# Written: blind
# Caught by: --statement join --command rewrite-rows:items --depth plain
# The snapshot's upper bound is off by one. The first transaction to begin after it becomes visible
# when it commits, so a running scan sees half of that transaction.
/^static bool had_ended/,/^}/ s/id >= snapshot->first_unseen/id > snapshot->first_unseen/
