/* compare.h: runs a script on both databases, and finds where they differ. */
#pragma once

#include "engine/base/list.h"

/* A script is a List of lines, each a statement or a comment. Some comments have a meaning. */

/* As a line, before NAME=VALUE: execlab starts with that setting. */
#define SERVER_SETTING_MARK "-- server: "

/* After a statement: its rows must come in the same order. */
#define ORDERED_MARK "-- ordered"

/* After a statement: several rows or values may be at fault, and either side may meet any first. */
#define ANY_FAULT_MARK "-- any fault"

/* After a statement outside a transaction: it must leave the same locks. See lock_modes.h. */
#define LOCKS_MARK "-- locks"

/* At the end of a line: older PostgreSQL servers differ, and with one of those any answer will do.
 */
#define SINCE_18_MARK "since 18"

typedef struct Comparison {
    const char *database; /* In PostgreSQL. Each run empties it first. */
    bool is_verbose;      /* Prints every statement with its answer. */
    bool keeps_going;     /* Prints every difference, and does not stop at the first. */
} Comparison;

enum {
    NO_DIFFERENCE = -1
};

typedef struct Verdict {
    int line; /* Of the first difference, crash or hang, or NO_DIFFERENCE. */
    int statements;
    int failures; /* Statements that failed on both sides. */
    char report[4096];
} Verdict;

/* Runs in a child process, so that a crash is a difference like any other. */
Verdict compare_script(const Comparison *comparison, const List *script);
