/*
 * venue.h: where a scenario is played: an engine of its own, or a scratch schema on a server, with
 * the connections that a schedule needs.
 */
#pragma once

#include "bench/races/actor.h"
#include "bench/races/scenario.h"

typedef struct Venue {
    const Scenario *scenario;
    const char *server;   /* A connection string, or NULL for an engine in this process. */
    const List *settings; /* Definition */
    bool command_pauses;  /* And not the statement. The one that pauses loses a deadlock. */

    /* venue_open fills in the rest. */
    Arena *arena;
    ExeclabEngine *engine;
    const char *schema;
    List aliases; /* Definition: on a server, the scratch name of each of the scenario's roles. */
    bool is_execlab; /* So it has execlab_check and the presets. */
    bool has_sequences;
    const char *become_user; /* The SET ROLE of those who run the statement, or "". */
    const char *reset;       /* Makes a new schema, and runs the set-up in it. */
    List reset_statements;   /* LinkStatement: the same, for an engine in this process. */
    Actor *keeper;           /* Builds and inspects the tables. Its statement lists them. */
    Actor *worker;           /* Runs the statement. */
    Actor *commander;        /* Runs the commands. */
    Actor *referees[2];      /* Run the statement and its repetition in a serial order. */
    const char *trouble;     /* The first thing that went wrong, apart from a race. */
} Venue;

/* Connects, and runs the set-up. All is removed when `owner` is reset. False on trouble. */
bool venue_open(Venue *venue, Arena *owner);

/* Both note trouble and return false: always, and if the response is an error. */
bool venue_fail(Venue *venue, const char *what, const char *problem);
bool venue_expect(Venue *venue, const char *what, const Response *response);

/* Notes trouble if the SQL is wrong or unsupported, since it would fail alike in every schedule. */
void venue_expect_sound(Venue *venue, const char *what, const Response *response);

/* For SQL that must succeed. The second gives the keeper's rows, as a Response has them. */
void venue_run(Venue *venue, Actor *actor, const char *sql);
List venue_ask(Venue *venue, Arena *arena, const char *sql);

/* Drops the schema, and runs the set-up and any `given` SQL in a new one. False on trouble. */
bool venue_reset(Venue *venue, const char *given);

/* Gives the worker a generic plan and warm caches, in transactions that it rolls back. */
bool venue_warm_up(Venue *venue, const RaceStatement *statement);

/* Makes every connection of an engine in this process drop all its caches at its next lock. */
void venue_overflow_invalidations(Venue *venue);

/* The worker's locks on relations in the scenario's schema. Each row is a name and a mode. */
List venue_list_locks(Venue *venue, Arena *arena);
