/* depth.h: how deep a parse tree can be, told from its tokens before the parser sees them. */
#pragma once

#include "planner/parse/parse_nodes.h"

/* An upper bound, in levels of at most two messages each. A flat list of any length is shallow. */
int depth_bound(Arena *arena, const PgQuery__ScanResult *tokens);
