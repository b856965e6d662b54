/* result_relations.h: when an UPDATE or DELETE builds the state for each leaf of its target. */
#pragma once

#include "executor/modify/modify.h"

/* Builds those that the strategy wants before any row, and has them entered for look-up. */
void result_relations_start(Modify *modify);

/* The result relation for the leaf at that position, built now if need be. */
ResultRelation *result_relations_get(Modify *modify, int position);
