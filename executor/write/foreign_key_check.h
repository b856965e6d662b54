/* foreign_key_check.h: the two questions that a foreign key asks of a row. */
#pragma once

#include "executor/write/key_probe.h"

/* One row's key, and the constraint as that row's table sees it. */
typedef struct Reference {
    const ForeignKey *constraint;
    Key key;
} Reference;

/* Takes the constraint's columns from a row of `table`, and copies them into `arena`. */
Reference reference_from_row(Arena *arena, const ForeignKey *constraint, const Relation *table,
                             const Value *row);

int reference_null_count(const Reference *reference);

/* Raises unless the referenced row exists, which it locks FOR KEY SHARE. `arena` is for scratch. */
void reference_require_target(Backend *backend, Arena *arena, const Reference *reference);

/* For a key that has gone from the referenced table: raises if a row still refers to it. */
void reference_require_unused(Backend *backend, Arena *arena, const Reference *reference,
                              bool is_restrict);
