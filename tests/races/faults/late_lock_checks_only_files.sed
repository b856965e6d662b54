# Changes: executor/startup/late_locking.c
# Area: validity checks
# Caught by: --statement update-by-subquery --command create-unique-index:items_1 --depth plain
# Set: execlab.late_locking=first_visit
# Allow: 40001
# A leaf is locked when a rescan first visits it, and only its file and the scanned index are
# compared with the plan's. A new index or rule goes unseen.
/^static void check_first_visit/,/^}/ c\
static void check_first_visit(Execution *execution, const PlanRelation *entry)\
{\
    if (!lock_history_has_conflict(execution->backend, execution->late_locks->since, entry->oid,\
                                   LOCK_ACCESS_SHARE)) {\
        return; /* Only AccessExclusive can replace a file or drop an index. */\
    }\
    late_locking_give_up(execution);\
}
