# Changes: executor/modify/merge_actions.c
# Area: result relations
# Caught by: --statement merge-all-pruned --command create-index:jobs_2 --depth plain
# MERGE takes its WHEN NOT MATCHED clauses from the first result relation that survives pruning.
# When all are pruned there is none, and the row is not inserted.
/^void merge_actions_run/,/^}/ s/const MergeAction \*action = choose_action(modify, false);/\
        Execution *execution = modify->node.execution;\
        const TableScanPlan *scan = modify->plan->target_scan;\
        bool has_first = !scan->is_pruned || execution_scan_is_late(execution, scan) ||\
                         execution_survivors(execution, scan)->count > 1;\
        const MergeAction *action = has_first ? choose_action(modify, false) : NULL;/
