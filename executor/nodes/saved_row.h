/* saved_row.h: a copy of some slots' current rows, for the nodes that must hold rows back. */
#pragma once

#include "executor/startup/execution.h"

typedef struct SavedRow SavedRow;

/* Copies only the columns that the plan reads. */
const SavedRow *saved_row_create(const Execution *execution, Arena *arena, const Bitset *slots);

const SavedRow *saved_row_copy(const Execution *execution, Arena *arena, const SavedRow *saved,
                               const Bitset *slots);

/* Points the same slots at the copy. */
void saved_row_restore(Execution *execution, const SavedRow *saved, const Bitset *slots);
