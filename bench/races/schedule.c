#include "bench/races/schedule.h"

#include "engine/base/text_buffer.h"

#include <string.h>

const char *const ENDING_NAMES[ENDING_COUNT] = {"commit", "rollback", "late-commit"};

/* A schedule while it runs. */
typedef struct Play {
    Duel *duel;
    Arena *arena;
    Schedule *schedule;
} Play;

/* The worker's relation locks, as "relation, mode". */
static List list_locks(Duel *duel)
{
    const char *sql = arena_format(duel->arena,
                                   "SELECT relation::regclass, mode FROM pg_locks "
                                   "WHERE locktype = 'relation' AND pid = %d",
                                   execlab_process_id(actor_connection(duel->worker)));
    const Response *response = actor_run(duel->keeper, sql);
    duel_expect(duel, "listing locks", response);
    List locks = {0};
    list_for_each (const char, row, &response->rows) {
        list_append(duel->arena, &locks, arena_copy_string(duel->arena, row));
    }
    return locks;
}

static const char *relation_of(Arena *arena, const char *lock)
{
    return arena_copy_substring(arena, lock, strrchr(lock, ',') - lock);
}

static const char *name_relations(Arena *arena, const List *locks)
{
    TextBuffer names = text_buffer(arena);
    const char *last = "";
    list_for_each (const char, lock, locks) {
        const char *name = relation_of(arena, lock);
        if (strcmp(name, last) != 0) {
            text_buffer_format(&names, "%s%s", names.length == 0 ? "" : ", ", name);
        }
        last = name;
    }
    return names.length == 0 ? "nothing" : names.data;
}

/* Both lists are sorted, and every lock has a point before it, so at most one is new. */
static void label_with_new_lock(Arena *arena, Point *point, const List *before, const List *after)
{
    int old = 0;
    list_for_each (const char, lock, after) {
        while (old < before->count && strcmp(before->items[old], lock) < 0) {
            old++;
        }
        if (old == before->count || strcmp(before->items[old], lock) != 0) {
            point->label = arena_format(arena, "%s on %s", point->name, relation_of(arena, lock));
        }
    }
}

bool schedule_trace(Duel *duel)
{
    if (!duel_reset(duel) || !duel_warm_up(duel)) {
        return false;
    }
    ExeclabConnection *connection = actor_connection(duel->worker);
    execlab_injection_arm(connection, NULL, 1);
    actor_start(duel->worker, NULL);

    Point *point = NULL;
    List earlier_locks = {0};
    while (actor_settle(duel->worker, duel->commander) == ACTOR_PAUSED) {
        List locks = list_locks(duel);
        if (point != NULL) {
            label_with_new_lock(duel->arena, point, &earlier_locks, &locks);
        }
        earlier_locks = locks;

        point = ARENA_NEW(duel->arena, Point);
        list_append(duel->arena, &duel->points, point);
        point->number = duel->points.count;
        point->name = execlab_injection_paused_at(connection);
        point->label = point->name;
        point->locked = name_relations(duel->arena, &locks);
        execlab_injection_arm(connection, NULL, 1);
        execlab_injection_resume(connection);
    }
    execlab_injection_resume(connection); /* Disarms it. */
    return duel->trouble == NULL;
}

static void tell(const Play *play, const Actor *actor, const char *text)
{
    Event event = {actor == play->duel->commander, text};
    list_append(play->arena, &play->schedule->events,
                arena_copy(play->arena, &event, sizeof(event)));
}

/* Waits until neither connection can go further, and tells what became of this one. */
static void follow(const Play *play, Actor *actor)
{
    Duel *duel = play->duel;
    Actor *rival = actor == duel->worker ? duel->commander : duel->worker;
    if (actor_settle(actor, rival) == ACTOR_IDLE) {
        Answer answer = outcome_answer(play->arena, actor_response(actor));
        tell(play, actor, arena_format(play->arena, "-> %s", answer.result));
    } else {
        tell(play, actor, "[waits for a lock]");
    }
    actor_settle(rival, actor);
}

static bool resume_if_paused(const Play *play, Actor *actor)
{
    ExeclabConnection *connection = actor_connection(actor);
    if (execlab_injection_paused_at(connection) == NULL) {
        return false;
    }
    tell(play, actor, "[resumes]");
    execlab_injection_arm(connection, WAKING_POINT, 1);
    execlab_injection_resume(connection);
    follow(play, actor);
    return true;
}

static void take_turns(const Play *play)
{
    while (resume_if_paused(play, play->duel->worker) ||
           resume_if_paused(play, play->duel->commander)) {
    }
}

static bool pause_statement(const Play *play)
{
    Duel *duel = play->duel;
    const Point *point = play->schedule->point;
    ExeclabConnection *connection = actor_connection(duel->worker);
    execlab_injection_arm(connection, NULL, point->number);
    actor_start(duel->worker, NULL);
    if (actor_settle(duel->worker, duel->commander) != ACTOR_PAUSED ||
        strcmp(execlab_injection_paused_at(connection), point->name) != 0) {
        execlab_injection_resume(connection);
        actor_settle(duel->worker, duel->commander);
        return duel_fail(duel, "the statement", "it does not pass the same points each time");
    }

    tell(play, duel->worker, duel->statement->sql);
    const List *parameters = &duel->statement->parameters;
    for (int i = 0; i < parameters->count; i++) {
        tell(play, duel->worker,
             arena_format(play->arena, "with $%d = %s", i + 1, (char *)parameters->items[i]));
    }
    tell(play, duel->worker,
         arena_format(play->arena, "[pauses at point %d, %s; has locked %s]", point->number,
                      point->label, point->locked));
    return true;
}

static void run_on_commander(const Play *play, const char *sql)
{
    tell(play, play->duel->commander, sql);
    actor_run(play->duel->commander, sql);
}

static void interleave(const Play *play)
{
    Duel *duel = play->duel;
    Schedule *schedule = play->schedule;
    if (schedule->ending != ENDING_COMMIT) {
        run_on_commander(play, "BEGIN;");
    }
    tell(play, duel->commander, duel->command->sql);
    ExeclabConnection *commander = actor_connection(duel->commander);
    execlab_injection_arm(commander, WAKING_POINT, 1);
    actor_start(duel->commander, duel->command->sql);
    follow(play, duel->commander);
    schedule->could_end_late = actor_settle(duel->commander, duel->worker) == ACTOR_IDLE &&
                               actor_response(duel->commander)->sqlstate == NULL;

    take_turns(play);
    execlab_injection_resume(commander); /* Disarms it. */
    schedule->outcome.command = outcome_answer(play->arena, actor_response(duel->commander));
    if (schedule->ending != ENDING_COMMIT) {
        run_on_commander(play, schedule->ending == ENDING_ROLLBACK ? "ROLLBACK;" : "COMMIT;");
        actor_settle(duel->worker, duel->commander);
        take_turns(play);
    }
    execlab_injection_resume(actor_connection(duel->worker));
    schedule->outcome.statement = outcome_answer(play->arena, actor_response(duel->worker));
}

const Schedule *schedule_run(Duel *duel, Arena *arena, const Point *point, Ending ending)
{
    Schedule *schedule = ARENA_NEW(arena, Schedule);
    schedule->point = point;
    schedule->ending = ending;
    Play play = {duel, arena, schedule};
    if (!duel_reset(duel) || !duel_warm_up(duel) || !pause_statement(&play)) {
        return NULL;
    }
    interleave(&play);
    schedule->outcome.tables = duel_inspect(duel, arena);
    schedule->outcome.repeat = outcome_answer(arena, actor_run(duel->worker, NULL));
    return duel->trouble == NULL ? schedule : NULL;
}
