/* scenario.h: a file of tables, statements and commands to race. docs/races.md gives its format. */
#pragma once

#include "engine/base/list.h"

typedef struct RaceStatement {
    const char *name;
    const char *sql;
    List parameters; /* Strings. */
} RaceStatement;

typedef struct RaceCommand {
    const char *name; /* "NAME", or "NAME:TABLE" for each table in its \on line. */
    const char *sql;
    bool is_quick;
    const char *clean_sqlstate; /* An error that it may cause in the statement, or NULL. */
    const char *clean_message;  /* Part of that error's message. */
} RaceCommand;

typedef struct Scenario {
    const char *name; /* As --scenario takes it. */
    const char *user; /* Who runs the statements; NULL for a superuser. */
    const char *setup;
    const char *warm_up;
    List statements; /* RaceStatement */
    List commands;   /* RaceCommand */
} Scenario;

/* Reads the built-in scenario of that name, or else that file. Both fail the program on a fault. */
const Scenario *scenario_read(Arena *arena, const char *name);
List scenario_read_built_in(Arena *arena);
