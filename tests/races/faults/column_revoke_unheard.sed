# Changes: engine/catalog/cache_messages.c engine/catalog/cache_receiver.c
# Area: permissions
# Written: blind
# Caught by: --statement select --command revoke-columns:items --depth plain
# A change of a column's grants invalidates the table only in the connection that made it. Another
# that has the table cached goes on reading a column whose right was revoked.
/^static void invalidate_grant/,/^}/ s/invalidate_relation(backend, row->object);/send(backend, INVALIDATE_RELATION, row->object, row->column != NO_COLUMN);/
/^static void receive/,/^}/ s/^    case INVALIDATE_RELATION:/&\n        if (message->detail == 1 \&\& cause == INVALIDATION_OTHER_COMMIT) { break; }/
