# Changes: executor/write/routing.c
# Area: routing
# Caught by: --statement deep-insert --command create-unique-index:elsewhere_1 --depth plain
# A partition that a row is routed to is not locked.
/^static Route \*open_child/,/^}/ s/LOCK_ROW_EXCLUSIVE/LOCK_NONE/
