/* privileges.h: who may do what to a relation. In PostgreSQL: aclchk.c. */
#pragma once

#include "engine/catalog/relation.h"

typedef enum Privilege {
    PRIVILEGE_INSERT = 1 << 0,
    PRIVILEGE_SELECT = 1 << 1,
    PRIVILEGE_UPDATE = 1 << 2,
    PRIVILEGE_DELETE = 1 << 3,
    PRIVILEGE_TRUNCATE = 1 << 4,
    PRIVILEGE_REFERENCES = 1 << 5,
    PRIVILEGE_TRIGGER = 1 << 6,
    PRIVILEGE_USAGE = 1 << 7,
    PRIVILEGE_CREATE = 1 << 8,
    PRIVILEGE_MAINTAIN = 1 << 9,

    PRIVILEGES_OF_COLUMN =
        PRIVILEGE_INSERT | PRIVILEGE_SELECT | PRIVILEGE_UPDATE | PRIVILEGE_REFERENCES,
    PRIVILEGES_OF_TABLE = PRIVILEGES_OF_COLUMN | PRIVILEGE_DELETE | PRIVILEGE_TRUNCATE |
                          PRIVILEGE_TRIGGER | PRIVILEGE_MAINTAIN,
    PRIVILEGES_OF_SEQUENCE = PRIVILEGE_USAGE | PRIVILEGE_SELECT | PRIVILEGE_UPDATE,
    PRIVILEGES_OF_SCHEMA = PRIVILEGE_USAGE | PRIVILEGE_CREATE,
} Privilege;

/* The privilege of this name, in any case, or 0; and the name in capitals of a single one. */
unsigned privilege_from_name(const char *name);
const char *privilege_name(Privilege privilege);

/*
 * What a statement needs on one table. A privilege that the role lacks on the table may be met
 * by grants on all of the listed columns or, when none is listed, on any one column.
 */
typedef struct RequiredPrivileges {
    unsigned privileges;
    Oid role; /* Who needs them: a view's owner, or INVALID_OID for the current role. */
    Bitset selected_columns;
    Bitset inserted_columns;
    Bitset updated_columns;
} RequiredPrivileges;

/* Raises 42501 unless the role has them. Reads no catalog on a warm connection. */
void privileges_check(Backend *backend, const Relation *relation,
                      const RequiredPrivileges *required);

/* What the current role holds on the relation, and on `column` too unless that is NO_COLUMN. */
unsigned privileges_held(Backend *backend, const Relation *relation, int column);

/* What it holds on a relation that is not locked yet, and on a schema. Both read the catalog. */
unsigned privileges_held_on_class(Backend *backend, const ClassRow *relation);
unsigned privileges_held_on_schema(Backend *backend, Oid schema);

/* What any role, or PUBLIC_ROLE, holds on a relation or a schema that has this owner. */
unsigned privileges_held_by(Backend *backend, Oid role, Oid object, Oid owner, int column);

/* Each raises 42501: "permission denied for schema s", "must be owner of table t". */
void privileges_check_schema(Backend *backend, Oid schema, Privilege privilege);
void privileges_check_owner(Backend *backend, const ClassRow *relation);

/* What a GRANT or REVOKE applies to. An owner holds everything until some of it is revoked. */
typedef struct GrantTarget {
    Oid object;
    Oid owner;
    int column; /* Or NO_COLUMN. */
    bool is_schema;
} GrantTarget;

/* Neither checks who is asking. Revoking on a table also revokes on each of its columns. */
void privileges_grant(Backend *backend, const GrantTarget *target, Oid grantee,
                      unsigned privileges);
void privileges_revoke(Backend *backend, const GrantTarget *target, Oid grantee,
                       unsigned privileges);

/* Hands the old owner's grants to the new one. The caller changes the object's own row. */
void privileges_change_owner(Backend *backend, Oid object, Oid old_owner, Oid new_owner);
