/*
 * A recorder stands between a study's scripts and a scratch engine. It keeps the commands that
 * define tables, and makes a scenario of each query or write, from the rows as they are just then.
 */
#include "bench/races/capture.h"

#include "bench/races/miniature.h"
#include "frontend/script/sql_text.h"

#include <string.h>
#include <strings.h>

enum {
    MOST_STATEMENTS = 12,
    SMALL_SIZE = 4
};

static const char *const DEFINING[] = {"CREATE", "ALTER", "DROP", "DO", NULL};
static const char *const OF_ROLES[] = {"CREATE ROLE", "CREATE USER", "ALTER ROLE", "DROP ROLE",
                                       NULL};
static const char *const EXPLORABLE[] = {"SELECT", "INSERT", "UPDATE",   "DELETE", "MERGE",
                                         "WITH",   "TABLE",  "TRUNCATE", "(",      NULL};
static const char *const CONTROLLING[] = {"BEGIN",    "START", "COMMIT", "END",
                                          "ROLLBACK", "LOCK",  NULL};

typedef struct Recorder {
    Link link; /* First, so that a method can find the rest. */
    Link *inner;
    Arena *arena;
    Venue *venue;
    bool is_setting_up;
    TextBuffer definitions;
    List captured;
    List texts;       /* Of the statements that have been captured. */
    int excess_count; /* Statements beyond MOST_STATEMENTS. */
} Recorder;

static bool starts_with_one(const char *sql, const char *const *beginnings)
{
    while (*beginnings != NULL && strncasecmp(sql, *beginnings, strlen(*beginnings)) != 0) {
        beginnings++;
    }
    return *beginnings != NULL;
}

static void note(Recorder *recorder, CapturedStatement captured)
{
    list_append(recorder->arena, &recorder->captured,
                arena_copy(recorder->arena, &captured, sizeof(captured)));
}

static void make_scenario(Recorder *recorder, const RaceStatement *statement)
{
    CapturedStatement captured = {.sql = statement->sql};
    const char *setup = miniature_describe(
        recorder->arena, recorder->venue, recorder->definitions.data, statement, &captured.problem);
    if (setup != NULL) {
        TextBuffer text = text_buffer(recorder->arena);
        text_buffer_format(&text, "%s\n\\statement own\n", setup);
        list_for_each (const char, parameter, &statement->parameters) {
            text_buffer_format(&text, "\\parameter %.*s\n", (int)strcspn(parameter, "\r\n"),
                               parameter);
        }
        miniature_append_sql(&text, statement->sql);
        captured.scenario = text.data;
    }
    note(recorder, captured);
}

static void capture(Recorder *recorder, const RaceStatement *statement)
{
    List *texts = &recorder->texts;
    if (name_is_among(statement->sql, (const char *const *)texts->items, texts->count)) {
        return;
    }
    if (texts->count == MOST_STATEMENTS) {
        recorder->excess_count++;
        return;
    }
    list_append(recorder->arena, texts, statement->sql);
    if (starts_with_one(statement->sql, EXPLORABLE)) {
        make_scenario(recorder, statement);
    } else {
        note(recorder, (CapturedStatement){statement->sql, .problem = "it is no query or write"});
    }
}

/*
 * Returns whether the SQL should run. The run script's transactions are left out, so that another
 * connection can read what each statement has done.
 */
static bool observe(Recorder *recorder, const char *text, const char *const *parameters, int count)
{
    Arena *arena = recorder->arena;
    RaceStatement statement = {.sql = arena_copy_string(arena, sql_text_find_start(text))};
    for (int i = 0; i < count; i++) {
        list_append(arena, &statement.parameters, arena_copy_string(arena, parameters[i]));
    }
    if (!recorder->is_setting_up && starts_with_one(statement.sql, CONTROLLING)) {
        return false;
    }
    if (!recorder->is_setting_up) {
        capture(recorder, &statement);
    }
    if (starts_with_one(statement.sql, DEFINING) && !starts_with_one(statement.sql, OF_ROLES)) {
        const char *ending = strstr(statement.sql, "--") != NULL ? "\n;" : ";";
        bool has_semicolon = *sql_text_find_end(statement.sql) == ';';
        miniature_append_sql(&recorder->definitions, arena_format(arena, "%s%s", statement.sql,
                                                                  has_semicolon ? "" : ending));
    }
    return true;
}

static bool report_inner(Recorder *recorder, bool has_succeeded)
{
    recorder->link.sqlstate = recorder->inner->sqlstate;
    recorder->link.message = recorder->inner->message;
    return has_succeeded;
}

static bool query(void *context, const char *sql, const QueryListener *listener)
{
    Recorder *recorder = context;
    const SqlClient *inner = &recorder->inner->client;
    return !observe(recorder, sql, NULL, 0) || inner->query(inner->connection, sql, listener);
}

static bool execute(Link *link, LinkStatement *statement, const char *const *parameters,
                    int parameter_count, Arena *arena, Result *result)
{
    Recorder *recorder = (Recorder *)link;
    Link *inner = recorder->inner;
    return !observe(recorder, statement->sql, parameters, parameter_count) ||
           report_inner(recorder, inner->methods->execute(inner, statement, parameters,
                                                          parameter_count, arena, result));
}

static bool is_in_transaction(Link *link)
{
    Link *inner = ((Recorder *)link)->inner;
    return inner->methods->is_in_transaction(inner);
}

static const LinkMethods METHODS = {.execute = execute, .is_in_transaction = is_in_transaction};

/* The point's variables, with the quick ones and a small size. */
static List shrink_variables(Arena *arena, const Point *point)
{
    const Sweep *sweep = point->sweep;
    List variables = point_client_variables(point, arena, 0);
    list_append_all(arena, &variables, &sweep->experiment->quick_variables);
    list_append_all(arena, &variables, &point->curve->variant->variables);
    list_append_all(arena, &variables, &sweep->options->variables);
    if (!sweep->experiment->axis_is_setting) {
        double largest = sweep->sizes[sweep->size_count - 1];
        const char *size = arena_format(
            arena, "%.0f%s", largest < SMALL_SIZE ? largest : SMALL_SIZE, sweep->experiment->unit);
        list_append(arena, &variables,
                    definition_create(arena, sweep->experiment->axis, size, "races"));
    }
    return variables;
}

/* Returns what went wrong, or NULL. */
static const char *play_scripts(Recorder *recorder, const Point *point)
{
    const Experiment *experiment = point->sweep->experiment;
    List variables = shrink_variables(recorder->arena, point);
    Player setup = player_create(&recorder->link,
                                 (Role){experiment->setup, .language = LANGUAGE_PSQL}, &variables);
    if (experiment->setup != NULL && player_run_pass(&setup) != PASS_DONE) {
        return arena_format(recorder->arena, "at a small size, %s",
                            player_describe_failure(&setup));
    }
    recorder->is_setting_up = false;
    Role role = {experiment->run, experiment->language, experiment->protocol,
                 experiment->expected_sqlstate};
    Player run = player_create(&recorder->link, role, &variables);
    player_seed(&run, point->sweep->options->seed);
    if (player_run_pass(&run) != PASS_DONE) {
        return arena_format(recorder->arena, "at a small size, %s", player_describe_failure(&run));
    }
    if (recorder->excess_count > 0) {
        return arena_format(recorder->arena, "%d more statements come after the first %d",
                            recorder->excess_count, MOST_STATEMENTS);
    }
    return NULL;
}

List capture_statements(Arena *arena, const Point *point)
{
    Arena *scratch = arena_create_child(arena);
    List settings = {0};
    list_append(scratch, &settings, definition_parse(scratch, "shared_buffers=64MB", "races"));
    Venue venue = {&(Scenario){.setup = ""}, .settings = &settings};
    Recorder recorder = {
        .arena = arena, .venue = &venue, .is_setting_up = true, .definitions = text_buffer(arena)};
    const char *problem = NULL;
    if (venue_open(&venue, scratch)) {
        recorder.inner = link_open_in_process(scratch, venue.engine);
        recorder.link = (Link){&METHODS, {&recorder, query}, .arena = recorder.inner->arena};
        problem = play_scripts(&recorder, point);
    } else {
        problem = arena_copy_string(arena, venue.trouble);
    }
    if (problem != NULL) {
        note(&recorder, (CapturedStatement){.problem = problem});
    }
    arena_destroy(scratch);
    return recorder.captured;
}
