# Changes: executor/write/routing.c
# Area: routing
# Caught by: --statement deep-insert --command split:elsewhere --depth plain
# A row that is routed to the default partition is not tested against the bounds again, although
# ATTACH may have taken its key before the default was locked.
/^static Route \*open_child/,/^}/ s/child->must_check_bounds = /&false \&\& /
