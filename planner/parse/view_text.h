/* view_text.h: finds the query in the text of CREATE VIEW, for which the tree has no location. */
#pragma once

#include "planner/parse/parse_nodes.h"

typedef struct ViewText {
    const char *query; /* In backend->arena. */
    int offset;        /* Where it starts in the whole text. */
} ViewText;

/* `parsed` is the CREATE VIEW itself, or a CREATE SCHEMA that holds it. */
ViewText view_text_find(Backend *backend, const ParsedStatement *parsed,
                        const PgQuery__ViewStmt *statement);
