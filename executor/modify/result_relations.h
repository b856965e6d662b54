/* result_relations.h: when an UPDATE or DELETE builds the state for each leaf of its target. */
#pragma once

#include "executor/modify/modify_state.h"

/* Builds those that the strategy wants before any row, which locks their leaves. */
void result_relations_start(Modify *modify);

/* The result relation for a row that the target's scan has yielded, built now if need be. */
ResultRelation *result_relations_find(Modify *modify, const Value *row);
