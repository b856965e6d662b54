/* pgbench.h: one client's copy of a script in pgbench's language. */
#pragma once

#include "bench/database/link.h"
#include "bench/pgbench/formula.h"
#include "bench/study/study.h"

typedef enum StepKind {
    STEP_SQL,
    STEP_SET,
    STEP_SLEEP,
    STEP_JUMP, /* \if, \elif and \else. */
} StepKind;

typedef struct Step {
    StepKind kind;
    const char *origin;

    /* The value to set, the microseconds to sleep, or the condition that prevents a jump. */
    const Formula *formula;
    Variable *variable;
    int target;

    /* SQL is text between variables: one piece more than there are of those. */
    List pieces;
    List parameters;
    LinkStatement statement;
    const char *gset_prefix; /* NULL without \gset. */
} Step;

typedef struct Pgbench {
    Link *link;
    Protocol protocol;
    List steps;
    List variables;
    Calculation calculation;
    Arena *scratch;
    const char *failed_at; /* The origin of the step that failed. */
} Pgbench;

/* `variables` are Definitions. Fails the program on a mistake in the file. */
Pgbench *pgbench_read(Link *link, const char *path, Protocol protocol, const List *variables);

/* One pass. On failure the link says why, and failed_at where. */
bool pgbench_run(Pgbench *script);
