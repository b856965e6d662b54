/* outcome.h: what came of a statement and a command, and whether a serial order explains it. */
#pragma once

#include "bench/races/duel.h"

/* An answer is zeroed if that party did not run. */
typedef struct RaceOutcome {
    Answer statement;
    Answer opening;
    Answer command;
    const char *contents; /* A line for each table or partition tree. */
    const char *fault;    /* An index, constraint or bound that the rows contradict, or NULL. */
    Answer repeat; /* Of the statement, executed once more afterwards. A stale cache shows here. */
} RaceOutcome;

typedef struct SerialOrder {
    const char *steps; /* A letter for each: Statement, Opening, Command, or Begin. */
    const char *title;
} SerialOrder;

/* A serial order, and its outcome. */
typedef struct SerialRun {
    const SerialOrder *order;
    bool commits; /* Or else the command is rolled back. */
    char omitted; /* The letter of a step that is left out, or 0. */
    RaceOutcome outcome;
} SerialRun;

/* Opens a transaction, and takes its snapshot. */
#define BEGIN_REPEATABLE_READ "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1;"

/* Fills in the tables, and the answer that `actor` gives to the statement next time. */
void outcome_finish(Duel *duel, Arena *arena, Actor *actor, RaceOutcome *outcome);

/* Runs the first serial order and the last, to fill in can_succeed and is_telling. */
void outcome_compare_orders(Pair *pair);

/* Notes trouble if those come out otherwise now: every schedule would look like a race. */
void outcome_check_repeatable(Pair *pair);

/* Whether a serial order or a clean failure explains the outcome. It counts the failures. */
bool outcome_is_explained(Pair *pair, const RaceOutcome *outcome, bool commits);
