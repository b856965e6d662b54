/* state.h: what the files of this folder share about a running script. */
#pragma once

#include "frontend/script/script.h"
#include "frontend/script/sql_text.h"

#include <stdatomic.h>

typedef enum BranchState {
    BRANCH_TAKEN,
    BRANCH_PENDING,  /* No branch of this \if has been taken yet. */
    BRANCH_FINISHED, /* One has, or the whole \if lies in a branch that is skipped. */
} BranchState;

typedef struct Conditional {
    BranchState branch;
    bool has_seen_else;
    struct Conditional *outer;
} Conditional;

/* One input that is being read. \i starts another. */
typedef struct ScriptSource {
    LineInput *input;
    Arena *arena;
    TextBuffer statement; /* What has been read of the next one. */
    TextBuffer previous;  /* The last one sent, which \g sends again. */
    OpenQuote quote;
    TextBuffer dollar_tag; /* Holds the tag of that quote once its line is gone. */
    int parenthesis_depth;
    Conditional *conditional;
    int depth; /* The number of sources that include this one. */
} ScriptSource;

struct Script {
    Arena *arena;
    SqlClient client;
    ScriptOptions options;
    List variables;
    ScriptSource *source; /* NULL while nothing is being read. */
    bool shows_timing;
    int failure_count;
    bool has_quit;
    bool has_stopped_on_error;
    atomic_bool is_interrupted;
};

static inline bool source_is_skipping(const ScriptSource *source)
{
    return source->conditional != NULL && source->conditional->branch != BRANCH_TAKEN;
}

/* script.c */

/* Counts a failure that has been reported, and obeys ON_ERROR_STOP. */
void script_count_failure(Script *script);

/* Starts a message with the file and the line. Returns where to write the rest. */
FILE *script_start_message(const Script *script);

bool script_is_on(const Script *script, const char *name);
bool script_parse_boolean(Script *script, const char *text, bool *value);
void script_print_variables(Script *script);

/* Reads :name, :'name', :"name" or :{?name}. Without a value, it stays and gives NULL. */
const char *script_expand(const Script *script, Arena *arena, const char **cursor);

/* scanner.c */

/* Adds a line to the statement, running each statement and backslash command that it completes. */
void scanner_run_line(Script *script, Arena *scratch, const char *line);

/* Makes the statement so far, if any, the previous one, and returns that. */
const char *scanner_take_statement(ScriptSource *source);
void scanner_reset(ScriptSource *source);
char scanner_prompt(const ScriptSource *source);

/* backslash.c */

/* Runs the command whose name starts at `text`, and returns where scanning goes on. */
const char *backslash_run(Script *script, Arena *scratch, const char *text);

/* send_query.c */

/* Sends SQL and prints its results. COPY uses `copy_file`, or the script and its output if NULL. */
bool send_query_run(Script *script, const char *sql, FILE *copy_file);
bool send_query_copy(Script *script, Arena *scratch, const List *arguments);
