# Changes: executor/write/routing.c
# Area: locking order
# Written: blind
# Caught by: --statement deep-insert --command add-foreign-key:elsewhere_1 --depth plain
# A leaf that a row is routed to gets only a reader's lock, since the parent has the writer's.
# CREATE INDEX on the leaf no longer waits for the writer, and the new index can miss its rows.
/^static Route \*open_child/,/^}/ s/LOCK_ROW_EXCLUSIVE/LOCK_ACCESS_SHARE/
