/* result_lookup.h: how a scanned row finds the result relation of the leaf that it came from. */
#pragma once

#include "executor/modify/modify_state.h"

/*
 * Prepares for rows from any of `candidates`, which are PlanRelation, or with NULL from any leaf of
 * the target. Counts: result_map_entries.
 */
void result_lookup_start(Modify *modify, const List *candidates);

/* The position of the row's leaf in the range table. */
int result_lookup_find(Modify *modify, const Value *row);
