/*
 * checks.h: CHECK and NOT NULL constraints, which a table's partitions must all have too. Each
 * function checks the rows that are there. In PostgreSQL: ATAddCheckNNConstraint.
 */
#pragma once

#include "executor/commands/common/toolkit.h"

/* `recurses` is false under ONLY. A new table's constraint counts as valid whatever it says. */
void checks_add(Backend *backend, const ClassRow *table, const PgQuery__Constraint *clause,
                bool recurses, bool is_new_table);

/* Does nothing if the column is NOT NULL already. `name` may be NULL. */
void checks_add_not_null(Backend *backend, const ClassRow *table, int column, const char *name);

/* For a new partition, whose own NOT NULL has its own name even if the parent has one too. */
void checks_declare_not_null(Backend *backend, const ClassRow *table, int column, const char *name);

ConstraintRow *checks_find_not_null(Backend *backend, Oid table, int column);

/* Gives a partition one of its parent's constraints of either kind. */
void checks_inherit(Backend *backend, const Inheritance *edge, const ConstraintRow *original);

/* For ATTACH, which creates none: raises unless the table has it already, and links the two. */
void checks_adopt(Backend *backend, const Inheritance *edge, const ConstraintRow *original);

/* For CREATE TABLE ... LIKE: a constraint of the new table's own, with no link. */
Oid checks_imitate(Backend *backend, const Inheritance *edge, const ConstraintRow *original);

/* Raises if a row of the table itself breaks the constraint. */
void checks_validate(Backend *backend, const ClassRow *table, const ConstraintRow *check);

/*
 * Adds a CHECK that the table's rows and writers are known to obey, and so neither reads the one
 * nor stops the other. Does nothing if its CHECKs say as much already.
 */
void checks_add_known(Backend *backend, const ClassRow *table, const Expression *condition);
