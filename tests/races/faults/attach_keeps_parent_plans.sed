# Changes: engine/catalog/cache_receiver.c
# Area: validity checks
# Written: blind
# Caught by: --statement select-all --command attach --depth plain
# A changed link invalidates the plans of the child and the bounds of the parent, but not the
# parent's plans. After ATTACH, a cached plan misses the new partition's rows.
/^static void forget_link/,/^}/ { /caches_notify(backend, parent);/d }
