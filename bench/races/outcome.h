/* outcome.h: what came of a statement and a command, and whether a serial order explains it. */
#pragma once

#include "bench/races/duel.h"

typedef struct Answer {
    const char *result;  /* What is compared: the tag and the rows, or "ERROR" and the SQLSTATE. */
    const char *message; /* Of an error; else NULL. */
} Answer;

/* An answer is zeroed if that party did not run. */
typedef struct Outcome {
    Answer statement;
    Answer opening;
    Answer command;
    Inspection tables;
    Answer repeat; /* Of the statement, executed once more afterwards. A stale cache shows here. */
} Outcome;

/* A serial order, and its outcome. */
typedef struct Reference {
    const char *order; /* A letter for each step: Statement, Opening, Command, or Begin. */
    const char *title;
    bool commits; /* Or else the command is rolled back. */
    char omitted; /* The letter of a step that is left out, or 0. */
    Outcome outcome;
} Reference;

/* Opens a REPEATABLE READ transaction, and takes its snapshot. */
extern const char BEGIN_REPEATABLE_READ[];

Answer outcome_answer(Arena *arena, const Response *response);

/* Fills in the tables, and the answer that `actor` gives to the statement next time. */
void outcome_finish(Duel *duel, Arena *arena, Actor *actor, Outcome *outcome);

/* Runs the first serial order and the last, to fill in can_succeed and is_telling. */
void outcome_compare_orders(Pair *pair);

/* Notes trouble if those come out otherwise now: every schedule would look like a race. */
void outcome_check_repeatable(Pair *pair);

/* Whether a serial order or a clean failure explains the outcome. It counts the failures. */
bool outcome_is_explained(Pair *pair, const Outcome *outcome, bool commits);
