/* actor.h: a connection that can work in the background, and be seen to finish or pause. */
#pragma once

#include "bench/base/definition.h"
#include "bench/database/link.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

/* Something for an actor to do. */
typedef struct Job {
    const char *sql; /* NULL to execute the prepared statement. */
    const List *parameters;
    const char *ending; /* SQL that follows and ends the transaction, or NULL. */
    Arena *arena;       /* For the response. If NULL, that lasts until the actor's next job. */
} Job;

/* What came of a job. */
typedef struct Response {
    List rows; /* Each is a List of text, with NULL for SQL's NULL. */
    const char *tag;
    const char *sqlstate; /* NULL after a success. */
    const char *message;
} Response;

/* A response as one text, which outlasts it. */
typedef struct Answer {
    const char *result;  /* What is compared: the tag and the rows, or "ERROR" and the SQLSTATE. */
    const char *message; /* Of an error; else NULL. */
} Answer;

typedef struct Actor {
    Link *link;
    ExeclabConnection *connection; /* For its injection points. NULL on a server. */
    const List *aliases;           /* Definition: words to replace in all its SQL. */
    LinkStatement statement;
    Arena *arena;

    atomic_bool is_busy; /* While it is, only its own thread may touch the next two. */
    Job job;
    Response response;

    bool has_thread;
    pthread_t thread;
    sem_t started; /* A start while it is not busy ends the thread. */
    sem_t finished;
} Actor;

/* It ends with the link, and must be idle by then. */
Actor *actor_create(Link *link, bool is_in_process, const List *aliases);

/* These three return when the work is done. */
const Response *actor_prepare(Actor *actor, const char *sql);
const Response *actor_run(Actor *actor, const char *sql);
const Response *actor_do(Actor *actor, Job job);

/* On the actor's own thread. The response is there once it is no longer busy. */
void actor_start(Actor *actor, Job job);

/* Sleeps for a moment, or until the actor has finished. */
void actor_await(Actor *actor);

Answer actor_answer(Arena *arena, const Response *response);

bool actor_is_in_transaction(const Actor *actor);

/* The injection point that holds it, or NULL. */
const char *actor_paused_at(const Actor *actor);
