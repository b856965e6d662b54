/* analyze.h: parse trees to typed statements. In PostgreSQL: parse analysis. */
#pragma once

#include "planner/analyze/declared_parameters.h"
#include "planner/analyze/query.h"
#include "planner/parse/parse.h"

/* Whether the tree is a SELECT, INSERT, UPDATE, DELETE or MERGE. */
bool analyze_is_plannable(const PgQuery__Node *tree);

/*
 * Locks the tables that the statement names and pins them to `arena`, where the result lives.
 * The result borrows nothing from the parse tree.
 */
const Statement *analyze_statement(Backend *backend, Arena *arena, const PgQuery__Node *tree,
                                   const DeclaredParameters *parameters);
