# Changes: engine/transaction/lock_late.c
# Area: locking order
# Caught by: --statement deep-read-twice --command detach-concurrently:north_2 --depth plain
# ATTACH and DETACH CONCURRENTLY do not declare themselves to a cover. A scan that reaches a lower
# level after its snapshot gains or loses a partition there.
/^void lock_announce_bounds/,/^}/ s/lock_declare(backend, table, LOCK_ACCESS_EXCLUSIVE, true);//
