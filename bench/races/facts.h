/* facts.h: the values of a pattern's {placeholders}, for one table and one statement. */
#pragma once

#include "bench/races/survey.h"

/* Definitions for scenario_fill_in. A fact that this table does not have is empty. */
List facts_gather(Arena *arena, const Scenario *scenario, const RaceStatement *statement,
                  const SurveyedTable *table, const List *all_tables);
