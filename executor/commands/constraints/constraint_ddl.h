/* constraint_ddl.h: what all kinds of constraint share: adding them, VALIDATE and DROP. */
#pragma once

#include "executor/commands/common/toolkit.h"

/*
 * Add the clauses of one table or column definition. The CHECKs go first, so that a NOT NULL that
 * needs a name can avoid theirs. The keys are PRIMARY KEY, UNIQUE and FOREIGN KEY in that order, so
 * that a table can reference itself. `recurses` is false under ONLY.
 */
void constraint_ddl_add_checks(Backend *backend, const ClassRow *table, const List *clauses,
                               bool recurses, bool is_new_table);
void constraint_ddl_add_keys(Backend *backend, const ClassRow *table, const List *clauses,
                             bool recurses, bool is_new_table);

/* A valid, local row with a new OID, for the caller to insert. Raises if the name is taken. */
ConstraintRow *constraint_ddl_propose(Backend *backend, const ClassRow *table, ConstraintKind kind,
                                      const char *name, ColumnList columns);

/* By name. If there is none, raises 42704, or sends a notice and gives NULL if `may_skip`. */
ConstraintRow *constraint_ddl_require(Backend *backend, const ClassRow *table, const char *name,
                                      bool may_skip);

/* Checks the rows against a NOT VALID constraint and its copies, and marks them valid. */
void constraint_ddl_validate(Backend *backend, ConstraintRow *constraint);

/* Under ONLY, the partitions keep a CHECK or a NOT NULL as their own. */
void constraint_ddl_drop(Backend *backend, const ClassRow *table, const ConstraintRow *constraint,
                         bool recurses, bool cascades);
