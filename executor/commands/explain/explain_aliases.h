/* explain_aliases.h: a distinct name for each relation shown. In PostgreSQL: set_rtable_names. */
#pragma once

#include "executor/commands/explain/explain_writer.h"

/*
 * Fills in the writer's aliases and qualifiers. The second table called "a" is "a_1", and so are
 * partitions numbered after their table. One that stands in for its table keeps that table's name.
 */
void explain_choose_aliases(PlanWriter *writer);
