/*
 * A recorder stands between a study's scripts and a scratch engine. It keeps the commands that
 * define tables, and makes a scenario of each query or write, from the rows as they are just then.
 *
 * Those are too many to build for each schedule, so a sample is chosen by value: a few rows from
 * each leaf, those that hold one of the statement's parameters or constants, and then those that
 * hold a value of a chosen row, which follows joins and foreign keys. If that misses the
 * statement's rows after all, the explorer says that it touches none.
 */
#include "bench/races/capture.h"

#include "bench/races/survey.h"
#include "engine/types/quote.h"
#include "frontend/script/sql_text.h"

#include <string.h>

enum {
    MOST_STATEMENTS = 12,
    SMALL_SIZE = 4,
    MOST_TABLES = 64,
    MOST_DEFINED_ROWS = 200,
    FOLLOWING_ROUNDS = 3,
    ROWS_FOR_A_KEY = 12,
    ROWS_FOR_OTHERS = 2 /* Two, so that a write can make a duplicate. */
};

static const char USER[] = "explorer";

static const char *const DEFINING[] = {"CREATE", "ALTER", "DROP", "DO", NULL};
static const char *const OF_ROLES[] = {"CREATE ROLE", "CREATE USER", "ALTER ROLE", "DROP ROLE",
                                       NULL};
static const char *const EXPLORABLE[] = {"SELECT", "INSERT", "UPDATE",   "DELETE", "MERGE",
                                         "WITH",   "TABLE",  "TRUNCATE", "(",      NULL};
static const char *const CONTROLLING[] = {"BEGIN",    "START", "COMMIT", "END",
                                          "ROLLBACK", "LOCK",  NULL};

typedef struct Recorder {
    LinkRelay relay; /* First, so that its hook can find the rest. */
    Arena *arena;
    Venue *venue;
    bool is_setting_up;
    TextBuffer definitions;
    List captured;
    List texts;       /* Of the statements that have been captured. */
    int excess_count; /* Statements beyond MOST_STATEMENTS. */
} Recorder;

typedef struct RowSample {
    Arena *arena;
    Venue *source;
    List tables; /* SurveyedTable, each with its chosen rows in `before`. */
    List wanted; /* Literals that no round has looked for yet. */
} RowSample;

/* Indents the later lines, so that none can be taken for a directive. */
static void append_sql(TextBuffer *text, const char *sql)
{
    for (; *sql != '\0'; sql++) {
        text_buffer_append_character(text, *sql);
        text_buffer_append(text, *sql == '\n' ? "  " : "");
    }
    text_buffer_append(text, "\n");
}

static void want_constants(RowSample *sample, const RaceStatement *statement)
{
    Arena *arena = sample->arena;
    list_for_each (const char, parameter, &statement->parameters) {
        list_append(arena, &sample->wanted, quote_string(arena, parameter, '\''));
    }
    for (const char *next = statement->sql; *next != '\0';) {
        bool is_quoted = *next == '\'';
        size_t length = is_quoted ? strcspn(++next, "'") : strspn(next, "0123456789");
        if (length > 0 && (next == statement->sql || next[-1] != '$')) {
            list_append(arena, &sample->wanted, arena_format(arena, "'%.*s'", (int)length, next));
        }
        next += length;
        next += *next != '\0';
    }
}

static void choose_rows(RowSample *sample, SurveyedTable *table, const char *clauses)
{
    List rows = survey_rows(sample->source, sample->arena, table, clauses);
    list_for_each (const List, row, &rows) {
        List alone = {.items = (void *[]){(void *)row}, .count = 1};
        bool fits_a_line = strpbrk(text_list_as_row(sample->arena, row), "\r\n") == NULL;
        if (fits_a_line && survey_find_new_row(sample->arena, &alone, &table->before) != NULL) {
            list_append(sample->arena, &table->before, row);
            list_append_all(sample->arena, &sample->wanted, row);
        }
    }
}

static void follow_values(RowSample *sample, bool only_keys)
{
    Arena *arena = sample->arena;
    const char *values = text_list_as_row(arena, &sample->wanted);
    bool has_values = sample->wanted.count > 0;
    sample->wanted = (List){0};
    list_for_each (SurveyedTable, table, &sample->tables) {
        list_for_each (const SurveyedColumn, column, &table->columns) {
            if (has_values && table->partition_key == NULL && (column->is_key || !only_keys)) {
                int most = column->is_key ? ROWS_FOR_A_KEY : ROWS_FOR_OTHERS;
                choose_rows(sample, table,
                            arena_format(arena, "WHERE %s::text IN %s LIMIT %d", column->name,
                                         values, most));
            }
        }
    }
}

/* Tries each row in `trial`, since one may refer to a row that was not chosen. */
static void write_rows(Venue *trial, const SurveyedTable *table, TextBuffer *text)
{
    Arena *arena = text->arena;
    const char *insert =
        arena_format(arena, "INSERT INTO %s OVERRIDING SYSTEM VALUE VALUES", table->name);
    if (survey_rows(trial, arena, table, "").count > MOST_DEFINED_ROWS) {
        venue_fail(trial, table->name, "the command that creates it also fills it with many rows");
    }
    int count = 0;
    list_for_each (const List, row, &table->before) {
        const char *values = text_list_as_row(arena, row);
        if (actor_run(trial->keeper, arena_format(arena, "%s %s", insert, values))->sqlstate ==
            NULL) {
            text_buffer_format(text, "%s\n    %s", count++ == 0 ? insert : ",", values);
        }
    }
    text_buffer_format(text, "%sGRANT ALL ON %s TO %s;\n", count > 0 ? ";\n" : "", table->name,
                       USER);
}

static void write_sequences(Venue *source, TextBuffer *text)
{
    Arena *arena = text->arena;
    List sequences =
        venue_ask(source, arena, "SELECT oid::regclass FROM pg_class WHERE relkind = 'S'");
    list_for_each (const List, sequence, &sequences) {
        const char *name = sequence->items[0];
        List rows =
            venue_ask(source, arena, arena_format(arena, "SELECT last_value FROM %s", name));
        list_for_each (const List, row, &rows) {
            text_buffer_format(text, "SELECT setval(%s, %s);\nGRANT ALL ON %s TO %s;\n",
                               quote_string(arena, name, '\''), (char *)row->items[0], name, USER);
        }
    }
}

static void choose_sample(RowSample *sample, const RaceStatement *statement)
{
    want_constants(sample, statement);
    for (int round = 0; round < FOLLOWING_ROUNDS; round++) {
        follow_values(sample, round == FOLLOWING_ROUNDS - 1);
        list_for_each (SurveyedTable, table, &sample->tables) {
            if (round == 1 && table->partition_key == NULL) {
                choose_rows(sample, table,
                            arena_format(sample->arena, "LIMIT %d", ROWS_FOR_OTHERS));
            }
        }
    }
}

/* Writes the text of a scenario file. Returns why it would not be small or not work, or NULL. */
static const char *write_scenario(Recorder *recorder, const RaceStatement *statement,
                                  TextBuffer *text)
{
    Arena *arena = recorder->arena;
    Venue *source = recorder->venue;
    RowSample sample = {arena, source, .tables = survey_schema(source, arena)};
    if (sample.tables.count == 0 || sample.tables.count > MOST_TABLES) {
        return arena_format(arena, "the schema public has %d tables, and needs 1 to %d",
                            sample.tables.count, MOST_TABLES);
    }
    choose_sample(&sample, statement);

    text_buffer_format(text, "\\user %s\n\n\\setup\n%s", USER, recorder->definitions.data);
    Arena *scratch = arena_create_child(arena);
    Venue trial = {&(Scenario){.setup = recorder->definitions.data}, .settings = source->settings};
    if (venue_open(&trial, scratch)) {
        list_for_each (const SurveyedTable, table, &sample.tables) {
            write_rows(&trial, table, text);
        }
        write_sequences(source, text);
    }
    const char *trouble = source->trouble != NULL ? source->trouble : trial.trouble;
    trouble = trouble == NULL ? NULL : arena_copy_string(arena, trouble);
    arena_destroy(scratch);

    text_buffer_append(text, "\n\\statement own\n");
    list_for_each (const char, parameter, &statement->parameters) {
        text_buffer_format(text, "\\parameter %.*s\n", (int)strcspn(parameter, "\r\n"), parameter);
    }
    append_sql(text, statement->sql);
    return trouble;
}

static void note(Recorder *recorder, CapturedStatement captured)
{
    list_append(recorder->arena, &recorder->captured,
                arena_copy(recorder->arena, &captured, sizeof(captured)));
}

static void capture(Recorder *recorder, const RaceStatement *statement)
{
    List *texts = &recorder->texts;
    if (text_list_contains(texts, statement->sql)) {
        return;
    }
    if (texts->count == MOST_STATEMENTS) {
        recorder->excess_count++;
        return;
    }
    list_append(recorder->arena, texts, statement->sql);
    TextBuffer text = text_buffer(recorder->arena);
    const char *problem = sql_text_starts_with_one(statement->sql, EXPLORABLE)
                              ? write_scenario(recorder, statement, &text)
                              : "it is no query or write";
    note(recorder,
         (CapturedStatement){statement->sql, problem == NULL ? text.data : NULL, problem});
}

/*
 * Returns whether the SQL should run. The run script's transactions are left out, so that another
 * connection can read what each statement has done.
 */
static bool observe(LinkRelay *relay, const char *text, const char *const *parameters, int count)
{
    Recorder *recorder = (Recorder *)relay;
    Arena *arena = recorder->arena;
    RaceStatement statement = {.sql = arena_copy_string(arena, sql_text_find_start(text))};
    for (int i = 0; i < count; i++) {
        list_append(arena, &statement.parameters, arena_copy_string(arena, parameters[i]));
    }
    if (!recorder->is_setting_up) {
        if (sql_text_starts_with_one(statement.sql, CONTROLLING)) {
            return false;
        }
        capture(recorder, &statement);
    }
    if (sql_text_starts_with_one(statement.sql, DEFINING) &&
        !sql_text_starts_with_one(statement.sql, OF_ROLES)) {
        const char *ending = strstr(statement.sql, "--") != NULL ? "\n;" : ";";
        bool has_semicolon = *sql_text_find_end(statement.sql) == ';';
        append_sql(&recorder->definitions,
                   arena_format(arena, "%s%s", statement.sql, has_semicolon ? "" : ending));
    }
    return true;
}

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
        definition_add(arena, &variables, sweep->experiment->axis, size);
    }
    return variables;
}

/* Returns what went wrong, or NULL. */
static const char *play_scripts(Recorder *recorder, Link *link, const Point *point)
{
    const Experiment *experiment = point->sweep->experiment;
    List variables = shrink_variables(recorder->arena, point);
    Player setup =
        player_create(link, (Role){experiment->setup, .language = LANGUAGE_PSQL}, &variables);
    if (experiment->setup != NULL && player_run_pass(&setup) != PASS_DONE) {
        return arena_format(recorder->arena, "at a small size, %s",
                            player_describe_failure(&setup));
    }
    recorder->is_setting_up = false;
    Role role = {experiment->run, experiment->language, experiment->protocol,
                 experiment->expected_sqlstate};
    Player run = player_create(link, role, &variables);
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
        recorder.relay.before = observe;
        Link *link = link_relay(&recorder.relay, link_open_in_process(scratch, venue.engine));
        problem = play_scripts(&recorder, link, point);
    } else {
        problem = arena_copy_string(arena, venue.trouble);
    }
    if (problem != NULL) {
        note(&recorder, (CapturedStatement){.problem = problem});
    }
    arena_destroy(scratch);
    return recorder.captured;
}
