/*
 * scope.h: the state of one analysis, and the names in reach. In PostgreSQL: ParseState.
 *
 * A column that the user names must be read through its ScopeColumn. That notes the privilege it
 * needs, and tells each level on the way that it is correlated. A column that is read behind the
 * scope's back, by analyzer_column, escapes the checks of rights and of GROUP BY.
 */
#pragma once

#include "engine/expression/builder.h"
#include "planner/analyze/query.h"
#include "planner/parse/parse_nodes.h"

typedef struct ViewExpansion ViewExpansion;
typedef struct WriteTarget WriteTarget;

/* Shared by all the queries in a statement. */
typedef struct Analyzer {
    Backend *backend;
    Arena *arena;   /* For the result. */
    Arena *scratch; /* For scopes and whatever else ends with the analysis. */
    Builder builder;
    Statement *statement;
    int parameter_capacity;
    bool allows_more_parameters;
    const struct ParameterName *parameter_names;
    List subquery_scopes;     /* Scope, by the number in a SUBQUERY expression. */
    List with_queries;        /* WithQuery: those of every level. */
    int effect_count;         /* Of the writes, locking clauses and volatile calls so far. */
    ViewExpansion *expansion; /* Of the innermost view whose text is being analyzed, if any. */
} Analyzer;

/* Where an expression stands, which settles what it may hold. In PostgreSQL: ParseExprKind. */
typedef struct Clause {
    const char *name; /* As in "aggregate functions are not allowed in WHERE". */
    bool allows_aggregates;
    bool allows_set_function;
    const char *refuses_subqueries; /* As in "cannot use subquery in check constraint". */
    const char *refuses_columns;
} Clause;

/* A column under the name that a query sees. */
typedef struct ScopeColumn {
    const char *name;
    Type type; /* A column that USING merged can have another type than its source's. */
    const Source *source;
    int number;
    Source *table; /* Where reading it needs a privilege, if anywhere. */

    /* A column of a view that is written to repeats one below it, or else is computed. */
    const struct ScopeColumn *below;
    const Expression *value;
} ScopeColumn;

/* A FROM item or a join. In PostgreSQL: ParseNamespaceItem. */
typedef struct ScopeItem {
    const char *name;                       /* NULL for a join without an alias. */
    Source *source;                         /* NULL for a join. */
    Source *relation;                       /* The table or view that it names, if any. */
    const Source *stored_row;               /* Where a table's system columns are, if anywhere. */
    List columns;                           /* ScopeColumn */
    const struct SyntheticCatalog *catalog; /* What may give it computed columns too. */
    bool has_alias;
    bool is_joined;     /* A bare column name goes to the join instead. */
    bool is_nullable;   /* It may have no row, as on one side of an outer join. */
    bool is_off_limits; /* In sight of LATERAL, but not to be read. */
} ScopeItem;

/* One query level. */
typedef struct Scope {
    /* The analyzer, and those of its fields that nearly every function needs. */
    Analyzer *analyzer;
    Backend *backend;
    Arena *arena;
    Arena *scratch;
    const Builder *builder;

    struct Scope *outer;
    Query *query;
    Source *output;                    /* Of the query's output slot, if it has one. */
    const PgQuery__SelectStmt *select; /* NULL in other statements. */
    WriteTarget *target;               /* NULL in a query. */
    Clause clause;
    List with_queries; /* WithQuery: those defined here so far. */

    List items;      /* ScopeItem: those in reach now. */
    int first_rival; /* A new item may have the name of those before this one. */
    List all_items;  /* ScopeItem: every one so far. */
    int from_item_count;
    List output_names;
    const Source *set_function; /* The set-returning function of the select list. */

    int reference_count;   /* How often its own columns were named, from any depth. */
    int aggregate_count;   /* How many aggregate calls it has, repeats included. */
    List outer_references; /* Expression: columns of outer queries, named here or deeper. */
} Scope;

/* An analyzer with an empty statement. */
Analyzer *analyzer_create(Backend *backend, Arena *arena);

/* A source in the next slot. Copies `alias`, which may be NULL. */
Source *analyzer_add_source(Analyzer *analyzer, SourceKind kind, const char *alias);
Source *analyzer_source(const Analyzer *analyzer, int slot);

/* Adds a closed query to the statement's subqueries, and returns its place there. */
int analyzer_number_subquery(const Scope *inner);

/* Reads a column of a source, with no check of privileges. */
Expression *analyzer_column(const Analyzer *analyzer, const Source *source, int number);

/* A scope with an empty query. `outer` may be NULL. */
Scope *scope_create(Analyzer *analyzer, Scope *outer);

/* Brings an item, or a source under its alias, into reach. Raises if its name is taken. */
void scope_add_item(Scope *scope, ScopeItem *item);
ScopeItem *scope_add_source(Scope *scope, Source *source, bool has_alias);

/* The column of that name among this level's items, or NULL. */
const ScopeColumn *scope_own_column(const Scope *scope, const char *name, int location);

/* The same in one item. */
const ScopeColumn *scope_item_column(const Scope *scope, const ScopeItem *item, const char *name,
                                     int location);

/* The lowest of the columns that this one repeats, or else itself. */
const ScopeColumn *scope_column_origin(const ScopeColumn *column);

/* Reads a column of this level, and notes the privilege that it needs. */
const Expression *scope_read_column(Scope *scope, const ScopeColumn *column, int location);

/* Whether `name`, or `qualifier.name` unless that is NULL, means a column or a whole row. */
bool scope_has_name(Scope *scope, const char *qualifier, const char *name, int location);

/* Resolves `column`, `table.column` or `schema.table.column`, here or further out. */
const Expression *scope_resolve_column(Scope *scope, const PgQuery__ColumnRef *reference);

typedef struct WholeRow {
    List fields; /* Expression */
    bool may_be_missing;
    const Expression *witness; /* NULL exactly when the row is missing. Only a table has one. */
} WholeRow;

/* Whether the node is `table.*`, or a name that means a FROM item rather than a column. */
bool scope_names_whole_row(Scope *scope, const PgQuery__Node *node);
WholeRow scope_resolve_whole_row(Scope *scope, const PgQuery__ColumnRef *reference);

/* Appends an expression and a name for each column of `*` or `table.*`. */
void scope_expand_star(Scope *scope, const PgQuery__ColumnRef *reference, List *expressions,
                       List *names);

/* Raises an error that points at `location`, with a hint. */
_Noreturn void scope_raise_with_hint(const Scope *scope, int location, const char *sqlstate,
                                     const char *hint, const char *format, ...) PRINTF_FORMAT(5, 6);

#define scope_raise(scope, ...) error_raise_at((scope)->backend, __VA_ARGS__)
#define scope_unsupported(scope, location, what)                                                   \
    scope_raise(scope, location, SQLSTATE_FEATURE_NOT_SUPPORTED, "%s is not supported", what)
