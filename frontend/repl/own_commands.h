/* own_commands.h: the backslash commands that only execlab's own program has. */
#pragma once

#include "frontend/script/script.h"

/* What they need as the script's context. */
typedef struct CommandState {
    ExeclabConnection *connection;
    bool shows_work;
    bool has_demo;
} CommandState;

extern const ScriptCommand commands_of_repl[];

/* After \work: prints the last statement's counters. */
void commands_show_work(Script *script);

/* \dt, \di and \d, in describe.c. */
bool describe_indexes(Script *script, Arena *scratch, const List *arguments);
bool describe_tables(Script *script, Arena *scratch, const List *arguments);
bool describe_relation(Script *script, Arena *scratch, const List *arguments);
