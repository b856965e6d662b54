/* long_names.h: notices of names that the parser cuts. In PostgreSQL: truncate_identifier. */
#pragma once

#include "planner/parse/parse_nodes.h"

/* A quick test, which may say yes for text that has none. */
bool long_names_are_possible(const char *sql);

/* Sends the notices that libpg_query drops. */
void long_names_announce(Backend *backend, Arena *scratch, const char *sql,
                         const PgQuery__ScanResult *tokens);
