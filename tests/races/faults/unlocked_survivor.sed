# The last partition that survives pruning is not locked.
/^static bool lock_survivors/,/^}/ s/i < survivors->count;/i < survivors->count - 1;/
