/* pgbench.h: one client's copy of a script in pgbench's language. */
#pragma once

#include "bench/database/link.h"
#include "bench/pgbench/formula.h"
#include "bench/study/study.h"

typedef struct Pgbench {
    Link *link;
    PgbenchProtocol protocol;
    List steps;
    List variables;
    Calculation calculation;
    Arena *scratch;
    const char *failed_at; /* The origin of the step that failed. */
} Pgbench;

/* `variables` are Definitions. Fails the program on a mistake in the file. */
Pgbench *pgbench_read(Link *link, const char *path, PgbenchProtocol protocol,
                      const List *variables);

/* One pass. On failure the link says why, and failed_at where. */
bool pgbench_run(Pgbench *script);
