/* script.h: runs psql's language: SQL, variables, backslash commands and COPY data. */
#pragma once

#include "frontend/script/client.h"
#include "frontend/script/input.h"
#include "frontend/script/psql_output.h"

typedef struct Script Script;

enum {
    REST_OF_LINE = -1
};

/* A backslash command. A table of them ends with a NULL name. */
typedef struct ScriptCommand {
    const char *name;
    const char *usage;       /* Its arguments, as \? shows them. */
    const char *description; /* NULL keeps it out of \?. */
    int least_arguments;
    int most_arguments; /* Or REST_OF_LINE, for one argument that is taken as typed. */

    /* Gets strings, with quotes and variables resolved. Says why before it returns false. */
    bool (*run)(Script *script, Arena *scratch, const List *arguments);
} ScriptCommand;

/* Only `errors` is required. */
typedef struct ScriptOptions {
    FILE *output; /* Rows, command tags and \echo. */
    FILE *errors; /* Errors and notices. */
    PrintStyle style;
    const ScriptCommand *more_commands;
    void (*after_query)(Script *script); /* Called after each query that succeeded. */
    void *context;                       /* For those two, through script_options. */
} ScriptOptions;

/* The script lasts until `arena` is reset. Set ON_ERROR_STOP to end it at the first failure. */
Script *script_create(Arena *arena, SqlClient client, const ScriptOptions *options);
const ScriptOptions *script_options(const Script *script);

/* A NULL value is an unset variable. Setting says why before it returns false. */
bool script_set_variable(Script *script, const char *name, const char *value);
const char *script_variable(const Script *script, const char *name);

/* Each returns false if anything failed. The path "-" is standard input. */
bool script_run_file(Script *script, const char *path);
bool script_run_text(Script *script, const char *text, FILE *copy_data); /* As in LineInput. */
bool script_run_input(Script *script, LineInput *input);

/* Runs SQL as it stands, and keeps the last statement's result in `arena` instead of printing. */
bool script_fetch(Script *script, Arena *arena, const char *sql, Result *result);

/* Both write to the output, if there is one. */
void script_print(Script *script, const char *title, const Result *result);
void script_say(Script *script, const char *format, ...) PRINTF_FORMAT(2, 3);

/* Reports a failure with its file and line, and returns false. */
bool script_fail(Script *script, const char *format, ...) PRINTF_FORMAT(2, 3);

/* Every ScriptCommand that the script knows. */
List script_commands(const Script *script, Arena *arena);

/* For a command such as \timing: takes on or off from the argument, or toggles if there is none. */
bool script_switch(Script *script, const List *arguments, bool *is_on);

/* Whether \q, ON_ERROR_STOP or an interrupt has ended it. */
bool script_has_stopped(const Script *script);

/* From any thread: stops before the next statement. A person's input then goes on. */
void script_interrupt(Script *script);
