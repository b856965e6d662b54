#include "bench/races/venue.h"

#include "bench/base/random.h"
#include "bench/base/tool.h"
#include "bench/database/database.h"
#include "engine/types/quote.h"
#include "frontend/script/sql_text.h"

#include <inttypes.h>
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

static const char *const KEPT_PREPARED[] = {"CREATE", "ALTER", "DROP", "GRANT"};

static const char LIST_TABLES[] =
    "SELECT c.oid::regclass::text FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid "
    "WHERE nspname = current_schema() AND relkind IN ('r', 'p') AND NOT relispartition ORDER BY 1";
static const char LIST_SEQUENCES[] =
    "SELECT FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid "
    "WHERE nspname = current_schema() AND relkind = 'S'";
static const char LIST_LOCKS[] =
    "SELECT CASE locktype WHEN 'relation' THEN '' ELSE 'the ' || locktype || ' of ' END || "
    "c.oid::regclass::text, mode "
    "FROM pg_locks JOIN pg_class c ON c.oid = coalesce(relation, objid) "
    "JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = current_schema() AND pid = ";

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

void venue_run(Venue *venue, Actor *actor, const char *sql)
{
    venue_expect(venue, sql, actor_run(actor, sql));
}

List venue_ask(Venue *venue, Arena *arena, const char *sql)
{
    const Response *response = actor_do(venue->keeper, (Job){.sql = sql, .arena = arena});
    venue_expect(venue, sql, response);
    return response->rows;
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
        definition_add(arena, &venue->aliases, role, alias);
    }
    return true;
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
    venue_run(venue, actor, COMMON_SETTINGS);
    /* An engine of our own has its server settings already, and refuses to have them set again. */
    list_for_each (const Definition, setting, venue->settings) {
        if (!database_set(link, setting) && venue->server != NULL) {
            venue_fail(venue, setting->name, link->message);
        }
    }
    venue_run(venue, actor, arena_format(arena, "SET search_path = %s", venue->schema));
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
        venue_run(venue, venue->keeper,
                  arena_format(arena, "CREATE ROLE %s", quote_name(arena, role)));
    }
    venue->is_execlab = venue_ask(venue, arena, "SELECT WHERE version() LIKE 'execlab%'").count > 0;
    list_for_each (const Definition, setting, venue->settings) {
        if (!venue->is_execlab && strncmp(setting->name, "execlab.", strlen("execlab.")) == 0) {
            venue_fail(venue, setting->name, "this server is not execlab, and would ignore it");
        }
    }
    venue_run(venue, venue->worker, venue->command_pauses ? LOOKS_LATE : LOOKS_AT_ONCE);
    venue_run(venue, venue->commander, venue->command_pauses ? LOOKS_AT_ONCE : LOOKS_LATE);
    const char *user = scenario->user;
    venue->become_user =
        user == NULL ? "" : arena_format(arena, "SET ROLE %s", quote_name(arena, user));
    venue_run(venue, venue->worker, venue->become_user);

    /* The serial orders share as little as they can with the design under test, or its faults. */
    for (int i = 0; i < ARRAY_LENGTH(venue->referees); i++) {
        venue_run(venue, venue->referees[i], "SET plan_cache_mode = force_custom_plan");
        if (venue->is_execlab) {
            venue_run(venue, venue->referees[i], "SET execlab.preset = pg13");
        }
        venue_run(venue, venue->referees[i], venue->become_user);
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
    for (const char *sql = venue->reset; venue->server == NULL && *sql != '\0';) {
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

static const char *describe_strategies(Venue *venue)
{
    const char *sql = "SELECT name, setting FROM pg_settings WHERE name LIKE 'execlab.%'";
    List rows = venue_ask(venue, venue->arena, sql);
    return text_list_as_sorted_rows(venue->arena, &rows);
}

/* A SET in the set-up reaches one connection, so the verdict would be on other strategies. */
static void set_up_for_the_first_time(Venue *venue)
{
    compose_reset(venue);
    const char *before = describe_strategies(venue);
    if (!venue_reset(venue, NULL)) {
        return;
    }
    if (strcmp(before, describe_strategies(venue)) != 0) {
        venue_fail(venue, "the set-up", "it sets a strategy; use --set for that");
    }
    venue->has_sequences = venue_ask(venue, venue->arena, LIST_SEQUENCES).count > 0;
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
        /* It runs once the other connections, and their locks, are gone. */
        arena_on_reset(owner, leave_server, venue);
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
    Link *link = venue->keeper->link;
    if (venue->server != NULL) {
        venue_expect(venue, "the set-up", actor_run(venue->keeper, venue->reset));
    }
    list_for_each (LinkStatement, statement, &venue->reset_statements) {
        if (!link->methods->execute(link, statement, NULL, 0, NULL, NULL)) {
            return venue_fail(venue, "the set-up", link->message);
        }
    }
    if (given != NULL && venue->trouble == NULL) {
        venue_run(venue, venue->keeper, given);
    }
    if (actor_is_in_transaction(venue->keeper)) {
        venue_fail(venue, "the set-up", "it leaves a transaction open");
    }
    return venue->trouble == NULL;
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
    venue_run(venue, venue->keeper, "SELECT execlab_injection_overflow()");
}

List venue_list_locks(Venue *venue, Arena *arena)
{
    int worker = venue->worker->link->process_id;
    return venue_ask(venue, arena, arena_format(arena, "%s%d ORDER BY 1, 2", LIST_LOCKS, worker));
}
