# Changes: executor/run/run.c
# Area: pruning twice
# Written: blind
# Caught by: --statement select --command drop-index:items_1 --depth plain
# So as not to prune twice, a statement that starts again on the same plan keeps its first
# survivors. But pruning is also what plans a spoiled leaf anew, so it reads the leaf's old file or
# a dropped index.
/^static bool lock_and_prune/,/^}/ s/^    execution_prune(execution);/    if (execution->survivors == NULL) { execution_prune(execution); } else { execution->spoiled_count = execution->plan->range_table.spoiled_count; }/
/^static void start(/,/^}/ {
s/^    for (;;) {/    const Plan *last_plan = NULL;\n    ScanSurvivors *last_survivors = NULL;\n&/
s/^        if (lock_and_prune(.*{/        if (plan == last_plan) { execution->survivors = last_survivors; }\n&/
s/^        late_locking_end(execution);/        last_plan = plan;\n        last_survivors = execution->late_locks == NULL ? execution->survivors : NULL;\n&/
}
