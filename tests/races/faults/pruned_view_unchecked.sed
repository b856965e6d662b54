# Changes: executor/startup/permission_check.c
# Area: permissions
# Caught by: --statement view-all-pruned --command revoke:open_jobs --depth plain
# The deferred check of a view waits until a leaf below it is opened. When all are pruned, a user
# with no right to the view gets an empty answer in place of an error.
/^static void check_unopened_tables/,/^}/ s/check_once(execution, plan->named.items\[i\]);/\
        const PlanRelation *entry = plan->named.items[i];\
        bool has_leaf = plan->pruned_scans.count == 0 || execution->survivors[0].is_late ||\
                        execution->survivors[0].listed.count > 1;\
        if (has_leaf || plan_source(plan, entry->slot)->table->view == NULL) {\
            check_once(execution, entry);\
        }/
