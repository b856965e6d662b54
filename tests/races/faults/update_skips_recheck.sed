# Changes: executor/modify/modify.c
# Area: result relations
# Written: blind
# Caught by: --statement update --command write-then-rule:items_1 --depth plain
# After waiting for another writer, an UPDATE or DELETE takes the row's newest version without
# testing the WHERE clause on it, and changes a row that no longer matches.
/bool modify_recheck(/,/^}/ s/return node_accepts(.*;/return true;/
