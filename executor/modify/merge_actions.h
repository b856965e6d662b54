/* merge_actions.h: what MERGE does with one row of its join. In PostgreSQL: ExecMerge. */
#pragma once

#include "executor/modify/modify.h"

/* The slots hold a row of the source, and the target's row that it matched or else NULLs. */
void merge_actions_run(Modify *modify);
