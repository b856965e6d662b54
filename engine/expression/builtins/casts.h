/* casts.h: which types convert to which, when, and by what function. In PostgreSQL: pg_cast. */
#pragma once

#include "engine/expression/builder.h"

typedef struct Cast {
    const Function *function; /* NULL if there is no such cast. */
    CastContext context;      /* The first that allows it. */
} Cast;

/* For two different types. The function takes both from the node that calls it. */
Cast cast_find(TypeId from, TypeId to);

/* The function that applies the modifier of the node that calls it. */
const Function *cast_to_modifier(CastContext context);

/* Whether every `from` value is, as it stands, the same value of type `to`. */
bool cast_changes_nothing(TypeId from, TypeId to);
