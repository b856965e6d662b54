/* actor.h: a connection that can work in the background, and be seen to finish or pause. */
#pragma once

#include "bench/base/definition.h"
#include "bench/database/link.h"
#include "bench/races/response.h"

typedef struct Actor Actor;

/* Something for an actor to do. */
typedef struct Job {
    const char *sql; /* NULL to execute the prepared statement. */
    const List *parameters;
    const char *ending; /* SQL that follows and ends the transaction, or NULL. */
} Job;

/*
 * It ends with the link, and must be idle by then. In all SQL, each word that `aliases`
 * (Definition) names is replaced by its value.
 */
Actor *actor_create(Link *link, bool is_in_process, const List *aliases);

int actor_process_id(const Actor *actor);

/* For its injection points. Only an actor in this process has one. */
ExeclabConnection *actor_connection(const Actor *actor);

/* These return when the work is done. A response lasts until the actor's next. */
const Response *actor_run(Actor *actor, const char *sql);
const Response *actor_prepare(Actor *actor, const char *sql);
const Response *actor_do(Actor *actor, Job job);
/* Runs the LinkStatements in turn, up to a failure. The named ones are parsed only once. */
const Response *actor_run_each(Actor *actor, const List *statements);

bool actor_is_in_transaction(const Actor *actor);

/* On the actor's own thread. The response is there once it is no longer busy. */
void actor_start(Actor *actor, Job job);
bool actor_is_busy(const Actor *actor);
const Response *actor_response(const Actor *actor);

/* The injection point that holds it, or NULL. */
const char *actor_paused_at(const Actor *actor);

/* Sleeps for a moment, or until the actor has finished. */
void actor_await(Actor *actor);
