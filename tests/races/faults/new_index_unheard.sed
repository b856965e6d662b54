# Changes: engine/catalog/cache_messages.c engine/catalog/cache_receiver.c
# Area: result relations
# Written: blind
# Caught by: --statement deep-insert --command create-unique-index:elsewhere_1 --depth plain
# A change of a table's indexes invalidates the table only in the connection that made it. Another
# that has the leaf cached builds result relations without a new index, and stores rows that the
# index lacks.
/^static void invalidate_table_of_index/,/^}/ s/invalidate_relation(backend, row->table);/send(backend, INVALIDATE_RELATION, row->table, 1);/
/case PG_INDEX:/,/break;/ s/invalidate_relation(backend, \(.*\));/send(backend, INVALIDATE_RELATION, \1, 1);/
/^static void receive/,/^}/ s/^    case INVALIDATE_RELATION:/&\n        if (message->detail == 1 \&\& cause == INVALIDATION_OTHER_COMMIT) { break; }/
