/*
 * target.h: finding, vetting and locking what a command names. In PostgreSQL: the callbacks of
 * RangeVarGetRelidExtended. Rights are checked before the wait, so that nobody can hold up others
 * by queueing for a lock on a table that is not theirs, and again after it.
 */
#pragma once

#include "engine/catalog/names.h"
#include "planner/parse/parse_nodes.h"

typedef enum TargetKind {
    TARGET_ANY,
    TARGET_TABLE,
    TARGET_VIEW,
    TARGET_INDEX,
    TARGET_SEQUENCE,
} TargetKind;

typedef struct Target {
    TargetKind kind; /* Another kind raises 42809. */
    LockMode mode;
    bool is_optional;
    bool never_waits;
    bool allows_system_table;
    bool allows_view; /* In place of a table. */

    /* The current role needs one of these. If there are none, it must be the owner... */
    unsigned privileges;
    bool is_open_to_all;      /* ...unless the caller checks by itself... */
    bool allows_schema_owner; /* ...or it owns the schema, which is enough for DROP. */

    /* The modes in which to lock an index's table and a partition's parent first, if at all. */
    LockMode table_mode;
    LockMode parent_mode;
} Target;

RelationName target_name(Backend *backend, const PgQuery__RangeVar *name);

/* From the parts of a dotted name, as DROP and COMMENT give them. */
RelationName target_dotted_name(Backend *backend, PgQuery__Node *const *parts, size_t count);

TargetKind target_kind_of(PgQuery__ObjectType type);
const char *target_kind_name(TargetKind kind);

/* The relation's row as it is under the lock. NULL if it is optional and does not exist. */
ClassRow *target_lock(Backend *backend, const PgQuery__RangeVar *name, Target target);
ClassRow *target_lock_name(Backend *backend, RelationName name, Target target);

/* For ALTER ... IF EXISTS: as target_lock, with a notice if it gives NULL. */
ClassRow *target_lock_to_alter(Backend *backend, const PgQuery__RangeVar *name, Target target);

/* Makes the commit run the ON COMMIT actions if this is a temporary table. target_lock does it. */
void target_note_use(Backend *backend, const ClassRow *relation);

/* The checks alone, for a relation that was not found by name. */
void target_check(Backend *backend, const ClassRow *relation, const Target *target);

/* The schema's row under the lock. NULL if it is optional and does not exist. */
NamespaceRow *target_lock_schema(Backend *backend, const char *name, LockMode mode,
                                 bool is_optional);

/* The same for one that the current role owns and that is not the system's. */
NamespaceRow *target_lock_own_schema(Backend *backend, const char *name, LockMode mode,
                                     bool is_optional);

/* Keeps the role from being dropped until the transaction ends. Raises if it is too late. */
void target_hold_role(Backend *backend, Oid role);

/* Finds and holds a role. Raises for PUBLIC. */
Oid target_role(Backend *backend, const PgQuery__RoleSpec *role);

/* As target_role, for a role that is to own something: the current role must belong to it. */
Oid target_new_owner(Backend *backend, const PgQuery__RoleSpec *role);
