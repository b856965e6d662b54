# Changes: executor/write/foreign_key_check.c
# Area: snapshots
# Written: blind
# Caught by: --statement delete --command add-foreign-key-to:items_1 --depth repeatable-read
# The search for rows that still reference a deleted key uses the transaction's snapshot. Under
# REPEATABLE READ it misses a reference committed since, which is left an orphan.
/^void reference_require_unused/,/^}/ s/snapshot_latest/snapshot_for_statement/
