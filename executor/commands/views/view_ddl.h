/* view_ddl.h: CREATE VIEW, and a view's options. In PostgreSQL: view.c. */
#pragma once

#include "engine/catalog/relation.h"
#include "planner/parse/parse_nodes.h"

/* The query is stored as text, so this needs the statement in which it was parsed. */
void command_create_view(Backend *backend, const ParsedStatement *parsed,
                         const PgQuery__ViewStmt *statement);

/* ALTER VIEW ... SET (...) and RESET (...). */
void views_change_options(Backend *backend, Oid view, const PgQuery__List *options, bool is_reset);
