/* library_memory.h: upper estimates of what libpg_query allocates, which it cannot be denied. */
#pragma once

#include "engine/base/identifiers.h"

#include <pg_query/pg_query.pb-c.h>

size_t library_memory_to_scan(const char *sql);

/* Without `tokens` it has to assume the worst of every byte. */
size_t library_memory_to_parse(size_t length, const PgQuery__ScanResult *tokens);
