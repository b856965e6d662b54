/*
 * relation.h: a connection's cache of what the system tables say about a relation.
 *
 * Lock a relation before opening it: taking the lock reads the invalidations of all DDL that held
 * a conflicting one, so an entry that is opened earlier may describe a file that is gone. An entry
 * never changes. An invalidation marks it stale and takes it out of the cache, and it is freed once
 * nobody pins it. So a pinned entry stays readable, and whoever keeps one past its lock must learn
 * from the listener whether it still holds.
 */
#pragma once

#include "engine/catalog/shapes.h"
#include "engine/transaction/lock.h"

typedef struct Index {
    Oid oid;
    bool is_primary;
    bool is_valid; /* False for one made ON ONLY, until every partition has its own. */
    Btree tree;    /* A partitioned index has a key layout but no file. */
    const char *name;
    Oid constraint; /* The PRIMARY KEY or UNIQUE constraint that it backs, if any. */
    struct CachedAncestors *ancestors; /* index_ancestors.c fills this in when first asked. */
} Index;

typedef struct CheckConstraint {
    const char *name;
    const Expression *condition; /* Reads this table's row in slot 0. */
} CheckConstraint;

/* A foreign key as one of its ends sees it. */
typedef struct ForeignKey {
    Oid oid;
    const char *name;
    int column_count;
    const int *own_columns;   /* In this relation's row. */
    Oid other_table;          /* The other end as declared, which may be partitioned. */
    const int *other_columns; /* In that table's row. */
    ReferentialAction on_update;
    ReferentialAction on_delete;
    bool is_match_full;
    bool is_disabled;        /* At this end, by DISABLE TRIGGER ALL. */
    uint32_t kept_on_delete; /* A bit for each place in the key that ON DELETE SET leaves alone. */
} ForeignKey;

/* A table, partitioned table, view or sequence. What a warm execution reads comes first. */
typedef struct Relation {
    Oid oid;
    RelationKind kind;
    Heap heap;
    const TableShape *shape;
    const Index *indexes; /* By OID. */
    int index_count;
    Oid parent; /* INVALID_OID unless it is a partition. */
    bool is_stale;
    bool has_checks;
    bool has_foreign_keys;             /* In either direction. */
    bool suppresses_redundant_updates; /* It has the one trigger that exists. */
    bool is_system_table;
    bool is_temporary;
    int pin_count; /* The cache's own business. */

    const char *name;
    Oid schema;
    Oid owner;
    bool is_departing;           /* Its concurrent detach is pending. */
    const Expression **defaults; /* For each column; NULL for none. An identity has its nextval. */
    List checks;                 /* CheckConstraint, by name. */
    List foreign_keys;           /* ForeignKey: those that this table's rows must satisfy. */
    List referencing_keys;       /* ForeignKey: those that point at it or at an ancestor. */
    List grants;                 /* GrantRow */
    const PartitionKey *partition_key;
    const ViewRow *view; /* NULL unless it is one. */
} Relation;

/*
 * Locks the relation (LOCK_NONE if the caller has), and returns its current entry, pinned until
 * `owner` is reset. If it no longer exists the first raises, and the second returns NULL.
 */
const Relation *relation_open(Backend *backend, Arena *owner, Oid oid, LockMode mode);
const Relation *relation_try_open(Backend *backend, Arena *owner, Oid oid, LockMode mode);

/* Opening does this. Whoever writes through an entry that it pinned earlier must as well. */
void relation_note_use(Backend *backend, const Relation *relation);

/* Whether a temporary relation was used since the last call. If not, ON COMMIT has no work. */
bool relation_take_temporary_use(Backend *backend);

/* A hint that the entry and its indexes will be read soon. It reads nothing itself. */
void relation_prefetch(const Relation *relation);

/* Keeps an entry until `owner` is reset as well. */
void relation_pin(const Relation *relation, Arena *owner);

/* A partitioned table's current bounds, pinned until `owner` is reset. */
const PartitionBounds *relation_bounds(Backend *backend, Arena *owner, const Relation *parent);

/* As in messages: "table", "view", "index" or "sequence". */
const char *relation_kind_name(RelationKind kind);

/* Raises 42809: "cannot open relation". */
_Noreturn void relation_raise_wrong_kind(Backend *backend, const char *name, RelationKind kind);

/* The column's number, or -1. */
int relation_find_column(const Relation *relation, const char *name);

/*
 * For each column of `to`, the number of its namesake in `from`, or -1 for a dropped column. NULL
 * if the two agree position by position, which a shared shape shows at once.
 */
const int *relation_column_map(Arena *arena, const Relation *from, const Relation *to);

/* Whether a row, in the partition's own layout, lies within its bound and its ancestors'. */
bool relation_partition_accepts(Backend *backend, const Relation *partition, const Value *row);

/* Called for each invalidation, after the cache has seen it. INVALID_OID means every relation. */
typedef void (*RelationListener)(Backend *backend, Oid relation);
void relation_set_listener(Backend *backend, RelationListener listener);

/* For cache_receiver.c. */
void relation_forget(Backend *backend, Oid oid);
void relation_forget_all(Backend *backend);
