# The survivors are locked, but nobody asks whether the plan went stale meanwhile.
/^static bool lock_survivors/,/^}/ s/return execution->plan->is_valid;/return true;/
