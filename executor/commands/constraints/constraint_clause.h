/* constraint_clause.h: a constraint as a table or column definition states it. */
#pragma once

#include "engine/base/list.h"
#include "planner/parse/parse_nodes.h"

typedef struct ConstraintClause {
    const PgQuery__Constraint *node;
    const char *column; /* The column whose definition it is part of, or NULL. */
} ConstraintClause;

void constraints_append_clause(Arena *arena, List *clauses, const PgQuery__Constraint *node,
                               const char *column);

/* The names that the clause lists in `nodes`, or else its own column's. */
List constraints_column_names(Arena *arena, const ConstraintClause *clause,
                              PgQuery__Node *const *nodes, size_t count);
