#include "bench/races/subject.h"

#include "bench/races/facts.h"
#include "engine/base/sqlstate.h"
#include "engine/base/text_buffer.h"
#include "frontend/script/sql_text.h"

#include <string.h>

typedef struct Derivation {
    Venue *venue;
    Arena *arena;
    const Selection *selection;
    Subject *subject;
    List facts; /* A List of Definition for each table. */
    List names; /* Of the commands so far. */
} Derivation;

RaceCommand *subject_shorten_command(Arena *arena, const RaceCommand *command, uint64_t omitted)
{
    TextBuffer kept = text_buffer(arena);
    uint64_t left = omitted;
    for (const char *sql = sql_text_find_start(command->sql); *sql != '\0'; left >>= 1) {
        const char *end = sql_text_find_end(sql + 1);
        if ((left & 1) == 0) {
            text_buffer_format(&kept, "%.*s;\n", (int)(end - sql), sql);
        }
        sql = sql_text_find_start(end);
    }
    RaceCommand shorter = *command;
    shorter.sql = kept.data;
    shorter.omitted = omitted;
    return kept.length == 0 || left != 0 ? NULL : arena_copy(arena, &shorter, sizeof(shorter));
}

/* Runs the command by itself, and rolls it back. Returns whether it is worth exploring. */
static bool try_alone(Derivation *derivation, RaceCommand *command, bool is_users)
{
    Venue *venue = derivation->venue;
    actor_run(venue->commander, "BEGIN");
    if (command->given != NULL) {
        actor_run(venue->commander, command->given); /* If this fails, so does the command. */
    }
    const Response *response =
        actor_do(venue->commander, (Job){.sql = command->sql, .ending = "ROLLBACK"});
    const char *sqlstate = response->sqlstate != NULL ? response->sqlstate : "";
    command->refuses_blocks = strcmp(sqlstate, SQLSTATE_ACTIVE_SQL_TRANSACTION) == 0;
    if (!command->is_derived || (is_users && strcmp(sqlstate, SQLSTATE_SYNTAX_ERROR) == 0)) {
        const char *what =
            arena_format(derivation->arena, "against %s: the command", command->name);
        venue_expect_sound(venue, what, response);
    }
    if (command->refuses_blocks) {
        return venue->server == NULL; /* There the command must hold a lock before it starts. */
    }
    if (is_users && strcasestr(command->sql, "COMMIT") != NULL) {
        venue_reset(venue, NULL);
    }
    return !command->is_derived || *sqlstate == '\0';
}

static void consider(Derivation *derivation, RaceCommand *command, bool is_users)
{
    Subject *subject = derivation->subject;
    const Selection *selection = derivation->selection;
    bool is_wanted = (is_users || subject->scenario->derives) &&
                     selection_admits(&selection->commands, command->name);
    list_append(derivation->arena, &derivation->names, command->name);
    if (!(is_wanted || command->is_opening) || !try_alone(derivation, command, is_users)) {
        return;
    }
    if (command->is_opening) {
        list_append(derivation->arena, &subject->openings, command);
    }
    if (selection->omitted != 0) {
        command = subject_shorten_command(derivation->arena, command, selection->omitted);
    }
    if (is_wanted && command != NULL) {
        list_append(derivation->arena, &subject->commands, command);
    }
}

/* The pattern's command for one table, or NULL if a fact is missing or the name is taken. */
static RaceCommand *instantiate(Derivation *derivation, const RaceCommand *pattern, int position)
{
    Arena *arena = derivation->arena;
    const SurveyedTable *table = derivation->subject->tables.items[position];
    RaceCommand command = *pattern;
    command.is_derived = true;
    command.name = arena_format(arena, "%s:%s", pattern->name, table->name);
    command.sql = scenario_fill_in(arena, pattern->sql, derivation->facts.items[position]);
    if (pattern->given != NULL) {
        command.given = scenario_fill_in(arena, pattern->given, derivation->facts.items[position]);
    }
    bool is_new = command.sql != NULL && (command.given != NULL) == (pattern->given != NULL) &&
                  !selection_names(&derivation->names, command.name);
    return is_new ? arena_copy(arena, &command, sizeof(command)) : NULL;
}

/* The most relevant tables come first, and only their commands are quick. */
static void apply_pattern(Derivation *derivation, const RaceCommand *pattern, bool is_users)
{
    const List *tables = &derivation->subject->tables;
    int first_count = derivation->names.count;
    for (unsigned relevance = 1; relevance <= pattern->relevance; relevance <<= 1) {
        bool is_first = derivation->names.count == first_count;
        for (int i = 0; i < tables->count; i++) {
            const SurveyedTable *table = tables->items[i];
            RaceCommand *command = (table->relevance & pattern->relevance & relevance) == 0
                                       ? NULL
                                       : instantiate(derivation, pattern, i);
            if (command != NULL) {
                command->is_quick = pattern->is_quick && is_first;
                consider(derivation, command, is_users);
            }
        }
    }

    /* --command can name any table. */
    for (int i = 0; i < tables->count && derivation->selection->commands.count > 0; i++) {
        RaceCommand *command = instantiate(derivation, pattern, i);
        if (command != NULL && selection_names(&derivation->selection->commands, command->name)) {
            command->is_opening = false;
            consider(derivation, command, is_users);
        }
    }
}

bool subject_is_quick(const Scenario *scenario, const RaceStatement *statement)
{
    list_for_each (const RaceStatement, other, &scenario->statements) {
        if (other->is_quick) {
            return statement->is_quick;
        }
    }
    return true;
}

const Subject *subject_create(Venue *venue, Arena *arena, const Selection *selection,
                              const RaceStatement *statement)
{
    const Scenario *scenario = venue->scenario;
    Subject *subject = ARENA_NEW(arena, Subject);
    *subject = (Subject){scenario, statement, .tables = survey_statement(venue, arena, statement)};
    Derivation derivation = {venue, arena, selection, .subject = subject};
    list_for_each (const SurveyedTable, table, &subject->tables) {
        subject->touches_rows |= table->is_needed;
        subject->writes |= (table->relevance & RELEVANCE_WRITTEN) != 0;
        List facts = facts_gather(arena, scenario, statement, table, &subject->tables);
        list_append(arena, &derivation.facts, arena_copy(arena, &facts, sizeof(facts)));
    }
    list_for_each (const RaceCommand, command, &scenario->commands) {
        if (command->relevance != 0) {
            apply_pattern(&derivation, command, true);
        } else {
            consider(&derivation, arena_copy(arena, command, sizeof(RaceCommand)), true);
        }
    }
    list_for_each (const RaceCommand, pattern, &scenario->patterns) {
        apply_pattern(&derivation, pattern, false);
    }
    return subject;
}
