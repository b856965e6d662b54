/* names.h: from names to schemas and relations, and back. In PostgreSQL: namespace.c. */
#pragma once

#include "engine/catalog/relation.h"

/* A relation as a statement names it. */
typedef struct RelationName {
    const char *schema; /* NULL or empty: look along the search path. */
    const char *name;
    int location; /* For errors: the byte offset in the SQL text, or -1. */
} RelationName;

/* Vets a relation before the look-up waits for its lock, and may raise. It can run repeatedly. */
typedef void (*RelationVetter)(Backend *backend, const ClassRow *relation, void *context);

typedef struct NameLookup {
    LockMode mode;
    bool is_optional; /* Give INVALID_OID instead of raising 42P01 or 3F000. */
    bool never_waits; /* Raise 55P03 instead of waiting. */
    RelationVetter vet;
    void *context;
} NameLookup;

/*
 * Finds a table, index or sequence and locks it, again and again until the name still means what
 * was locked. In PostgreSQL: RangeVarGetRelidExtended. As there, a new relation that hides this
 * one along the search path invalidates nothing, so a prepared statement keeps to this one.
 */
Oid names_find_relation(Backend *backend, const RelationName *name, const NameLookup *lookup);

/* As a query looks: where the schema is missing too, that is 42P01 for the relation. */
Oid names_get_relation(Backend *backend, const RelationName *name, LockMode mode);

/* The usual case: finds, locks and opens. Raises 42809 for an index, 0A000 for a foreign temp. */
const Relation *names_open_relation(Backend *backend, Arena *owner, const RelationName *name,
                                    LockMode mode);

/* Splits `schema."Name"` as regclass input does. Raises 42602. */
RelationName names_parse(Backend *backend, Arena *arena, const char *text);

/* Appends the identifiers in `text`, folded and unquoted. False if the syntax is wrong. */
bool names_split(Arena *arena, const char *text, char separator, List *names);

bool names_is_qualified(const RelationName *name);

/* Whether its bare name finds this relation. */
bool names_is_visible(Backend *backend, const ClassRow *relation);

/* Quoted as needed, with its schema if it is not visible. NULL if there is no such relation. */
const char *names_format_relation(Backend *backend, Arena *arena, Oid relation);

/* The same, always with its schema. */
const char *names_format_qualified(Backend *backend, Arena *arena, const ClassRow *relation);

/* What an error about a table names. The column and the constraint may be NULL. */
ErrorSubject names_error_subject(Backend *backend, Oid schema, const char *table,
                                 const char *column, const char *constraint);

/* A schema by name, where "pg_temp" is this connection's. INVALID_OID if optional, or 3F000. */
Oid schema_find(Backend *backend, const char *name, bool is_optional);

/* NULL if there is no such schema. */
const char *schema_name(Backend *backend, Arena *arena, Oid schema);

/*
 * The schemas of search_path that exist and that the current role may use, without the implicit
 * ones. It lasts until the next call. If it has changed, the listener of relation.h hears that
 * every relation has, so the plan cache calls this before it trusts a statement. Cheap when warm.
 */
const OidList *schema_search_path(Backend *backend);

/* The same with the implicit ones, the temporary schema and pg_catalog, in the order searched. */
const OidList *schema_search_order(Backend *backend);

/*
 * Where a new relation of that name goes, after a check of CREATE on it. The schema is locked
 * against being dropped. Makes the temporary schema if that is meant, and then sets *persistence.
 */
Oid schema_for_creation(Backend *backend, const RelationName *name, Persistence *persistence);

/* This connection's temporary schema, or INVALID_OID if it has none. */
Oid schema_temporary(Backend *backend);

/* Every connection's. At start-up, these are what a crash left behind. */
OidList schema_list_temporary(Backend *backend, Arena *arena);

/* For cache_receiver.c. */
void names_forget(Backend *backend, uint64_t name_hash);
void names_forget_all(Backend *backend);
void schema_attach(Backend *backend);
void schema_forget_search_path(Backend *backend);
