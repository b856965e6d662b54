/* study_verdicts.h: what a study's report says about races. */
#pragma once

#include "engine/base/list.h"

/*
 * Explores the statements of the sweeps' run scripts, and the stock scenarios, under each variant.
 * Returns Definitions: a sentence for each variant's name, and then one for each statement. The
 * scenarios that it makes are left in `folder`, so that a race can be replayed.
 */
List study_verdicts_gather(Arena *arena, const List *sweeps, const char *folder);
