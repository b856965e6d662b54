/*
 * The oracle. A schedule passes if its outcome is that of a serial order, or if one side failed in
 * a way that is allowed and the rest is as if that side had never run. Serial orders are run by
 * the referees, on new tables, when they are first needed.
 */
#include "bench/races/outcome.h"

#include "engine/base/sqlstate.h"
#include "engine/types/quote.h"

#include <string.h>

static const SerialOrder ONE_COMMAND[] = {
    {"SC", "with the statement first"}, {"CS", "with the command first"}, {0}};
static const SerialOrder TWO_COMMANDS[] = {{"SOC", "with the statement first"},
                                           {"OSC", "with the statement between the commands"},
                                           {"OCS", "with the commands first"},
                                           {0}};
static const SerialOrder OLD_SNAPSHOT[] = {
    {"SC", "with the statement first"},
    {"BCS", "with the command between the snapshot and the statement"},
    {0}};

static const SerialOrder *list_orders(const Pair *pair)
{
    if (pair->course->opening != NULL) {
        return TWO_COMMANDS;
    }
    return pair->course->duel->depth == DEPTH_REPEATABLE_READ ? OLD_SNAPSHOT : ONE_COMMAND;
}

/* Fills in the contents. Returns SQL that checks the same tables. */
static const char *read_tables(Venue *venue, Arena *arena, RaceOutcome *outcome)
{
    const Response *listing =
        actor_do(venue->keeper, (Job){.parameters = &(List){0}, .arena = arena});
    venue_expect(venue, "listing the tables", listing);
    List tables = listing->rows;
    List lines = {0};
    const char *check = "SELECT true";
    list_for_each (const List, row, &tables) {
        const char *table = row->items[0];
        const char *sql = arena_format(arena, "SELECT tableoid::regclass, * FROM %s", table);
        const Response *found = actor_run(venue->keeper, sql);
        const char *rows = text_list_as_sorted_rows(arena, &found->rows);
        if (found->rows.count == 0) {
            rows = arena_format(arena, " %s", found->sqlstate != NULL ? found->message : "empty");
        }
        list_append(arena, &lines, arena_format(arena, "%s:%s", table, rows));
        check =
            arena_format(arena, "%s, execlab_check(%s)", check, quote_string(arena, table, '\''));
    }
    outcome->contents = text_list_join(arena, &lines, "\n");
    return check;
}

static void look_for_fault(Venue *venue, Arena *arena, const char *check, RaceOutcome *outcome)
{
    if (venue->is_execlab && outcome->fault == NULL) {
        outcome->fault = actor_answer(arena, actor_run(venue->keeper, check)).message;
    }
}

void outcome_finish(Duel *duel, Arena *arena, Actor *actor, RaceOutcome *outcome)
{
    const RaceStatement *statement = duel->subject->statement;
    const char *check = read_tables(duel->venue, arena, outcome);
    look_for_fault(duel->venue, arena, check, outcome);
    outcome->repeat =
        actor_answer(arena, actor_do(actor, (Job){.parameters = &statement->parameters}));
    if (statement->earlier.count > 0) {
        Answer other =
            actor_answer(arena, actor_do(actor, (Job){.parameters = &statement->earlier}));
        outcome->repeat.result =
            arena_format(arena, "%s, then %s", outcome->repeat.result, other.result);
    }

    /* A plan that stayed stale may do its damage only now. */
    if (duel->subject->writes) {
        look_for_fault(duel->venue, arena, check, outcome);
    }
}

static Answer run_command(Duel *duel, const RaceCommand *command, bool commits)
{
    Actor *commander = duel->venue->commander;
    if (!commits) {
        actor_run(commander, "BEGIN");
    }
    Job job = {.sql = command->sql, .ending = commits ? NULL : "ROLLBACK"};
    Answer answer = actor_answer(duel->arena, actor_do(commander, job));
    if (actor_is_in_transaction(commander)) {
        venue_fail(duel->venue, "the command", "it leaves a transaction open");
        actor_run(commander, "ROLLBACK");
    }

    /* Preparing has filled the referees' caches a little, and a lost message must not fool them. */
    if (duel->venue->server == NULL) {
        venue_overflow_invalidations(duel->venue);
    }
    return answer;
}

static void run_step(const Pair *pair, SerialRun *serial, char step)
{
    Duel *duel = pair->course->duel;
    Actor *referee = duel->venue->referees[0];
    RaceOutcome *outcome = &serial->outcome;
    if (step == 'B') {
        actor_run(referee, BEGIN_REPEATABLE_READ);
    } else if (step == 'O') {
        outcome->opening = run_command(duel, pair->course->opening, true);
    } else if (step == 'C' && serial->omitted != step) {
        outcome->command = run_command(duel, pair->command, serial->commits);
    } else if (step == 'S') {
        if (serial->omitted != step) {
            Job job = {.parameters = &duel->subject->statement->parameters};
            outcome->statement = actor_answer(duel->arena, actor_do(referee, job));
        }
        if (actor_is_in_transaction(referee)) {
            actor_run(referee, "COMMIT");
        }
    }
}

/* A referee has not executed the statement on these tables, so it has nothing that can be stale. */
static void run_in_order(const Pair *pair, SerialRun *serial)
{
    Duel *duel = pair->course->duel;
    Venue *venue = duel->venue;
    const RaceStatement *statement = duel->subject->statement;
    if (!venue_reset(venue, pair->command->given)) {
        return;
    }
    if (venue->has_sequences) {
        venue_warm_up(venue, statement); /* The values that it draws are not rolled back. */
    }
    for (int i = 0; i < ARRAY_LENGTH(venue->referees); i++) {
        venue_expect(venue, "the statement", actor_prepare(venue->referees[i], statement->sql));
    }
    for (const char *step = serial->order->steps; *step != '\0'; step++) {
        run_step(pair, serial, *step);
    }
    outcome_finish(duel, duel->arena, venue->referees[1], &serial->outcome);
}

static const RaceOutcome *find_serial_run(Pair *pair, const SerialOrder *order, bool commits,
                                          char omitted)
{
    list_for_each (const SerialRun, known, &pair->serial_runs) {
        if (known->order == order && known->commits == commits && known->omitted == omitted) {
            return &known->outcome;
        }
    }
    Arena *arena = pair->course->duel->arena;
    SerialRun *serial = ARENA_NEW(arena, SerialRun);
    *serial = (SerialRun){order, commits, omitted, .outcome.contents = ""};
    list_append(arena, &pair->serial_runs, serial);
    run_in_order(pair, serial);
    return &serial->outcome;
}

static bool is_same_answer(Answer actual, Answer expected)
{
    return expected.result == NULL ||
           (actual.result != NULL && strcmp(actual.result, expected.result) == 0);
}

static bool is_same(const RaceOutcome *actual, const RaceOutcome *expected)
{
    return is_same_answer(actual->statement, expected->statement) &&
           is_same_answer(actual->opening, expected->opening) &&
           is_same_answer(actual->command, expected->command) &&
           is_same_answer(actual->repeat, expected->repeat) &&
           strcmp(actual->contents, expected->contents) == 0;
}

void outcome_compare_orders(Pair *pair)
{
    const SerialOrder *first = list_orders(pair);
    const SerialOrder *last = first;
    while (last[1].steps != NULL) {
        last++;
    }
    const RaceOutcome *statement_first = find_serial_run(pair, first, true, 0);
    const RaceOutcome *command_first = find_serial_run(pair, last, true, 0);
    pair->can_succeed =
        statement_first->command.message == NULL || command_first->command.message == NULL;
    pair->is_telling = !is_same(statement_first, command_first);
}

void outcome_check_repeatable(Pair *pair)
{
    list_for_each (const SerialRun, serial, &pair->serial_runs) {
        SerialRun again = *serial;
        run_in_order(pair, &again);
        if (!is_same(&again.outcome, &serial->outcome)) {
            venue_fail(pair->course->duel->venue, "a serial order",
                       "its outcome differs from run to run; use no random(), now() or OIDs");
        }
    }
}

static bool matches_an_order(Pair *pair, const RaceOutcome *outcome, bool commits, char omitted)
{
    for (const SerialOrder *order = list_orders(pair); order->steps != NULL; order++) {
        if (is_same(outcome, find_serial_run(pair, order, commits, omitted))) {
            return true;
        }
    }
    return false;
}

static bool is_error(Answer answer, const char *sqlstate, const char *part_of_message)
{
    return answer.message != NULL && strstr(answer.result, sqlstate) != NULL &&
           strstr(answer.message, part_of_message) != NULL;
}

static bool is_declared_clean(const RaceCommand *command, Answer answer)
{
    list_for_each (const Definition, failure, &command->clean_failures) {
        if (is_error(answer, failure->name, failure->value)) {
            return true;
        }
    }
    return false;
}

/* Whether the side with this answer, whose letter is `step`, failed and left no trace. */
static bool has_failed_cleanly(Pair *pair, const RaceOutcome *outcome, bool commits, Answer answer,
                               char step)
{
    const Duel *duel = pair->course->duel;
    const RaceCommand *opening = pair->course->opening;
    bool is_retried = duel->depth == DEPTH_REPEATABLE_READ && step == 'S' &&
                      is_error(answer, SQLSTATE_SERIALIZATION_FAILURE, "");
    if (is_retried || is_error(answer, SQLSTATE_DEADLOCK_DETECTED, "") ||
        is_declared_clean(pair->command, answer) ||
        (opening != NULL && is_declared_clean(opening, answer))) {
        bool is_clean = matches_an_order(pair, outcome, commits, step);
        pair->clean_failure_count += is_clean;
        return is_clean;
    }
    list_for_each (const char, sqlstate, &duel->selection->allowed) {
        if (is_error(answer, sqlstate, "") && matches_an_order(pair, outcome, commits, step)) {
            list_append(duel->arena, &pair->allowed_failures, sqlstate);
            return true;
        }
    }
    return false;
}

bool outcome_is_explained(Pair *pair, const RaceOutcome *outcome, bool commits)
{
    bool is_serial = matches_an_order(pair, outcome, commits, 0);
    return outcome->fault == NULL &&
           (is_serial || has_failed_cleanly(pair, outcome, commits, outcome->statement, 'S') ||
            has_failed_cleanly(pair, outcome, commits, outcome->command, 'C'));
}
