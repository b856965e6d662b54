/* naming.h: names for what the user left unnamed. In PostgreSQL: ChooseRelationName and its kin. */
#pragma once

#include "engine/catalog/relation.h"

/* Among which names in the schema a new one must be unique. */
typedef enum NameUse {
    NAME_OF_RELATION = 1 << 0,
    NAME_OF_CONSTRAINT = 1 << 1,
} NameUse;

/* The names of the table and columns and the label, cut to fit, and numbered if taken. */
const char *naming_choose(Backend *backend, const ClassRow *table, ColumnList columns,
                          const char *label, unsigned uses);

/* The same with other words in place of the columns' names. */
const char *naming_choose_from_words(Backend *backend, const ClassRow *table, const List *words,
                                     const char *label, unsigned uses);

/*
 * For a copy of a constraint: the original's name, numbered if the table already uses it. The
 * search goes on from *last_number, which starts as 0.
 */
const char *naming_choose_for_copy(Backend *backend, const ClassRow *table, const char *original,
                                   int *last_number);

/* Raises 42710 if the table has a constraint of that name. */
void naming_check_constraint(Backend *backend, const ClassRow *table, const char *name);

/* Whether no relation has the name. If one has, raises 42P07, or sends a notice if `may_skip`. */
bool naming_is_free(Backend *backend, Oid schema, const char *name, bool may_skip);

/* Raises 42939 for a name that starts with "pg_", and 42P06 or a notice as naming_is_free does. */
bool naming_schema_is_free(Backend *backend, const char *name, bool may_skip);
