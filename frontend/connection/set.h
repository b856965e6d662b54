/* set.h: SET, RESET, SHOW and DISCARD. In PostgreSQL: guc_funcs.c and discard.c. */
#pragma once

#include "frontend/connection/connection.h"

/* Each returns its tag. */
const char *set_run(ExeclabConnection *connection, const PgQuery__Node *tree);
const char *set_run_discard(ExeclabConnection *connection, const PgQuery__Node *tree);

/* The rows, each an array of Value. */
List set_run_show(Backend *backend, Arena *arena, const PgQuery__Node *tree);
