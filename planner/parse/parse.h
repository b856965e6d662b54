/* parse.h: SQL text to PostgreSQL's parse trees. This folder alone calls libpg_query. */
#pragma once

#include "engine/base/backend.h"
#include "engine/base/list.h"
#include "engine/types/value.h"

/* Only the files that read parse trees include the large <pg_query/pg_query.pb-c.h>. */
typedef struct PgQuery__Node PgQuery__Node;
typedef struct PgQuery__ScanResult PgQuery__ScanResult;

enum {
    PARSE_MAX_BYTES = 16 * 1024 * 1024,
    PARSE_MAX_DEPTH = 10000, /* In tokens. A small stack lowers it. */
};

typedef struct ParsedStatement {
    const PgQuery__Node *tree;
    const char *sql; /* The whole text, which the tree's locations point into. */
    int offset;      /* Where this statement lies in it, in bytes. */
    int length;
} ParsedStatement;

/*
 * A ParsedStatement for each statement, in `arena`; they borrow `sql`. Raises on a syntax error,
 * invalid UTF-8 or a limit.
 */
List parse_sql(Backend *backend, Arena *arena, const char *sql);

/* The tokens of the text, comments included. */
const PgQuery__ScanResult *parse_tokens(Backend *backend, Arena *scratch, const char *sql);

/* What the library makes of the text of a DO block, for procedure.c. */
Value parse_procedure_as_json(Backend *backend, Arena *arena, const char *body);

/*
 * Raises 0A000, naming the clause, if the tree uses a node or field that nothing here honours.
 * Call it on each whole statement before anything else reads the tree.
 */
void parse_refuse_unsupported(Backend *backend, const PgQuery__Node *tree);
