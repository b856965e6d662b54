#include "bench/races/duel.h"

#include "bench/database/database.h"
#include "engine/base/settings_table.h"
#include "engine/base/text_buffer.h"
#include "engine/types/quote.h"

#include <string.h>

/*
 * A waiter looks for a deadlock once. Nearly always the command waits first and the statement
 * closes the cycle, so the statement looks at once, and the command only long after.
 */
static const char *const FIRST_SETTINGS[] = {
    "client_min_messages=error", "plan_cache_mode=force_generic_plan",
    "deadlock_timeout=1ms",      "shared_buffers=4MB",
    "max_connections=8",
};
static const char COMMANDER_SETTINGS[] = "SET deadlock_timeout = '2s'";

static const char NEW_SCHEMA[] = "DROP SCHEMA public CASCADE; CREATE SCHEMA public;"
                                 "GRANT USAGE ON SCHEMA public TO PUBLIC";

static const RaceStatement LIST_TABLES = {
    .name = "list_tables",
    .sql = "SELECT c.oid::regclass FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid "
           "WHERE nspname = 'public' AND relkind IN ('r', 'p') AND NOT relispartition",
};

bool duel_fail(Duel *duel, const char *what, const char *problem)
{
    if (duel->trouble == NULL) {
        duel->trouble = arena_format(duel->arena, "%s, %s against %s: %s: %s", duel->scenario->name,
                                     duel->statement->name, duel->command->name, what, problem);
    }
    return false;
}

bool duel_expect(Duel *duel, const char *what, const Response *response)
{
    return response->sqlstate == NULL || duel_fail(duel, what, response->message);
}

static bool open_engine(Duel *duel, Arena *owner, const List *settings)
{
    List all_settings = {0};
    for (int i = 0; i < ARRAY_LENGTH(FIRST_SETTINGS); i++) {
        list_append(owner, &all_settings, definition_parse(owner, FIRST_SETTINGS[i], "races"));
    }
    list_append_all(owner, &all_settings, settings);

    const char *problem = NULL;
    duel->engine = database_start_engine(owner, &all_settings, &problem);
    if (duel->engine == NULL) {
        duel->trouble = arena_copy_string(duel->arena, problem);
    }
    return duel->engine != NULL;
}

static bool create_user(Duel *duel, Arena *arena)
{
    if (duel->scenario->user == NULL) {
        return true;
    }
    const char *sql =
        arena_format(arena, "CREATE ROLE %s LOGIN", quote_name(arena, duel->scenario->user));
    return duel_expect(duel, "creating the user", actor_run(duel->keeper, sql));
}

bool duel_open(Duel *duel, Arena *owner, const List *settings)
{
    if (!open_engine(duel, owner, settings)) {
        return false;
    }
    duel->keeper = actor_connect(owner, duel->engine, NULL);
    duel->commander = actor_connect(owner, duel->engine, NULL);
    if (duel->commander != NULL && create_user(duel, owner)) {
        duel->worker = actor_connect(owner, duel->engine, duel->scenario->user);
    }
    if (duel->worker == NULL) {
        return duel_fail(duel, "starting", "cannot connect");
    }
    return duel_expect(duel, "starting", actor_run(duel->commander, COMMANDER_SETTINGS)) &&
           duel_expect(duel, "starting", actor_prepare(duel->keeper, &LIST_TABLES));
}

/* A SET in the set-up reaches one connection, so the verdict would be on other strategies. */
static bool check_strategies_unchanged(Duel *duel)
{
    for (int i = 0; setting_at(i) != NULL; i++) {
        const char *name = setting_at(i)->name;
        if (setting_at(i)->study != NULL &&
            strcmp(execlab_setting(actor_connection(duel->keeper), name),
                   execlab_setting(actor_connection(duel->commander), name)) != 0) {
            return duel_fail(duel, "the set-up", "it sets a strategy; use --set for that");
        }
    }
    return true;
}

bool duel_reset(Duel *duel)
{
    if (!duel_expect(duel, "dropping the tables", actor_run(duel->keeper, NEW_SCHEMA)) ||
        !duel_expect(duel, "the set-up", actor_run(duel->keeper, duel->scenario->setup)) ||
        !check_strategies_unchanged(duel)) {
        return false;
    }
    return execlab_transaction_status(actor_connection(duel->keeper)) == 'I' ||
           duel_fail(duel, "the set-up", "it leaves a transaction open");
}

bool duel_warm_up(Duel *duel)
{
    Actor *worker = duel->worker;
    if (duel->scenario->warm_up != NULL) {
        actor_run(worker, "BEGIN");
        duel_expect(duel, "the warm-up", actor_run(worker, duel->scenario->warm_up));
        actor_run(worker, "ROLLBACK");
    }
    duel_expect(duel, "the statement", actor_prepare(worker, duel->statement));
    actor_run(worker, "BEGIN");
    actor_run(worker, NULL);
    actor_run(worker, "ROLLBACK");
    return duel->trouble == NULL;
}

static void describe_table(Actor *keeper, const char *table, TextBuffer *text)
{
    const char *sql = arena_format(text->arena, "SELECT tableoid::regclass, * FROM %s", table);
    const Response *contents = actor_run(keeper, sql);
    text_buffer_format(text, "%s%s:", text->length == 0 ? "" : "\n", table);
    list_for_each (const char, row, &contents->rows) {
        text_buffer_format(text, " (%s)", row);
    }
    if (contents->rows.count == 0) {
        text_buffer_format(text, " %s", contents->sqlstate != NULL ? contents->message : "empty");
    }
}

Inspection duel_inspect(Duel *duel, Arena *arena)
{
    const Response *listing = actor_run(duel->keeper, NULL);
    duel_expect(duel, "listing the tables", listing);
    List tables = {0};
    list_for_each (const char, table, &listing->rows) {
        list_append(arena, &tables, arena_copy_string(arena, table));
    }

    TextBuffer contents = text_buffer(arena);
    TextBuffer checks = text_buffer(arena);
    text_buffer_append(&checks, "SELECT true");
    list_for_each (const char, table, &tables) {
        describe_table(duel->keeper, table, &contents);
        text_buffer_format(&checks, ", execlab_check(%s)", quote_string(arena, table, '\''));
    }
    const char *fault = actor_run(duel->keeper, checks.data)->message;
    return (Inspection){contents.data, fault == NULL ? NULL : arena_copy_string(arena, fault)};
}
