#include "bench/races/venue.h"

#include "bench/base/random.h"
#include "bench/base/tool.h"
#include "bench/database/database.h"
#include "engine/base/backend.h"
#include "engine/types/quote.h"
#include "frontend/script/sql_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *const ENGINE_SETTINGS[] = {"client_min_messages=error", "shared_buffers=4MB",
                                              "max_connections=8"};

/* The timeout only keeps a design that loops from hanging the explorer. */
static const char COMMON_SETTINGS[] = "SET client_min_messages = error;"
                                      "SET synchronous_commit = off;"
                                      "SET statement_timeout = '60s';"
                                      "SET plan_cache_mode = force_generic_plan";

/*
 * A waiter looks for a deadlock once. Nearly always the one that was paused closes the cycle when
 * it is resumed, so it looks at once, and the other only long after.
 */
static const char LOOKS_AT_ONCE[] = "SET deadlock_timeout = '1ms'";
static const char LOOKS_LATE[] = "SET deadlock_timeout = '3s'";

/* The serial orders share as little as they can with the design under test, or with its faults. */
static const char REFEREE_SETTINGS[] = "SET plan_cache_mode = force_custom_plan";
static const char REFEREE_STRATEGIES[] = "SET execlab.preset = pg13";

static const char *const KEPT_PREPARED[] = {"CREATE", "ALTER", "DROP", "GRANT"};

static const char LIST_TABLES[] =
    "SELECT c.oid::regclass::text FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid "
    "WHERE nspname = current_schema() AND relkind IN ('r', 'p') AND NOT relispartition ORDER BY 1";
static const char LIST_SEQUENCES[] =
    "SELECT FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid "
    "WHERE nspname = current_schema() AND relkind = 'S'";
static const char LIST_LOCKS[] =
    "SELECT CASE locktype WHEN 'relation' THEN '' ELSE 'the ' || locktype || ' of ' END || "
    "c.oid::regclass::text, mode FROM pg_locks JOIN pg_class c ON c.oid = coalesce(relation, "
    "objid) "
    "JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = current_schema() AND pid = ";
static const char LIST_STRATEGIES[] =
    "SELECT name, setting FROM pg_settings WHERE name LIKE 'execlab.%'";

bool venue_fail(Venue *venue, const char *what, const char *problem)
{
    if (venue->trouble == NULL) {
        venue->trouble = arena_format(venue->arena, "%s: %s", what, problem);
    }
    return false;
}

bool venue_expect(Venue *venue, const char *what, const Response *response)
{
    return response->sqlstate == NULL || venue_fail(venue, what, response->message);
}

void venue_expect_sound(Venue *venue, const char *what, const Response *response)
{
    static const char *const CLASSES[] = {"42", "0A", "08", "22P"};
    for (int i = 0; i < ARRAY_LENGTH(CLASSES) && response->sqlstate != NULL; i++) {
        if (strncmp(response->sqlstate, CLASSES[i], strlen(CLASSES[i])) == 0) {
            venue_fail(venue, what, response->message);
        }
    }
}

const Response *venue_ask(Venue *venue, const char *sql)
{
    const Response *response = actor_run(venue->keeper, sql);
    venue_expect(venue, sql, response);
    return response;
}

static bool start_engine(Venue *venue)
{
    Arena *arena = venue->arena;
    List settings = {0};
    for (int i = 0; i < ARRAY_LENGTH(ENGINE_SETTINGS); i++) {
        list_append(arena, &settings, definition_parse(arena, ENGINE_SETTINGS[i], "races"));
    }
    list_append_all(arena, &settings, venue->settings);
    venue->schema = "public";
    venue->engine = database_start_engine(arena, &settings, &venue->trouble);
    return venue->engine != NULL;
}

/* A server has schemas and roles of its own, so ours get names that nobody else can have. */
static bool choose_scratch_names(Venue *venue)
{
    Arena *arena = venue->arena;
    const char *setup = venue->scenario->setup;
    if (strcasestr(setup, "public.") != NULL || strcasestr(setup, "SCHEMA ") != NULL ||
        strcasestr(setup, "search_path") != NULL) {
        return venue_fail(venue, "the set-up", "on a server it must not name or choose a schema");
    }
    uint64_t mark = random_derive((uint64_t)clock_now(), (uint64_t)getpid());
    venue->schema = arena_format(arena, "execlab_races_%" PRIx64, mark);
    list_for_each (const char, role, &venue->scenario->roles) {
        if (quote_name(arena, role) != role) {
            return venue_fail(venue, role, "on a server a role's name must need no quotes");
        }
        const char *alias = arena_format(arena, "%s_%d", venue->schema, venue->aliases.count);
        list_append(arena, &venue->aliases, definition_create(arena, role, alias, NULL));
    }
    return true;
}

static void run_at_start(Venue *venue, Actor *actor, const char *sql)
{
    venue_expect(venue, sql, actor_run(actor, sql));
}

/* NULL if there has been trouble. */
static Actor *connect_actor(Venue *venue)
{
    Arena *arena = venue->arena;
    if (venue->trouble != NULL) {
        return NULL;
    }
    Link *link = venue->server != NULL ? link_open_libpq(arena, venue->server, NULL, false)
                                       : link_open_in_process(arena, venue->engine);
    Actor *actor = actor_create(link, venue->server == NULL, &venue->aliases);
    run_at_start(venue, actor, COMMON_SETTINGS);
    /* An engine of our own has its server settings already, and refuses to have them set again. */
    list_for_each (const Definition, setting, venue->settings) {
        if (!database_set(link, setting) && venue->server != NULL) {
            venue_fail(venue, setting->name, link->message);
        }
    }
    run_at_start(venue, actor, arena_format(arena, "SET search_path = %s", venue->schema));
    return venue->trouble == NULL ? actor : NULL;
}

static void leave_server(void *resource)
{
    Venue *venue = resource;
    TextBuffer sql = text_buffer(arena_create(NULL));
    text_buffer_format(&sql, "ROLLBACK; RESET ROLE; DROP SCHEMA IF EXISTS %s CASCADE;",
                       venue->schema);
    list_for_each (const Definition, role, &venue->aliases) {
        text_buffer_format(&sql, " DROP ROLE IF EXISTS %s;", role->value);
    }
    const Response *response = actor_run(venue->keeper, sql.data);
    if (response->sqlstate != NULL) {
        tool_warn("could not clean up with \"%s\": %s", sql.data, response->message);
    }
    arena_destroy(sql.arena);
}

static void instruct_actors(Venue *venue)
{
    Arena *arena = venue->arena;
    const Scenario *scenario = venue->scenario;
    list_for_each (const char, role, &scenario->roles) {
        venue_ask(venue, arena_format(arena, "CREATE ROLE %s", quote_name(arena, role)));
    }
    venue->is_execlab = venue_ask(venue, "SELECT WHERE version() LIKE 'execlab%'")->rows.count > 0;
    list_for_each (const Definition, setting, venue->settings) {
        if (!venue->is_execlab && strncmp(setting->name, "execlab.", strlen("execlab.")) == 0) {
            venue_fail(venue, setting->name, "this server is not execlab, and would ignore it");
        }
    }
    run_at_start(venue, venue->worker, venue->command_pauses ? LOOKS_LATE : LOOKS_AT_ONCE);
    run_at_start(venue, venue->commander, venue->command_pauses ? LOOKS_AT_ONCE : LOOKS_LATE);
    for (int i = 0; i < ARRAY_LENGTH(venue->referees); i++) {
        run_at_start(venue, venue->referees[i], REFEREE_SETTINGS);
        if (venue->is_execlab) {
            run_at_start(venue, venue->referees[i], REFEREE_STRATEGIES);
        }
    }
    if (scenario->user != NULL) {
        const char *sql = arena_format(arena, "SET ROLE %s", quote_name(arena, scenario->user));
        run_at_start(venue, venue->worker, sql);
        run_at_start(venue, venue->referees[0], sql);
        run_at_start(venue, venue->referees[1], sql);
    }
}

/*
 * Parsing the set-up anew would take a fifth of a schedule's time. Only DDL is kept prepared, so
 * that the set-up does not rely on the plan cache, which is under test.
 */
static void compose_reset(Venue *venue)
{
    Arena *arena = venue->arena;
    venue->reset =
        arena_format(arena,
                     "DROP SCHEMA IF EXISTS %s CASCADE; CREATE SCHEMA %s; "
                     "GRANT USAGE ON SCHEMA %s TO PUBLIC; %s",
                     venue->schema, venue->schema, venue->schema, venue->scenario->setup);
    for (const char *sql = venue->reset; *sql != '\0';) {
        const char *end = sql_text_find_end(sql + 1);
        char *word = arena_copy_substring(arena, sql, strcspn(sql, " \n"));
        bool is_kept = name_is_among(word, KEPT_PREPARED, ARRAY_LENGTH(KEPT_PREPARED));
        LinkStatement *statement = ARENA_NEW(arena, LinkStatement);
        statement->sql = arena_copy_substring(arena, sql, end - sql);
        statement->name =
            is_kept ? arena_format(arena, "reset_%d", venue->reset_statements.count) : "";
        list_append(arena, &venue->reset_statements, statement);
        sql = sql_text_find_start(end);
    }
}

/* A SET in the set-up reaches one connection, so the verdict would be on other strategies. */
static void set_up_for_the_first_time(Venue *venue)
{
    compose_reset(venue);
    const char *before = response_format_rows(venue->arena, venue_ask(venue, LIST_STRATEGIES));
    if (!venue_reset(venue, NULL)) {
        return;
    }
    const char *after = response_format_rows(venue->arena, venue_ask(venue, LIST_STRATEGIES));
    if (strcmp(before, after) != 0) {
        venue_fail(venue, "the set-up", "it sets a strategy; use --set for that");
    }
    venue->has_sequences = venue_ask(venue, LIST_SEQUENCES)->rows.count > 0;
    venue_expect(venue, LIST_TABLES, actor_prepare(venue->keeper, LIST_TABLES));
}

bool venue_open(Venue *venue, Arena *owner)
{
    venue->arena = owner;
    if (!(venue->server != NULL ? choose_scratch_names(venue) : start_engine(venue))) {
        return false;
    }
    venue->keeper = connect_actor(venue);
    if (venue->keeper != NULL && venue->server != NULL) {
        arena_on_reset(owner, leave_server,
                       venue); /* Once the others, and their locks, are gone. */
    }
    venue->worker = connect_actor(venue);
    venue->commander = connect_actor(venue);
    venue->referees[0] = connect_actor(venue);
    venue->referees[1] = connect_actor(venue);
    if (venue->trouble == NULL) {
        instruct_actors(venue);
    }
    if (venue->trouble == NULL) {
        set_up_for_the_first_time(venue);
    }
    return venue->trouble == NULL;
}

bool venue_reset(Venue *venue, const char *given)
{
    if (tool_is_interrupted()) {
        return venue_fail(venue, "the run", "interrupted");
    }
    const Response *response = venue->server != NULL
                                   ? actor_run(venue->keeper, venue->reset)
                                   : actor_run_each(venue->keeper, &venue->reset_statements);
    if (!venue_expect(venue, "the set-up", response) || venue->trouble != NULL) {
        return false;
    }
    if (given != NULL && !venue_expect(venue, given, actor_run(venue->keeper, given))) {
        return false;
    }
    return !actor_is_in_transaction(venue->keeper) ||
           venue_fail(venue, "the set-up", "it leaves a transaction open");
}

bool venue_warm_up(Venue *venue, const RaceStatement *statement)
{
    Actor *worker = venue->worker;
    if (venue->scenario->warm_up != NULL) {
        actor_run(worker, "BEGIN");
        Job job = {.sql = venue->scenario->warm_up, .ending = "ROLLBACK"};
        venue_expect(venue, "the warm-up", actor_do(worker, job));
    }
    venue_expect(venue, "the statement", actor_prepare(worker, statement->sql));
    actor_run(worker, "BEGIN");
    bool has_earlier = statement->earlier.count > 0;
    actor_do(worker, (Job){.parameters = has_earlier ? &statement->earlier : &statement->parameters,
                           .ending = "ROLLBACK"});
    return venue->trouble == NULL;
}

void venue_overflow_invalidations(Venue *venue)
{
    venue_ask(venue, "SELECT execlab_injection_overflow()");
}

const Response *venue_list_locks(Venue *venue)
{
    char sql[sizeof(LIST_LOCKS) + 32];
    snprintf(sql, sizeof(sql), "%s%d ORDER BY 1, 2", LIST_LOCKS, actor_process_id(venue->worker));
    return venue_ask(venue, sql);
}

Actor *venue_rival(const Venue *venue, const Actor *actor)
{
    return actor == venue->worker ? venue->commander : venue->worker;
}

/* Only the explorer ends these two states, so what this says stays true. */
static bool is_at_rest(const Actor *actor)
{
    return !actor_is_busy(actor) || actor_paused_at(actor) != NULL;
}

/* On a server, a wait for anyone but the rival, such as autovacuum, will end by itself. */
static bool is_blocked(Venue *venue, Actor *actor)
{
    if (venue->server == NULL) {
        return execlab_is_blocked(actor_connection(actor));
    }
    char sql[128];
    snprintf(sql, sizeof(sql), "SELECT WHERE %d = ANY (pg_blocking_pids(%d))",
             actor_process_id(venue_rival(venue, actor)), actor_process_id(actor));
    return venue_ask(venue, sql)->rows.count > 0;
}

ActorState venue_settle(Venue *venue, Actor *actor)
{
    while (!is_at_rest(actor)) {
        actor_await(actor);

        /* In this order: a rival that was still running could have released the lock since. */
        if (!is_at_rest(actor) && is_at_rest(venue_rival(venue, actor)) &&
            is_blocked(venue, actor)) {
            return ACTOR_WAITING;
        }
        if (tool_is_interrupted() && venue->server == NULL) {
            execlab_cancel(actor_connection(actor));
        }
    }
    return actor_is_busy(actor) ? ACTOR_PAUSED : ACTOR_IDLE;
}

void venue_check(Venue *venue, Arena *arena, Inspection *inspection)
{
    if (inspection->check != NULL && inspection->fault == NULL) {
        const char *fault = actor_run(venue->keeper, inspection->check)->message;
        inspection->fault = fault == NULL ? NULL : arena_copy_string(arena, fault);
    }
}

Inspection venue_inspect(Venue *venue, Arena *arena)
{
    const Response *listing = actor_do(venue->keeper, (Job){.parameters = &(List){0}});
    venue_expect(venue, "listing the tables", listing);
    List tables = response_first_column(arena, listing);

    TextBuffer contents = text_buffer(arena);
    TextBuffer check = text_buffer(arena);
    text_buffer_append(&check, "SELECT true");
    list_for_each (const char, table, &tables) {
        const char *sql = arena_format(arena, "SELECT tableoid::regclass, * FROM %s", table);
        const Response *rows = actor_run(venue->keeper, sql);
        text_buffer_format(&contents, "%s%s:%s", contents.length == 0 ? "" : "\n", table,
                           response_format_rows(arena, rows));
        if (rows->rows.count == 0) {
            text_buffer_format(&contents, " %s", rows->sqlstate != NULL ? rows->message : "empty");
        }
        text_buffer_format(&check, ", execlab_check(%s)", quote_string(arena, table, '\''));
    }
    Inspection inspection = {contents.data, .check = venue->is_execlab ? check.data : NULL};
    venue_check(venue, arena, &inspection);
    return inspection;
}
