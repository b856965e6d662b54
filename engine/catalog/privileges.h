/* privileges.h: who may do what to a relation. In PostgreSQL: aclchk.c. */
#pragma once

#include "engine/base/bitset.h"

typedef struct Relation Relation;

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
} Privilege;

/*
 * What a statement needs on one table. A privilege that the role lacks on the table may be met
 * by grants on all of the listed columns or, when none is listed, on any one column.
 */
typedef struct RequiredPrivileges {
    unsigned privileges;
    Bitset selected_columns;
    Bitset inserted_columns;
    Bitset updated_columns;
} RequiredPrivileges;

/* Raises 42501 unless the current role has them. Reads no catalog on a warm connection. */
void privileges_check(Backend *backend, const Relation *relation,
                      const RequiredPrivileges *required);
