/*
 * removal.h: deletes objects with all that belongs to them. In PostgreSQL: dependency.c.
 *
 * Only a foreign key, a CHECK, a view or a column's default can depend on an object from outside.
 * Dependents are noted as the objects go, and removal_finish deals with those that did not go too.
 * So a DROP deletes first and may refuse afterwards, and the rollback restores what it deleted.
 *
 * Nothing is deleted before its relation is locked against everybody, and its rows are read again
 * under that lock. A partition's parent and default partition are locked too, since their bounds
 * change. Files go only at the commit, or a rollback would have no rows to bring back.
 */
#pragma once

#include "executor/commands/common/toolkit.h"

/* Start with the lists empty. */
typedef struct Removal {
    Backend *backend;
    bool cascades;
    bool is_quiet; /* Sends no notice of what it cascades to. */
    List dependents;
    List findings; /* What the DETAIL will say, a line for each dependent. */
} Removal;

/* Each takes the locks that it lacks, and does nothing if the object has gone already. */
void removal_drop_relation(Removal *removal, Oid oid);
void removal_drop_index(Removal *removal, Oid oid);
void removal_drop_schema(Removal *removal, const NamespaceRow *schema);

/* What goes with one table's column: indexes, constraints, sequences, grants and its comment. */
void removal_strip_column(Removal *removal, const AttributeRow *column);

/* Notes the users in these pg_depend rows of one object, which `needs` describes. */
void removal_note_uses(Removal *removal, const List *uses, const char *needs);

/* With its copies. Nothing else depends on these two; a key goes with its index instead. */
void removal_drop_constraint(Backend *backend, Oid oid);
void removal_drop_trigger(Backend *backend, const TriggerRow *trigger);

/* Reports a dependent that the caller drops by itself. Both arguments are descriptions. */
void removal_note_finding(Removal *removal, const char *dependent, const char *needs);

/* Raises 2BP01 for an object that cannot be dropped apart from another. */
_Noreturn void removal_raise_required(Backend *backend, const char *part, const char *whole);

/*
 * Drops the dependents under CASCADE, with a notice. Otherwise raises 2BP01 if there are any.
 * `subject` describes what the user named, or is NULL for several objects.
 */
void removal_finish(Removal *removal, const char *subject);

/* As messages have them: "table s.t", "constraint c on table t", "column a of table t". */
const char *removal_describe_relation(Backend *backend, const ClassRow *relation);
const char *removal_describe_constraint(Backend *backend, const ConstraintRow *constraint);
const char *removal_describe_column(Backend *backend, Oid table, int column);
