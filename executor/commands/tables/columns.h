/* columns.h: column definitions and defaults, for CREATE TABLE and ALTER TABLE alike. */
#pragma once

#include "executor/commands/common/toolkit.h"

enum {
    MOST_COLUMNS = 1600 /* Dropped ones count too. */
};

/* What a column definition says about the column itself. */
typedef struct ColumnDefinition {
    const char *name;
    Type type; /* TYPE_INVALID after PARTITION OF, where the parent gives it. */
    bool is_serial;
    bool is_not_null;
    const char *not_null_name;
    const PgQuery__Node *default_value;
    const PgQuery__Constraint *identity;
} ColumnDefinition;

/* Appends its other constraints to `clauses`, as PgQuery__Constraint. */
ColumnDefinition *columns_read_definition(Backend *backend, const ClassRow *table,
                                          const PgQuery__ColumnDef *node, List *clauses);

/* Raises 42701 for the name of a system column. */
void columns_check_name(Backend *backend, const char *name);

/* Inserts a column that is nullable and has no default. */
AttributeRow *columns_insert(Backend *backend, Oid table, int number, const char *name, Type type);

/* The AttributeRows of a table's column and of its namesakes below, whose tables it locks. */
List columns_in_tree(Backend *backend, const ClassRow *table, const char *name);

/* Gives a default, or with NO_COLUMN a CHECK, a pg_depend row for each relation that it names. */
void columns_record_dependencies(Backend *backend, Oid object, int column, const Expression *value);

/* Sets one row's default, which may be NULL, its pg_depend rows and the identity behind it. */
void columns_store_default(Backend *backend, AttributeRow *column, IdentityKind identity,
                           const Expression *value);

/* NULL if there is none. */
const Expression *columns_default(Backend *backend, const AttributeRow *column);

/* The same from a DEFAULT clause, which may itself be NULL. */
const Expression *columns_analyze_default(Backend *backend, const AttributeRow *column,
                                          const PgQuery__Node *tree);

/*
 * Gives a column and its namesakes below the default, serial or identity that the definition asks
 * for, if any. The definition's NOT NULL is left to the caller.
 */
void columns_apply_default(Backend *backend, const ClassRow *table,
                           const ColumnDefinition *definition);

/* Inserts the next column of a new table, and lists it. Both raise 42701 for a repeated name. */
AttributeRow *columns_append(Backend *backend, Oid table, List *columns, const char *name,
                             Type type);
_Noreturn void columns_raise_repeated(Backend *backend, const char *name);
