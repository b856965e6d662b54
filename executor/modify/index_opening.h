/* index_opening.h: when a result relation opens the indexes that it has to maintain. */
#pragma once

#include "executor/modify/modify_state.h"

/* Whatever this leaves closed, the row writer opens for the leaf's first row. */
void index_opening_at_build(const Modify *modify, ResultRelation *result);
