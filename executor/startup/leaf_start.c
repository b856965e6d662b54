/*
 * leaf_start.c: the setting execlab.leaf_start. In PostgreSQL: ExecInitAppend, which starts every
 * subplan that survives start-up pruning, although a join or a LIMIT may leave most of them idle.
 */
#include "executor/startup/leaf_start.h"

#include "engine/base/strategies.h"

static bool start_at_start_up(void)
{
    return false;
}

/* A scan that is bound to reach all of its leaves may as well start them at once. */
static bool start_when_reached(const TableScanPlan *scan)
{
    return scan->may_skip_leaves;
}

bool leaf_start_waits(const Backend *backend, const TableScanPlan *scan)
{
    bool waits = false;
    switch (strategy_leaf_start(&backend->settings)) {
    case LEAF_START_AT_START_UP:
        waits = start_at_start_up();
        break;
    case LEAF_START_WHEN_REACHED:
        waits = start_when_reached(scan);
        break;
    }
    return waits;
}
