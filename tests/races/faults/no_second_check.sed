# Changes: executor/startup/plan_locking.c
# Area: validity checks
# Caught by: --statement select --command drop-index:items_1 --depth plain
# The survivors are locked, but nobody asks whether the plan went stale meanwhile.
/^static bool lock_survivors/,/^}/ s/return execution_plan_is_current(execution);/return true;/
