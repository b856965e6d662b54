/* duel.h: one statement against one command, on an engine of their own. */
#pragma once

#include "bench/races/actor.h"

typedef struct Duel {
    const Scenario *scenario;
    const RaceStatement *statement;
    const RaceCommand *command;

    Arena *arena; /* For what outlasts the engine. */
    ExeclabEngine *engine;
    Actor *worker;       /* Runs the statement. */
    Actor *commander;    /* Runs the command. */
    Actor *keeper;       /* Builds the tables, and inspects them. */
    const char *trouble; /* The first thing that went wrong, apart from a race. */

    List points; /* Point */
    int schedule_count;
    int clean_failure_count;
    int race_count;
    List races;  /* Window */
    List passes; /* Window, of one schedule each. Kept only if a single point was selected. */
} Duel;

/* Starts the engine with these settings (Definition), until `owner` is reset. False on trouble. */
bool duel_open(Duel *duel, Arena *owner, const List *settings);

/* Both note trouble and return false: always, and if the response is an error. */
bool duel_fail(Duel *duel, const char *what, const char *problem);
bool duel_expect(Duel *duel, const char *what, const Response *response);

/* Drops the schema public, and runs the scenario's set-up in a new one. False on trouble. */
bool duel_reset(Duel *duel);

/* Gives the worker a generic plan and warm caches, in transactions that it rolls back. */
bool duel_warm_up(Duel *duel);

typedef struct Inspection {
    const char *contents; /* A line for each table or partition tree. */
    const char *fault;    /* An index, constraint or bound that the rows contradict, or NULL. */
} Inspection;

Inspection duel_inspect(Duel *duel, Arena *arena);
