/* ordered_scan.h: a table scan whose plan promises an order. */
#pragma once

#include "executor/nodes/leaf_walk.h"

typedef struct OrderedScan OrderedScan;

/* `walk` must have been started. */
OrderedScan *ordered_scan_create(LeafWalk *walk);

void ordered_scan_rewind(OrderedScan *scan);
bool ordered_scan_next(OrderedScan *scan);
