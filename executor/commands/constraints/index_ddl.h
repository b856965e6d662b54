/* index_ddl.h: indexes and the keys that they back. In PostgreSQL: indexcmds.c and index.c. */
#pragma once

#include "executor/commands/common/toolkit.h"

/* An index that is yet to be created. */
typedef struct IndexDraft {
    IndexRow row;        /* Without its OID, its table and its validity. */
    const char *name;    /* NULL to have one chosen. */
    bool has_constraint; /* A PRIMARY KEY or UNIQUE constraint, of the same name. */
    int fill_factor;
    bool recurses; /* False under ONLY: it is then invalid until each partition's is attached. */
} IndexDraft;

/*
 * The columns of a key, or those that INCLUDE adds to a key of `key_count`. No scan reads an index
 * alone, so the latter are only recorded. Raises 42703, with `where` after the name, or 54011.
 */
ColumnList index_ddl_find_columns(Backend *backend, const ClassRow *table, const List *names,
                                  const char *where, int key_count);

int index_ddl_read_fill_factor(Backend *backend, PgQuery__Node *const *options, size_t count);

/* Creates and fills the index, and those of the table's partitions. Returns its OID. */
Oid index_ddl_create(Backend *backend, const ClassRow *table, const IndexDraft *definition);

/* The same for a PRIMARY KEY or UNIQUE clause. A primary key also makes its columns NOT NULL. */
void index_ddl_add_key(Backend *backend, const ClassRow *table, const IndexDraft *key);

/* What an index of the parent would be on the partition. */
IndexDraft index_ddl_translate(Backend *backend, const Inheritance *edge, const IndexRow *original);

/*
 * Gives a partition one of its parent's indexes, and returns whether that one is valid. As in
 * PostgreSQL, a new index of the parent adopts even an unfinished one, and lets a PRIMARY KEY and a
 * UNIQUE constraint stand for each other. A table that `is_attaching` gets neither allowance.
 */
bool index_ddl_inherit(Backend *backend, const Inheritance *edge, const IndexRow *original,
                       bool is_attaching);

/* ALTER INDEX ... ATTACH PARTITION */
void index_ddl_attach(Backend *backend, const ClassRow *parent, const PgQuery__RangeVar *name);

/* Makes a detached partition's indexes and keys its own. */
void index_ddl_detach(Backend *backend, Oid partition);

/* Fills a leaf's empty index from its rows. Raises 23505. */
void index_ddl_build(Backend *backend, const ClassRow *table, Oid index);

/* Each gives NULL if there is none. */
IndexRow *index_ddl_find_primary(Backend *backend, Oid table);
IndexRow *index_ddl_find_child(Backend *backend, Oid parent_index, Oid partition);
ConstraintRow *index_ddl_find_constraint(Backend *backend, const IndexRow *index);
