/* write_target.h: the table that a statement writes to, under any views, and its columns. */
#pragma once

#include "planner/analyze/scope.h"

struct WriteTarget {
    Statement *statement;
    Source *table;
    const Column *columns; /* The table's. */
    ScopeItem *item;       /* The table or view as the statement names it. */
    List layers;           /* Source: the table, and then each view above it. */
    List view_conditions;  /* Expression: the WHERE of each of those views. */
};

/*
 * Opens the target in a new scope, of which it is the only item, and gives `statement` its kind.
 * The caller adds the privileges that it needs to the item's relation, and then closes the target,
 * which asks the same of each view's owner on the relation below.
 */
Scope *write_target_open(Scope *outer, Statement *statement, StatementKind kind,
                         const PgQuery__RangeVar *name);
void write_target_require(const Scope *scope, Privilege privilege);
void write_target_close(const Scope *scope);

/* The column that a SET or a column list names. `use` is PRIVILEGE_INSERT or PRIVILEGE_UPDATE. */
const ScopeColumn *write_target_find_column(Scope *scope, const PgQuery__ResTarget *name,
                                            Privilege use);

/* Notes that the column is written, and returns its number in the table. Raises if it has none. */
int write_target_claim_column(Scope *scope, const ScopeColumn *column, Privilege use);

/* Call it for a column that is given other than DEFAULT. Raises if that is GENERATED ALWAYS. */
void write_target_check_identity(const Scope *scope, int column, Privilege use);

/* The default of one of the table's columns, which may be a NULL constant. */
const Expression *write_target_default(const Scope *scope, int column);

/* `condition`, which may be NULL, for only the rows that the views show. */
const Expression *write_target_restrict(const Scope *scope, const Expression *condition);

/* Brings another row with the target's columns into reach, in a new slot: EXCLUDED, OLD or NEW. */
ScopeItem *write_target_add_version(Scope *scope, const char *name);
