/* leaf_start.h: when the scan of a leaf is started. */
#pragma once

#include "planner/plan/plan.h"

/* Whether this scan starts each leaf only on reaching it. If not, no lock of it can be late. */
bool leaf_start_waits(const Backend *backend, const TableScanPlan *scan);
