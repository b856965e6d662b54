/* row_marks.h: how FOR UPDATE and its kin get from a scanned row to the leaf that holds it. */
#pragma once

#include "executor/startup/execution.h"

/* Builds the marks that the strategy wants, which locks their leaves. Counts: row_marks_built. */
void row_marks_start(Execution *execution);

/* The leaf of the slot's current row, which must be a stored one, and its place there. */
const OpenRelation *row_marks_find(const Execution *execution, int slot, RowId *row);
