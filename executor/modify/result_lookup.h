/* result_lookup.h: how a scanned row finds the result relation of the leaf that it came from. */
#pragma once

#include "executor/modify/modify.h"

/* Prepare for rows from one leaf, or from any. Counts: result_map_entries. */
void result_lookup_enter(Modify *modify, int position);
void result_lookup_enter_all(Modify *modify);

ResultRelation *result_lookup_find(Modify *modify, const Value *row);
