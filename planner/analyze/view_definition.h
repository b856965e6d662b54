/* view_definition.h: what CREATE VIEW needs to know about a query. See view_expansion.c. */
#pragma once

#include "engine/catalog/relation.h"
#include "planner/parse/parse_nodes.h"

typedef struct ViewDependency {
    Oid object; /* A relation or an enum. */
    Bitset columns;
} ViewDependency;

typedef struct ViewDefinition {
    const NamedType *columns;
    int column_count;
    Value bindings;       /* For ViewRow. */
    List dependencies;    /* ViewDependency, one for each object. */
    const char *obstacle; /* What keeps it from being written to, or NULL. */
} ViewDefinition;

/* Locks what the query names. The text to be stored starts at `offset` in the one just parsed. */
ViewDefinition view_definition_analyze(Backend *backend, const PgQuery__SelectStmt *select,
                                       int offset);

/* The tables and views that a view's own text names in FROM. */
OidList view_definition_relations(Backend *backend, const Relation *view);
