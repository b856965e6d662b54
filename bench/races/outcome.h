/* outcome.h: what came of a statement and a command, and whether a serial order explains it. */
#pragma once

#include "bench/races/duel.h"

typedef struct Answer {
    const char *result;  /* What is compared: the tag and the rows, or "ERROR" and the SQLSTATE. */
    const char *message; /* Of an error; else NULL. */
} Answer;

typedef struct Outcome {
    Answer statement;
    Answer command;
    Inspection tables;
    Answer repeat; /* Of the statement, executed once more afterwards. A stale cache shows here. */
} Outcome;

typedef struct SerialOutcomes {
    bool commits; /* Or else the command is rolled back. */
    Outcome statement_first;
    Outcome command_first;
} SerialOutcomes;

Answer outcome_answer(Arena *arena, const Response *response);

/* Runs the serial orders, with the command committed or rolled back. False on trouble. */
bool outcome_run_serially(Duel *duel, bool commits, SerialOutcomes *serial);

/* Notes trouble if they come out otherwise now, since every schedule would then look like a race.
 */
void outcome_check_repeatable(Duel *duel, const SerialOutcomes *serial);

typedef enum Judgement {
    OUTCOME_SERIAL,
    OUTCOME_CLEAN_FAILURE, /* One failed in a listed way, and left no trace. */
    OUTCOME_RACE,
} Judgement;

/* After a clean failure, it runs the other one alone to compare. */
Judgement outcome_judge(Duel *duel, const Outcome *outcome, const SerialOutcomes *serial);
