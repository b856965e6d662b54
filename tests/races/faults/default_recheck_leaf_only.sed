# Changes: executor/write/routing.c
# Area: routing
# Written: blind
# Caught by: --statement deep-insert --command split:elsewhere --depth plain
# The default partition's bounds are checked again only if it is a leaf. With a partitioned default,
# a row routed beside ATTACH lands under the default although its key is now the new partition's.
s/child->must_check_bounds = position ==/child->must_check_bounds = child->result != NULL \&\& position ==/
