/* analyze.h: parse trees to typed statements. In PostgreSQL: parse analysis. */
#pragma once

#include "planner/analyze/query.h"
#include "planner/parse/parse.h"

/* The types that a client declared. TYPE_INVALID, or a number past the end, is left to infer. */
typedef struct DeclaredParameters {
    const TypeId *types;
    int count;
    bool allows_more; /* False for plain SQL, where $1 is an error. */
} DeclaredParameters;

/* Whether the tree is a SELECT, INSERT, UPDATE, DELETE or MERGE. */
bool analyze_is_plannable(const PgQuery__Node *tree);

/*
 * Locks the tables that the statement names and pins them to `arena`, where the result lives.
 * The result borrows nothing from the parse tree.
 */
const Statement *analyze_statement(Backend *backend, Arena *arena, const PgQuery__Node *tree,
                                   const DeclaredParameters *parameters);
