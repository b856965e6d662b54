/* clauses.h: the clauses of queries and of statements that write. Each fills in scope->query. */
#pragma once

#include "planner/analyze/expression_analysis.h"

/* select.c */

/* A SELECT, VALUES or UNION in a new scope. Its output slot has a SOURCE_COMPUTED source. */
Scope *analyze_query(Analyzer *analyzer, Scope *outer, const PgQuery__SelectStmt *select);

/*
 * The same in two steps. Between them the outputs may be converted, and quoted literals among
 * them are still TYPE_UNKNOWN. The second gives the output slot its columns.
 */
Scope *analyze_open_query(Analyzer *analyzer, Scope *outer, const PgQuery__SelectStmt *select);
void analyze_close_query(Scope *scope);

/* The clauses of scope->select that come after FROM, up to LIMIT. */
void analyze_select_clauses(Scope *scope);

/* Keeps the planner from merging the query with its reader, and from handing conditions to it. */
void analyze_fence_query(Analyzer *analyzer, Query *query);

/* An open query that has an output slot and nothing else yet. */
Scope *analyze_empty_query(Analyzer *analyzer, Scope *outer);

/* Appends a visible output. */
void analyze_add_output(Scope *scope, const Expression *value, const char *name);

/* Makes an empty query read all the named columns of one source. */
void analyze_select_all(Scope *scope, Source *source);

bool analyze_is_star(const PgQuery__Node *node);

/* Appends the expressions and the names of a select list or RETURNING. */
void analyze_target_list(Scope *scope, PgQuery__Node *const *targets, size_t count, List *values,
                         List *names);

/* The types of `values`, with copies of `names` for as many as there are. */
NamedType *analyze_named_types(Analyzer *analyzer, const List *values, const List *names);

void analyze_check_column_count(Scope *scope, int count);

void analyze_order_by(Scope *scope);
void analyze_distinct_on_all(Scope *scope);
SortKey *analyze_sort_key(Scope *scope, const PgQuery__SortBy *order, const Expression *value);

/* The output that a bare name or a number stands for, or -1 if `node` is neither. */
int analyze_output_reference(Scope *scope, const PgQuery__Node *node, const char *clause);

/* Raises 42883 if the type has no order. `operator_kind` is "ordering" or "equality". */
void analyze_check_comparable(Scope *scope, const Expression *value, const char *operator_kind);

/* from.c */

/* Joins the items to whatever scope->query->from holds already. */
void analyze_from(Scope *scope, PgQuery__Node *const *items, size_t count);
void analyze_join_source(Scope *scope, const Source *source);
const FromItem *analyze_leaf(Scope *scope, const Source *source);
FromItem *analyze_pair(Scope *scope, JoinKind kind, const FromItem *left, const FromItem *right);

const char *analyze_alias_of(const PgQuery__RangeVar *name);

/* Gives the first named columns other names. Returns how many it found to rename. */
int analyze_rename_columns(Analyzer *analyzer, Source *source, PgQuery__Node *const *names,
                           size_t count);

/* Opens a table or a view to write to, and brings it into reach. */
ScopeItem *analyze_table(Scope *scope, const PgQuery__RangeVar *name, LockMode mode);

/* Whether the name is that of a system view. */
bool analyze_is_view(const Scope *scope, const PgQuery__RangeVar *name);

/* Turns the output slot of a closed query into a FROM item's source. */
Source *analyze_as_source(Scope *inner, const char *alias);

/* Reads a set-returning call of the select list, which becomes the last FROM item. */
const Expression *analyze_set_function_output(Scope *scope, const Expression *call);

/* with.c */

/* Takes NULL. Only the statement's own WITH clause may hold queries that write. */
void analyze_with(Scope *scope, const PgQuery__WithClause *clause);

/* A source that reads the WITH query of that name, or NULL if there is none in reach. */
Source *analyze_with_reference(Scope *scope, const PgQuery__RangeVar *name);

/* At the end of the statement: decides which become subqueries, and which keep their rows. */
void analyze_settle_with_queries(Analyzer *analyzer);

/* calls.c: an aggregate that the text does not name, for a construct that is built on one. */
const Expression *analyze_add_aggregate(Scope *scope, const char *name, const Expression *argument);

/* unions.c. Both fill an empty query from scope->select. */

void analyze_values(Scope *scope);
void analyze_union(Scope *scope);

/* The items of one row of VALUES. Raises unless it is as long as the first row. */
const PgQuery__List *analyze_values_row(Scope *scope, const PgQuery__SelectStmt *select,
                                        size_t row);

/* grouping.c */

void analyze_mark_grouped(Scope *scope);
void analyze_group_by(Scope *scope);

/* Checks that each group has one value for every output, and completes the aggregate slot. */
void analyze_finish_grouping(Scope *scope);

/* locking_clause.c */

/* Whether a locking clause of this query covers the FROM item of that name. */
bool analyze_locks_rows_of(const Scope *scope, const char *name);

/* Marks the tables that FOR UPDATE and its kin cover. */
void analyze_row_locks(Scope *scope);

/* writes.c */

/* Fills `statement` from an INSERT, UPDATE, DELETE or MERGE. `outer` is NULL at the top level. */
void analyze_write(Analyzer *analyzer, Scope *outer, Statement *statement,
                   const PgQuery__Node *tree);

/* A SET list, as Assignment. */
List analyze_assignments(Scope *scope, PgQuery__Node *const *targets, size_t count);
void analyze_add_assignment(Scope *scope, List *assignments, int column, const Expression *value);

/* insert.c. Both take the scope of the target, and return the row to insert as Assignment. */

List analyze_insert(Scope *scope, const PgQuery__InsertStmt *insert);
List analyze_merge_insert(Scope *scope, const PgQuery__MergeWhenClause *when);

/* on_conflict.c */

const OnConflict *analyze_on_conflict(Scope *scope, const PgQuery__OnConflictClause *clause);
