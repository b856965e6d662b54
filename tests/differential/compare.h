/* compare.h: runs a script on both databases, and finds where they differ. */
#pragma once

#include "engine/base/list.h"

/*
 * A script is a List of lines, each a statement or a comment. Two comments have a meaning: a line
 * "-- server: NAME=VALUE" starts execlab with that setting, and a statement that ends with
 * "-- ordered" must give its rows in the same order.
 */
#define SERVER_SETTING_MARK "-- server: "
#define ORDERED_MARK "-- ordered"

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
