# Changes: executor/startup/plan_locking.c
# Area: locking order
# Caught by: --statement select --command drop-index:items_1 --depth plain
# The first partition that survives pruning is not locked.
/^static bool lock_survivors/,/^}/ s/listed, 1)/listed, 2)/
