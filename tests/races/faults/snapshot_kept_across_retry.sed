# Changes: executor/run/run.c
# Area: snapshots
# Written: blind
# Caught by: --statement select --command reload:items_1 --depth plain
# A statement that starts again on a stale plan keeps a snapshot from before its first attempt.
# After TRUNCATE and a reload, or a rewrite, it sees a leaf as empty that never was.
/^static void start(/,/^}/ {
s/^    for (;;) {/    const Snapshot *kept = NULL;\n    bool is_retry = false;\n&/
s/^        if (lock_and_prune(.*{/        if (kept == NULL) { kept = snapshot_for_statement(backend, execution->arena); }\n&/
s/^            start_nodes(.*;/&\n            if (is_retry) { execution->snapshot = kept; }/
s/^        backend_check_interrupts(backend);/        is_retry = true;\n&/
}
