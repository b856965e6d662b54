/*
 * synthetic_catalogs.h: the parts of PostgreSQL's catalog that clients read and nothing stores.
 *
 * Each is declared as SQL. A catalog's rows are a query, which FROM reads as a subquery. A computed
 * column is an expression, which takes the place of its name. So a statement pays only for the
 * columns that it names, and a stored table keeps its indexes.
 */
#pragma once

#include "planner/analyze/scope.h"

typedef struct SyntheticCatalog {
    const char *name;
    const char *rows; /* NULL if all are stored, or it is refused. Column 1 is never NULL. */
    bool is_stored;   /* There is a system table of this name, which ONLY reads by itself. */
    const struct ComputedColumn *columns; /* Ends at one without a name. `*` leaves them out. */
} SyntheticCatalog;

/* NULL if there is none of that name in pg_catalog. */
const SyntheticCatalog *synthetic_catalog_find(const char *name);

/* The query of the catalog that `name` means, as a FROM item. NULL unless there is such a query. */
Source *synthetic_catalog_rows(Analyzer *analyzer, const PgQuery__RangeVar *name);

/* Whether the item has a computed column of that name. */
bool synthetic_column_exists(const ScopeItem *item, const char *name);

/* Reads it from `scope`. The item is in `owner`, which is that level or one further out. */
const Expression *synthetic_column_read(Scope *scope, Scope *owner, const ScopeItem *item,
                                        const char *name);
