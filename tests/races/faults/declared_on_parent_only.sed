# Changes: engine/transaction/lock_late.c
# Area: locking order
# Written: blind
# Caught by: --statement deep-delete-by-subquery --command reload:north_2 --depth plain
# A strong lock is declared on the leaf's parent, but not above it. A late scan of the grandparent
# does not hold off TRUNCATE and a reload, and sees the leaf empty.
/^bool lock_declare/,/^}/ s/above = find_parent(backend, above))/above = INVALID_OID)/
