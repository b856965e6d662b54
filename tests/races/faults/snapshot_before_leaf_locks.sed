# Changes: executor/run/run.c
# Area: snapshots
# Caught by: --statement select --command reload:items_1 --depth plain
# The snapshot is taken when the statement starts, before the survivors are locked, and it is kept
# if the statement has to plan again.
/^static void start_nodes/,/^}/ { /execution->snapshot = /d }
/^static void start(/,/^}/ {
    s/^    for (;;) {/    const Snapshot *early = snapshot_for_statement(backend, execution->arena);\n&/
    s/start_nodes(.*;/execution->snapshot = early; &/
}
