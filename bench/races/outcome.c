#include "bench/races/outcome.h"

#include "engine/base/sqlstate.h"
#include "engine/base/text_buffer.h"

#include <string.h>

typedef enum Order {
    STATEMENT_FIRST,
    COMMAND_FIRST,
    STATEMENT_ALONE,
    COMMAND_ALONE,
} Order;

Answer outcome_answer(Arena *arena, const Response *response)
{
    if (response->sqlstate != NULL) {
        return (Answer){arena_format(arena, "ERROR %s", response->sqlstate),
                        arena_copy_string(arena, response->message)};
    }
    TextBuffer text = text_buffer(arena);
    text_buffer_append(&text, response->tag != NULL ? response->tag : "");
    list_for_each (const char, row, &response->rows) {
        text_buffer_format(&text, " (%s)", row);
    }
    return (Answer){.result = text.data};
}

/* SQL that is wrong or unsupported fails alike in every schedule, which would look safe. */
static void check_first_response(Duel *duel, const char *what, const Response *response)
{
    const char *sqlstate = response->sqlstate != NULL ? response->sqlstate : "";
    if (strncmp(sqlstate, "42", 2) == 0 || strncmp(sqlstate, "0A", 2) == 0 ||
        strncmp(sqlstate, "08", 2) == 0 || strncmp(sqlstate, "22P", 3) == 0) {
        duel_fail(duel, what, response->message);
    }
    if (strcmp(sqlstate, SQLSTATE_ACTIVE_SQL_TRANSACTION) == 0) {
        duel_fail(duel, what,
                  arena_format(duel->arena, "%s, so use --ending commit", response->message));
    }
}

static void check_is_idle(Duel *duel, const char *what, Actor *actor)
{
    if (execlab_transaction_status(actor_connection(actor)) != 'I') {
        duel_fail(duel, what, "it leaves a transaction open");
        actor_run(actor, "ROLLBACK");
    }
}

static Answer run_statement(Duel *duel, Actor *actor, bool is_first)
{
    const Response *response = actor_run(actor, NULL);
    if (is_first) {
        check_first_response(duel, "the statement", response);
    }
    Answer answer = outcome_answer(duel->arena, response);
    check_is_idle(duel, "the statement", actor);
    return answer;
}

static Answer run_command(Duel *duel, bool commits, bool is_first)
{
    if (!commits) {
        actor_run(duel->commander, "BEGIN");
    }
    const Response *response = actor_run(duel->commander, duel->command->sql);
    if (is_first) {
        check_first_response(duel, "the command", response);
    }
    Answer answer = outcome_answer(duel->arena, response);
    if (!commits) {
        actor_run(duel->commander, "ROLLBACK");
    }
    check_is_idle(duel, "the command", duel->commander);
    return answer;
}

/* A new connection has no plan and no cached entry that could go stale, so its answer is right. */
static Actor *connect_cold(Duel *duel, Arena *owner)
{
    Actor *actor = actor_connect(owner, duel->engine, duel->scenario->user);
    if (actor == NULL) {
        duel_fail(duel, "the statement", "cannot connect");
    } else {
        duel_expect(duel, "the statement", actor_prepare(actor, duel->statement));
    }
    return actor;
}

static bool run_in_order(Duel *duel, Order order, bool commits, Outcome *outcome)
{
    if (!duel_reset(duel)) {
        return false;
    }
    Arena *connections = arena_create(NULL);
    Actor *first = connect_cold(duel, connections);
    Actor *second = connect_cold(duel, connections);
    if (duel->trouble == NULL) {
        if (order == STATEMENT_FIRST || order == STATEMENT_ALONE) {
            outcome->statement = run_statement(duel, first, true);
        }
        if (order != STATEMENT_ALONE) {
            outcome->command = run_command(duel, commits, order != STATEMENT_FIRST);
        }
        if (order == COMMAND_FIRST) {
            outcome->statement = run_statement(duel, first, false);
        }
        outcome->tables = duel_inspect(duel, duel->arena);
        outcome->repeat = run_statement(duel, second, false);
    }
    arena_destroy(connections);
    return duel->trouble == NULL;
}

bool outcome_run_serially(Duel *duel, bool commits, SerialOutcomes *serial)
{
    serial->commits = commits;
    return run_in_order(duel, STATEMENT_FIRST, commits, &serial->statement_first) &&
           run_in_order(duel, COMMAND_FIRST, commits, &serial->command_first);
}

static bool is_same_answer(Answer left, Answer right)
{
    return strcmp(left.result, right.result) == 0;
}

static bool is_same(const Outcome *left, const Outcome *right)
{
    return is_same_answer(left->statement, right->statement) &&
           is_same_answer(left->command, right->command) &&
           is_same_answer(left->repeat, right->repeat) &&
           strcmp(left->tables.contents, right->tables.contents) == 0;
}

static bool is_error(Answer answer, const char *sqlstate, const char *part_of_message)
{
    return answer.message != NULL && strstr(answer.result, sqlstate) != NULL &&
           strstr(answer.message, part_of_message) != NULL;
}

static bool is_clean_failure(const RaceCommand *command, Answer answer)
{
    return is_error(answer, SQLSTATE_DEADLOCK_DETECTED, "") ||
           (command->clean_sqlstate != NULL &&
            is_error(answer, command->clean_sqlstate, command->clean_message));
}

void outcome_check_repeatable(Duel *duel, const SerialOutcomes *serial)
{
    SerialOutcomes again;
    if (outcome_run_serially(duel, serial->commits, &again) &&
        !(is_same(&again.statement_first, &serial->statement_first) &&
          is_same(&again.command_first, &serial->command_first))) {
        duel_fail(duel, "a serial order",
                  "its outcome differs from run to run; use no random(), now() or OIDs");
    }
}

Judgement outcome_judge(Duel *duel, const Outcome *outcome, const SerialOutcomes *serial)
{
    if (outcome->tables.fault != NULL) {
        return OUTCOME_RACE;
    }
    if (is_same(outcome, &serial->statement_first) || is_same(outcome, &serial->command_first)) {
        return OUTCOME_SERIAL;
    }

    Order order;
    if (is_clean_failure(duel->command, outcome->statement)) {
        order = COMMAND_ALONE;
    } else if (is_error(outcome->command, SQLSTATE_DEADLOCK_DETECTED, "")) {
        order = STATEMENT_ALONE;
    } else {
        return OUTCOME_RACE;
    }
    Outcome alone = *outcome; /* The one that failed keeps its answer. */
    bool is_clean = run_in_order(duel, order, serial->commits, &alone) && is_same(outcome, &alone);
    return is_clean ? OUTCOME_CLEAN_FAILURE : OUTCOME_RACE;
}
