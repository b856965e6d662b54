/* sequence_ddl.h: creating and altering sequences. Their values are in catalog/sequence.h. */
#pragma once

#include "executor/commands/common/toolkit.h"

/* For an identity column, or with NULL a serial one. Returns the column's default. */
const Expression *sequence_ddl_create_for_column(Backend *backend, const ClassRow *table,
                                                 const AttributeRow *column,
                                                 const PgQuery__Constraint *identity);

/* The same for CREATE TABLE ... LIKE: a new sequence, with the options of another identity's. */
const Expression *sequence_ddl_imitate_identity(Backend *backend, const ClassRow *table,
                                                const AttributeRow *column,
                                                const AttributeRow *original);

/* The sequence of an identity column, locked. */
ClassRow *sequence_ddl_lock_identity(Backend *backend, const AttributeRow *column, LockMode mode);

/* Applies ALTER SEQUENCE's options to a locked sequence. */
void sequence_ddl_alter(Backend *backend, ClassRow *relation, PgQuery__Node *const *nodes,
                        size_t count);

/* For TRUNCATE ... RESTART IDENTITY: restarts each sequence that the table owns. */
void sequence_ddl_restart_owned(Backend *backend, Oid table);
