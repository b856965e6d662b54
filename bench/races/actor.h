/* actor.h: a connection that can work in the background, and be seen to finish, pause or wait. */
#pragma once

#include "bench/races/scenario.h"
#include "frontend/execlab.h"

typedef struct Actor Actor;

/* What came of a call. It lasts until the actor's next. */
typedef struct Response {
    List rows; /* Strings, sorted, with ", " between the columns. */
    const char *tag;
    const char *sqlstate; /* NULL after a success. */
    const char *message;
} Response;

typedef enum ActorState {
    ACTOR_IDLE,
    ACTOR_PAUSED,  /* At an injection point. */
    ACTOR_WAITING, /* For a lock. */
} ActorState;

/* It disconnects when `owner` is reset, and must be idle by then. NULL if it cannot connect. */
Actor *actor_connect(Arena *owner, ExeclabEngine *engine, const char *user);
ExeclabConnection *actor_connection(const Actor *actor);

/* Prepares the actor's one statement, which the calls below execute when `sql` is NULL. */
const Response *actor_prepare(Actor *actor, const RaceStatement *statement);

/* On the caller's thread. */
const Response *actor_run(Actor *actor, const char *sql);

/* On the actor's own thread. The response is there once it is idle. */
void actor_start(Actor *actor, const char *sql);
const Response *actor_response(const Actor *actor);

/*
 * Returns once the actor can go no further by itself: it is idle or paused, or it waits for a lock
 * while `rival` is idle or paused. If both wait, the engine's deadlock detector has to move first.
 */
ActorState actor_settle(Actor *actor, Actor *rival);
