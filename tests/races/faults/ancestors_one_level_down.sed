# Changes: engine/catalog/index_ancestors.c
# Area: cached ancestors
# Written: blind
# Caught by: --statement upsert-other-root --command new-root --depth plain
# Set: execlab.index_ancestors=cached_list
# Re-parenting an index invalidates its children's lists but not its grandchildren's. After a
# subtree of two levels is attached, its leaves have no arbiter for an upsert on the new root.
/^static void invalidate_subtree/,/^}/ {
s/partition_tree_members(/partition_tree_children(/
s/int i = 1;/int i = 0;/
}
