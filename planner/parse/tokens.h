/*
 * tokens.h: what is learned from a text's tokens before libpg_query parses it. The library checks
 * neither its stack nor our memory budget, and it drops the notices that PostgreSQL would send.
 */
#pragma once

#include "planner/parse/parse_nodes.h"

/* How deep the tree can be, in levels of at most two messages each. Any flat list is shallow. */
int tokens_depth_bound(Arena *arena, const PgQuery__ScanResult *tokens);

/* Upper estimates of what the library allocates. Without `tokens`, each byte counts as one. */
size_t tokens_memory_to_scan(const char *sql);
size_t tokens_memory_to_parse(size_t length, const PgQuery__ScanResult *tokens);

/* A quick test for a name that the parser would cut. It may say yes for text that has none. */
bool tokens_may_hold_long_name(const char *sql);

/* Sends a notice for each such name. In PostgreSQL: truncate_identifier. */
void tokens_announce_long_names(Backend *backend, Arena *scratch, const char *sql,
                                const PgQuery__ScanResult *tokens);
