/* repl.h: `execlab` without `serve`: scripts from the command line, or a person at a terminal. */
#pragma once

#include "frontend/script/script.h"

#include <stdatomic.h>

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

typedef struct Repl {
    Arena *arena;
    ExeclabEngine *engine;
    ExeclabConnection *connection;
    const ReplOptions *options;
    Script *script;
    bool is_interactive;
    bool has_succeeded;
    bool shows_work;
    bool has_demo;
    atomic_int ending_signal;
    int finished; /* An eventfd. */
} Repl;

/*
 * Returns the exit status, and a report if it could not connect. `signals` is a signalfd for SIGINT
 * and the signals that end it.
 */
int repl_run(Arena *arena, ExeclabEngine *engine, const ReplOptions *options, int signals,
             ExeclabReport **error);

/* Runs what a person types. An interrupted read is Ctrl-C, or the end if `ending_signal` is set. */
void editor_run(Repl *repl);

/* The commands that only this program has. Both need the Repl as the script's context. */
extern const ScriptCommand own_commands[];
void own_commands_show_work(Script *script);
