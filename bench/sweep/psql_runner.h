/* psql_runner.h: runs a study's psql scripts on a link, quietly. */
#pragma once

#include "bench/base/definition.h"
#include "bench/database/link.h"
#include "frontend/script/script.h"

typedef struct PsqlRunner {
    Link *link;
    Script *script;
    const char *expected_sqlstate; /* Such errors are counted, and the script goes on. */
    int expected_errors;
    const QueryListener *listener; /* The script's, during a query. */
    bool is_error_expected;
} PsqlRunner;

/* `variables` are Definitions. Errors go to standard error with their file and line. */
PsqlRunner *psql_runner_create(Link *link, const List *variables, const char *expected_sqlstate);
