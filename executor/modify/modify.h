/* modify.h: runs an INSERT, UPDATE, DELETE or MERGE. In PostgreSQL: nodeModifyTable.c. */
#pragma once

#include "executor/modify/modify_state.h"

/* Makes the execution's Modify nodes, and the result relations that are wanted at start-up. */
void modify_create_all(Execution *execution);

/* Runs the nodes that nobody has read. Then, with every row in place, it checks foreign keys. */
void modify_finish_all(Execution *execution);

/* For this folder. */

/* Fills `new_values` from `old_values`, or from NULLs if that is NULL, and the assignments. */
void modify_compute_row(Modify *modify, const Value *old_values, const List *assignments,
                        Value *new_values);

/* Checks and counts the new_values just stored in `leaf`. `old_values` is NULL for an insert. */
void modify_report_new_row(Modify *modify, const Relation *leaf, const Value *old_values);

void modify_insert_row(Modify *modify, const List *assignments);

/* Both change the row in the target's slot, unless another transaction got there first. */
RowOutcome modify_try_update(Modify *modify, RowChange *change, const List *assignments);
RowOutcome modify_try_delete(Modify *modify, RowChange *change);

/* Puts the newer version that `change` has locked in the slot, and says if it still qualifies. */
bool modify_recheck(Modify *modify, RowChange *change);
