/* name_lookup.h: the types and relations that a parse tree names. In PostgreSQL: parse_type.c. */
#pragma once

#include "engine/catalog/relation.h"
#include "planner/parse/parse_nodes.h"

/* With its modifier. Raises if there is no such type; `serial` and its kin are not types. */
Type analyze_type_name(Backend *backend, const PgQuery__TypeName *name);

/* Raises 0A000 unless the name means the C collation. */
void analyze_collation_name(Backend *backend, PgQuery__Node *const *parts, size_t count);

/* Raises 0A000 if the name includes a database. */
QualifiedName analyze_relation_name(Backend *backend, const PgQuery__RangeVar *name);

/*
 * Finds a table or sequence on the search path, locks it, and pins it to `owner`. Raises 42P01 if
 * there is none, and 42809 for an index.
 */
const Relation *analyze_open_relation(Backend *backend, Arena *owner, const PgQuery__RangeVar *name,
                                      LockMode mode);
