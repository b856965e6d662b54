/*
 * Only one connection runs at a time, and no step depends on a timeout. The explorer starts or
 * resumes one side and waits until it has finished, paused or is waiting for a lock. A side whose
 * lock is granted stops at WAKING_POINT until the other has come to rest. A server has no such
 * point, but there the statement can wake only when the command's transaction is over. If both ran
 * at once, the outcome would depend on timing, and no race could be replayed.
 */
#include "bench/races/schedule.h"

#include "bench/base/tool.h"

#include <string.h>

/* A schedule while it runs. */
typedef struct Play {
    const Course *course;
    Venue *venue;
    Arena *arena;
    Schedule *schedule;
    Actor *pauser;
} Play;

static void tell(const Play *play, const Actor *actor, const char *text)
{
    Event event = {actor == play->venue->commander, text};
    list_append(play->arena, &play->schedule->events,
                arena_copy(play->arena, &event, sizeof(event)));
}

static Actor *rival_of(const Play *play, const Actor *actor)
{
    return actor == play->venue->worker ? play->venue->commander : play->venue->worker;
}

/* Only the explorer ends these two states, so what this says stays true. */
static bool is_at_rest(const Actor *actor)
{
    return !actor->is_busy || actor_paused_at(actor) != NULL;
}

/* On a server, a wait for anyone but the rival, such as autovacuum, will end by itself. */
static bool is_blocked(const Play *play, const Actor *actor)
{
    if (actor->connection != NULL) {
        return execlab_is_blocked(actor->connection);
    }
    const char *sql =
        arena_format(play->arena, "SELECT WHERE %d = ANY (pg_blocking_pids(%d))",
                     rival_of(play, actor)->link->process_id, actor->link->process_id);
    return venue_ask(play->venue, play->arena, sql).count > 0;
}

/*
 * Returns once the actor can go no further by itself: it is at rest, or it waits for a lock while
 * its rival is at rest. If both wait, the deadlock detector has to move first.
 */
static void settle(const Play *play, Actor *actor)
{
    while (!is_at_rest(actor)) {
        actor_await(actor);

        /* In this order: a rival that was still running could have released the lock since. */
        if (!is_at_rest(actor) && is_at_rest(rival_of(play, actor)) && is_blocked(play, actor)) {
            return;
        }
        if (tool_is_interrupted() && actor->connection != NULL) {
            execlab_cancel(actor->connection);
        }
    }
}

static Answer answer_of(const Play *play, const Actor *actor)
{
    return actor_answer(play->arena, &actor->response);
}

/* Waits until neither connection can go further, and tells what became of this one. */
static void follow(const Play *play, Actor *actor)
{
    settle(play, actor);
    if (!actor->is_busy) {
        tell(play, actor, arena_format(play->arena, "-> %s", answer_of(play, actor).result));
    } else {
        tell(play, actor, "[waits for a lock]");
        play->schedule->has_pauser_waited |= actor == play->pauser;
        play->schedule->has_intruder_waited |= actor != play->pauser;
    }
    settle(play, rival_of(play, actor));
}

static bool resume_if_paused(const Play *play, Actor *actor)
{
    if (actor_paused_at(actor) == NULL) {
        return false;
    }
    tell(play, actor, "[resumes]");
    execlab_injection_arm(actor->connection, WAKING_POINT, 1);
    execlab_injection_resume(actor->connection);
    follow(play, actor);
    return true;
}

static void take_turns(const Play *play)
{
    while (resume_if_paused(play, play->venue->worker) ||
           resume_if_paused(play, play->venue->commander)) {
    }
}

/* For an actor that is idle. */
static void disarm(Actor *actor)
{
    execlab_injection_resume(actor->connection);
}

static void run_aloud(const Play *play, Actor *actor, const char *sql)
{
    tell(play, actor, sql);
    venue_run(play->venue, actor, sql);
}

static void start_statement(const Play *play)
{
    const RaceStatement *statement = play->course->duel->subject->statement;
    Actor *worker = play->venue->worker;
    tell(play, worker, statement->sql);
    for (int i = 0; i < statement->parameters.count; i++) {
        tell(play, worker,
             arena_format(play->arena, "with $%d = %s", i + 1,
                          (char *)statement->parameters.items[i]));
    }
    actor_start(worker, (Job){.parameters = &statement->parameters,
                              .ending = play->course->begin != NULL ? "COMMIT" : NULL});
}

static void start_command(const Play *play, const RaceCommand *command)
{
    tell(play, play->venue->commander, command->sql);
    actor_start(play->venue->commander, (Job){.sql = command->sql});
}

static bool set_the_scene(const Play *play, const char *given)
{
    Venue *venue = play->venue;
    if (!venue_reset(venue, given) ||
        !venue_warm_up(venue, play->course->duel->subject->statement)) {
        return false;
    }
    if (given != NULL) {
        tell(play, venue->commander, arena_format(play->arena, "[in the set-up] %s", given));
    }
    if (play->course->begin != NULL) {
        run_aloud(play, venue->worker, play->course->begin);
    }
    return true;
}

/* Starts the statement, or lets it go on, until it has passed `count` more points or finished. */
static bool advance(const Play *play, int count)
{
    Actor *worker = play->venue->worker;
    execlab_injection_arm(worker->connection, NULL, count);
    if (worker->is_busy) {
        execlab_injection_resume(worker->connection);
    } else {
        start_statement(play);
    }
    settle(play, worker);
    return actor_paused_at(worker) != NULL;
}

/* Runs a command beside the paused statement. */
static void intrude(const Play *play, const RaceCommand *command)
{
    Actor *commander = play->venue->commander;
    execlab_injection_arm(commander->connection, WAKING_POINT, 1);
    start_command(play, command);
    follow(play, commander);
}

static void wind_up(const Play *play)
{
    take_turns(play);
    disarm(play->venue->worker);
    disarm(play->venue->commander);
}

static void note_locks(Venue *venue, Arena *arena, RacePoint *point, RacePoint *previous)
{
    List relations = {0};
    List rows = venue_list_locks(venue, arena);
    list_for_each (const List, row, &rows) {
        const char *lock = text_list_join(arena, row, " ");
        list_append(arena, &point->locks, lock);
        text_list_add_once(arena, &relations, row->items[0]);

        /* Every lock has a point before it, so at most one is new. */
        if (previous != NULL && !text_list_contains(&previous->locks, lock)) {
            previous->relation = row->items[0];
            previous->mode = row->items[1];
            previous->label = arena_format(arena, "%s on %s", previous->name, previous->relation);
        }
    }
    point->locked = relations.count == 0 ? "nothing" : text_list_join(arena, &relations, ", ");
}

bool schedule_trace(Course *course)
{
    Arena *arena = course->duel->arena;
    Venue *venue = course->duel->venue;
    Play play = {course, venue, arena, ARENA_NEW(arena, Schedule), venue->worker};
    bool is_possible = set_the_scene(&play, NULL);
    RacePoint *previous = NULL;
    while (is_possible && advance(&play, 1)) {
        RacePoint *point = ARENA_NEW(arena, RacePoint);
        list_append(arena, &course->points, point);
        point->number = course->points.count;
        point->label = point->name = actor_paused_at(venue->worker);
        note_locks(venue, arena, point, previous);
        previous = point;
        if (point->number == course->opening_point) {
            intrude(&play, course->opening);
            is_possible = !venue->commander->is_busy;
        }
    }
    wind_up(&play);
    return is_possible && venue->trouble == NULL;
}

static bool pause_statement(const Play *play, const RacePoint *point, int passed)
{
    Actor *worker = play->venue->worker;
    if (!advance(play, point->number - passed) ||
        strcmp(actor_paused_at(worker), point->name) != 0) {
        return venue_fail(play->venue, "the statement",
                          "it does not pass the same points each time");
    }
    tell(play, worker,
         arena_format(play->arena, "[%spauses at point %d, %s; has locked %s]",
                      passed > 0 ? "resumes, and " : "", point->number, point->label,
                      point->locked));
    return true;
}

static void end_late(const Play *play)
{
    Venue *venue = play->venue;
    run_aloud(play, venue->commander,
              play->schedule->ending == ENDING_ROLLBACK ? "ROLLBACK;" : "COMMIT;");
    settle(play, venue->worker);
}

static void pause_in_statement(const Play *play, const RaceCommand *command)
{
    const Course *course = play->course;
    Schedule *schedule = play->schedule;
    Actor *commander = play->venue->commander;
    if (course->opening != NULL &&
        pause_statement(play, course->points.items[course->opening_point - 1], 0)) {
        intrude(play, course->opening);
        schedule->outcome.opening = answer_of(play, commander);
    }
    if (play->venue->trouble == NULL &&
        pause_statement(play, &schedule->point, course->opening_point)) {
        if (schedule->ending != ENDING_COMMIT) {
            disarm(commander);
            run_aloud(play, commander, "BEGIN;");
        }
        intrude(play, command);
        if (course->duel->depth == DEPTH_OVERFLOW) {
            tell(play, commander, "[the queue of invalidations overflows]");
            venue_overflow_invalidations(play->venue);
        }
        take_turns(play);
        schedule->outcome.command = answer_of(play, commander);
        if (schedule->ending != ENDING_COMMIT) {
            end_late(play);
        }
    }
    wind_up(play);
}

static bool pause_in_command(const Play *play, const RaceCommand *command)
{
    Venue *venue = play->venue;
    RacePoint *point = &play->schedule->point;
    execlab_injection_arm(venue->commander->connection, NULL, point->number);
    start_command(play, command);
    settle(play, venue->commander);
    point->name = actor_paused_at(venue->commander);
    if (point->name != NULL) {
        point->label = arena_format(play->arena, "its own %s", point->name);
        tell(play, venue->commander,
             arena_format(play->arena, "[pauses at point %d, %s]", point->number, point->name));
        execlab_injection_arm(venue->worker->connection, WAKING_POINT, 1);
        start_statement(play);
        follow(play, venue->worker);
    }
    wind_up(play);
    play->schedule->outcome.command = answer_of(play, venue->commander);
    return point->name != NULL;
}

static void pause_at_lock(const Play *play, const RaceCommand *command)
{
    Venue *venue = play->venue;
    run_aloud(
        play, venue->commander,
        arena_format(play->arena, "BEGIN; LOCK TABLE ONLY %s;", play->schedule->point.relation));
    start_statement(play);
    follow(play, venue->worker);
    bool is_waiting = venue->worker->is_busy;

    start_command(play, command);
    follow(play, venue->commander);
    play->schedule->outcome.command = answer_of(play, venue->commander);
    end_late(play);
    if (is_waiting) {
        follow(play, venue->worker);
    }
}

const Schedule *schedule_run(const Pair *pair, Arena *arena, const RacePoint *point, Ending ending)
{
    Duel *duel = pair->course->duel;
    Venue *venue = duel->venue;
    Schedule *schedule = ARENA_NEW(arena, Schedule);
    *schedule = (Schedule){.point = *point, .ending = ending};
    Play play = {pair->course, venue, arena, schedule,
                 venue->command_pauses ? venue->commander : venue->worker};
    if (!set_the_scene(&play, pair->command->given)) {
        return NULL;
    }
    if (venue->server != NULL) {
        pause_at_lock(&play, pair->command);
    } else if (duel->depth != DEPTH_INSIDE) {
        pause_in_statement(&play, pair->command);
    } else if (!pause_in_command(&play, pair->command)) {
        return NULL;
    }
    schedule->outcome.statement = answer_of(&play, venue->worker);
    outcome_finish(duel, arena, venue->worker, &schedule->outcome);
    return venue->trouble == NULL ? schedule : NULL;
}
