# Changes: engine/catalog/cache_receiver.c
# Area: cached ancestors
# Written: blind
# Caught by: --statement upsert-other-root --command move-middle --depth overflow
# When the invalidation queue has overflowed, every cache is emptied but that of index ancestors. A
# subtree attached during the overflow has no arbiter for an upsert on its new root.
/^static void forget_everything/,/^}/ { /index_ancestors_forget_all/d }
