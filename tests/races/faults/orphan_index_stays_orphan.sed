# Changes: engine/catalog/index_ancestors.c
# Area: cached ancestors
# Written: blind
# Caught by: --statement upsert-root --command attach-index-and-drop-old --depth plain
# An invalidation drops only links that exist, so the cached fact that an index has no parent
# outlives its attachment. ON CONFLICT then finds no arbiter in the leaf, and raises a duplicate
# key.
/^void index_ancestors_forget(/,/^}/ s/if (cached != NULL)/if (cached != NULL \&\& cached->parent != NULL)/
