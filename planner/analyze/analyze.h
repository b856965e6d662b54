/* analyze.h: parse trees to typed statements. In PostgreSQL: parse analysis. */
#pragma once

#include "planner/analyze/query.h"
#include "planner/parse/parse.h"

/* What SQL calls a parameter that stands for a variable: `name`, or `qualifier.name`. */
typedef struct ParameterName {
    const char *qualifier; /* May be NULL. */
    const char *name;
    bool needs_qualifier;
} ParameterName;

/* The types that a client declared. TYPE_INVALID, or a number past the end, is left to infer. */
typedef struct DeclaredParameters {
    const TypeId *types;
    int count;
    bool allows_more; /* False for plain SQL, where $1 is an error. */

    /* If set, these replace $1 and so on. A later one hides an earlier one. A record is void. */
    const ParameterName *names;
} DeclaredParameters;

/* Whether the tree is a SELECT, INSERT, UPDATE, DELETE or MERGE. */
bool analyze_is_plannable(const PgQuery__Node *tree);

/*
 * Locks the tables that the statement names and pins them to `arena`, where the result lives.
 * The result borrows nothing from the parse tree.
 */
const Statement *analyze_statement(Backend *backend, Arena *arena, const PgQuery__Node *tree,
                                   const DeclaredParameters *parameters);
