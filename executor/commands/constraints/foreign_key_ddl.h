/*
 * foreign_key_ddl.h: the pg_constraint rows of foreign keys, copied down both ends as ConstraintRow
 * describes. The checks on rows are in write/. In PostgreSQL: part of tablecmds.c.
 */
#pragma once

#include "executor/commands/common/toolkit.h"

void foreign_key_ddl_add(Backend *backend, const ClassRow *table, const PgQuery__Constraint *clause,
                         bool recurses, bool is_new_table);

/* Raises if a row of the table itself lacks its referenced row. */
void foreign_key_ddl_validate(Backend *backend, const ClassRow *table, const ConstraintRow *key);

/* Gives a partition the keys from its parent and those to it. Its indexes must be attached. */
void foreign_key_ddl_inherit(Backend *backend, const Inheritance *edge);

/* Before a DETACH: raises if the partition's rows are referenced, and ends the keys to it. */
void foreign_key_ddl_detach_referenced(Backend *backend, const ClassRow *partition);

/* After a DETACH: makes the keys that it inherited its own. */
void foreign_key_ddl_detach_referencing(Backend *backend, const ClassRow *partition);

/*
 * For the first step of a concurrent DETACH, after which no search through the parent finds the
 * partition's rows: raises if they are referenced, and already makes their keys its own.
 */
void foreign_key_ddl_begin_detach(Backend *backend, const ClassRow *partition);
