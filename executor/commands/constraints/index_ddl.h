/* index_ddl.h: indexes and the keys that they back. In PostgreSQL: indexcmds.c and index.c. */
#pragma once

#include "executor/commands/common/inheritance.h"
#include "planner/parse/nodes.h"

typedef enum IndexRole {
    INDEX_ROLE_PLAIN,
    INDEX_ROLE_UNIQUE,
    INDEX_ROLE_UNIQUE_CONSTRAINT, /* These two also have a constraint, of the same name. */
    INDEX_ROLE_PRIMARY_KEY,
} IndexRole;

typedef struct IndexDefinition {
    const char *name; /* NULL to have one chosen. */
    ColumnList columns;
    IndexRole role;
    int fill_factor;
    bool recurses; /* False under ONLY: it is then invalid until each partition's is attached. */
} IndexDefinition;

/* Raises 42703, with `where` after the column's name, or 54011. */
ColumnList indexes_find_columns(Backend *backend, const ClassRow *table, const List *names,
                                const char *where);

int indexes_read_fill_factor(Backend *backend, PgQuery__Node *const *options, size_t count);

/* Creates and fills the index, and those of the table's partitions. Returns its OID. */
Oid indexes_create(Backend *backend, const ClassRow *table, const IndexDefinition *definition);

/* The same for a PRIMARY KEY or UNIQUE clause. A primary key also makes its columns NOT NULL. */
void indexes_add_key(Backend *backend, const ClassRow *table, const IndexDefinition *key);

/* What an index of the parent would be on the partition. */
IndexDefinition indexes_translate(Backend *backend, const Inheritance *edge,
                                  const IndexRow *original);

/*
 * Gives a partition one of its parent's indexes. As in PostgreSQL, a PRIMARY KEY and a UNIQUE
 * constraint can stand for each other, except at ATTACH, which `needs_same_kind`.
 */
void indexes_inherit(Backend *backend, const Inheritance *edge, const IndexRow *original,
                     bool needs_same_kind);

/* ALTER INDEX ... ATTACH PARTITION */
void indexes_attach(Backend *backend, const ClassRow *parent, const PgQuery__RangeVar *name);

/* Makes a detached partition's indexes and keys its own. */
void indexes_detach(Backend *backend, Oid partition);

/* Fills a leaf's empty index from its rows. Raises 23505. */
void indexes_build(Backend *backend, const ClassRow *table, Oid index);

/* Each gives NULL if there is none. */
IndexRow *indexes_find_primary(Backend *backend, Oid table);
IndexRow *indexes_find_child(Backend *backend, Oid parent_index, Oid partition);
ConstraintRow *indexes_find_constraint(Backend *backend, const IndexRow *index);
