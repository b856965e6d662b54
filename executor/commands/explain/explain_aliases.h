/* explain_aliases.h: a distinct name for each relation shown. In PostgreSQL: set_rtable_names. */
#pragma once

#include "executor/commands/explain/explain_writer.h"

/*
 * Fills in the writer's aliases and qualifiers. The second table called "a" is "a_1", and so are
 * partitions numbered after their table. One that stands in for its table keeps that table's name.
 */
void explain_choose_aliases(PlanWriter *writer);

/* How many leaves the plan has for the scan. This plans those that were left for their first use.
 */
int explain_count_leaves(PlanWriter *writer, const TableScanPlan *scan);

/* As PlanRelation: the leaves that survive start-up pruning, and perhaps any others that are open.
 */
List explain_shown_leaves(PlanWriter *writer, const TableScanPlan *scan, bool with_opened);
