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
    const char *reset;     /* Makes a new schema, and runs the set-up in it. */
    List reset_statements; /* LinkStatement: the same, for an engine in this process. */
    Actor *keeper;         /* Builds the tables, and inspects them. */
    Actor *worker;         /* Runs the statement. */
    Actor *commander;      /* Runs the commands. */
    Actor *referees[2];    /* Run the statement and its repetition in a serial order. */
    const char *trouble;   /* The first thing that went wrong, apart from a race. */
} Venue;

/* Connects, and runs the set-up. All is removed when `owner` is reset. False on trouble. */
bool venue_open(Venue *venue, Arena *owner);

/* Both note trouble and return false: always, and if the response is an error. */
bool venue_fail(Venue *venue, const char *what, const char *problem);
bool venue_expect(Venue *venue, const char *what, const Response *response);

/* Notes trouble if the SQL is wrong or unsupported, since it would fail alike in every schedule. */
void venue_expect_sound(Venue *venue, const char *what, const Response *response);

/* The keeper's rows for a query that must succeed. They last until its next. */
const Response *venue_ask(Venue *venue, const char *sql);

/* Drops the schema, and runs the set-up and any `given` SQL in a new one. False on trouble. */
bool venue_reset(Venue *venue, const char *given);

/* Gives the worker a generic plan and warm caches, in transactions that it rolls back. */
bool venue_warm_up(Venue *venue, const RaceStatement *statement);

/* Makes every connection of an engine in this process drop all its caches at its next lock. */
void venue_overflow_invalidations(Venue *venue);

/* The worker's locks on relations in the scenario's schema. Each row is a name and a mode. */
const Response *venue_list_locks(Venue *venue);

typedef enum ActorState {
    ACTOR_IDLE,
    ACTOR_PAUSED,  /* At an injection point. */
    ACTOR_WAITING, /* For a lock. */
} ActorState;

/*
 * Returns once the worker or the commander can go no further by itself: it is idle or paused, or it
 * waits while the other is idle or paused. If both wait, the deadlock detector has to move first.
 */
ActorState venue_settle(Venue *venue, Actor *actor);

Actor *venue_rival(const Venue *venue, const Actor *actor);

typedef struct Inspection {
    const char *contents; /* A line for each table or partition tree. */
    const char *fault;    /* An index, constraint or bound that the rows contradict, or NULL. */
    const char *check;    /* The SQL that looked for the fault, or NULL if the server has none. */
} Inspection;

Inspection venue_inspect(Venue *venue, Arena *arena);

/* Looks for a fault again, after more rows were written, unless one is known. */
void venue_check(Venue *venue, Arena *arena, Inspection *inspection);
