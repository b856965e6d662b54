/* upsert.h: INSERT ... ON CONFLICT. In PostgreSQL: speculative insertion. */
#pragma once

#include "executor/modify/modify.h"

/* Inserts modify->new_values, or else skips or updates the row that it conflicts with. */
void on_conflict_insert(Modify *modify);
