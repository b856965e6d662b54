/* repl.h: `execlab` without `serve`: scripts from the command line, or a person at a terminal. */
#pragma once

#include "frontend/script/psql_output.h"

/* One -c or -f. */
typedef struct ReplAction {
    bool is_file;
    const char *text;
} ReplAction;

typedef struct ReplOptions {
    const char *user;
    List actions;
    List variables; /* "name=value". */
    PrintStyle style;
} ReplOptions;

/* Returns the exit status. `signals` is a signalfd for SIGINT and the signals that end it. */
int repl_run(Arena *arena, ExeclabEngine *engine, const ReplOptions *options, int signals);
