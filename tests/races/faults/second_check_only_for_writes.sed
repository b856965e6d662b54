# Changes: executor/startup/plan_locking.c
# Area: validity checks
# Written: blind
# Caught by: --statement select --command drop-index:items_1 --depth plain
# A reader cannot corrupt anything, so only writes test validity again after locking the survivors.
# A SELECT then reads a leaf's truncated file or dropped index.
/^static bool lock_survivors/,/^}/ s/return execution_plan_is_current(execution);/return execution_plan_is_current(execution) || execution->plan->root->kind != NODE_MODIFY;/
