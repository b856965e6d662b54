/* view_expansion.h: analyzing a view's query in the middle of a statement. */
#pragma once

#include "planner/analyze/scope.h"

enum {
    VIEW_MAX_DEPTH = 64,
};

/* Between these two, names mean what they meant when the view was made, with its owner's rights. */
const PgQuery__SelectStmt *view_expansion_begin(Analyzer *analyzer, const Relation *view);
void view_expansion_end(Analyzer *analyzer);

/*
 * Makes another expansion current, and returns the one that was. A view pins names by their places
 * in its own text, so any other text must be analyzed with NULL.
 */
ViewExpansion *view_expansion_switch(Analyzer *analyzer, ViewExpansion *expansion);

/* Locks and pins the relation that a name in FROM means, whether or not that is within a view. */
const Relation *view_expansion_open(Analyzer *analyzer, const PgQuery__RangeVar *name,
                                    LockMode mode);

/* Within a view, gives the relation's source its columns of that time, and the role to check. */
void view_expansion_adopt(Analyzer *analyzer, const PgQuery__RangeVar *name, Source *source);

/* The text of a quoted literal. Within a view, 'now', a relation's name and a label are pinned. */
const char *view_expansion_literal(const Analyzer *analyzer, const PgQuery__AConst *literal);

/* As analyze_type_name, but within a view an enum is pinned. */
Type view_expansion_type(Analyzer *analyzer, const PgQuery__TypeName *name);

/* Notes something else that a view which is being defined cannot do without. */
void view_expansion_depend(Analyzer *analyzer, Oid object);

/* What keeps a view from being written to, as in "Views containing WITH", or NULL. */
const char *view_obstacle_in_text(const PgQuery__SelectStmt *select);
const char *view_obstacle_in_outputs(const Scope *scope);
