/* relation_ddl.h: what tables, indexes and sequences have in common: a pg_class row and a file. */
#pragma once

#include "engine/catalog/relation.h"
#include "planner/parse/parse_nodes.h"

/*
 * A row for a relation of that name, owned by the current role, in a schema where it may create.
 * NULL, after a notice, if the name is taken and `may_skip`.
 */
ClassRow *relation_ddl_propose(Backend *backend, const PgQuery__RangeVar *name, RelationKind kind,
                               bool may_skip);

/* A row for an index or a sequence that belongs to the table. */
ClassRow *relation_ddl_propose_beside(Backend *backend, const ClassRow *table, const char *name,
                                      RelationKind kind);

/* Locks and inserts it, with a new OID and, unless it is partitioned, a file. May raise 42P07. */
void relation_ddl_create(Backend *backend, ClassRow *relation);

/*
 * Keeps others from updating a locked index's pg_class row, and reads it. Some commands that update
 * it take PostgreSQL's weak locks, which do not exclude each other.
 */
ClassRow *relation_ddl_reserve_row(Backend *backend, Oid index);

/* Swaps the file for an empty one. A rollback swaps it back. */
void relation_ddl_replace_file(Backend *backend, ClassRow *relation);

/* The same for a table and each of its indexes. A partitioned table has no files. */
void relation_ddl_replace_files(Backend *backend, Oid table);

/* Applies the options of WITH (...) or SET (...), or those of RESET (...), to the row. */
void relation_ddl_read_options(Backend *backend, ClassRow *relation, PgQuery__Node *const *options,
                               size_t count, bool is_reset);

/* Raises unless the name is empty or `only_method`. */
void relation_ddl_check_access_method(Backend *backend, const char *name, const char *only_method);

/* Raises unless the name is empty or pg_default, which a new partitioned relation may not name. */
void relation_ddl_check_tablespace(Backend *backend, const char *name, bool is_partitioned);

/* ALTER ... OWNER TO. A table's indexes and sequences follow it, but not its partitions. */
void relation_ddl_change_owner(Backend *backend, ClassRow *relation, Oid owner);

/*
 * For each of the names, the option that was written with it, or NULL. Raises for a repeated
 * option, and for an unknown one with "<what> option ... is not supported".
 */
const PgQuery__DefElem **options_sort(Backend *backend, PgQuery__Node *const *options, size_t count,
                                      const char *const *names, int name_count, const char *what);
