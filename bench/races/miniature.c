/*
 * Rows are chosen by value: a few from each leaf, those that hold one of the statement's parameters
 * or constants, and then those that hold a value of a chosen row, which follows joins and foreign
 * keys. If that misses the statement's rows after all, the explorer says that it touches none.
 */
#include "bench/races/miniature.h"

#include "engine/types/quote.h"

#include <string.h>

enum {
    MOST_TABLES = 64,
    MOST_DEFINED_ROWS = 200,
    FOLLOWING_ROUNDS = 3,
    ROWS_FOR_A_KEY = 12,
    ROWS_FOR_OTHERS = 2 /* Two, so that a write can make a duplicate. */
};

static const char USER[] = "explorer";

typedef struct Sample {
    Arena *arena;
    Venue *source;
    List tables;
    List wanted; /* Literals that no round has looked for yet. */
} Sample;

void miniature_append_sql(TextBuffer *text, const char *sql)
{
    for (; *sql != '\0'; sql++) {
        text_buffer_append_character(text, *sql);
        text_buffer_append(text, *sql == '\n' ? "  " : "");
    }
    text_buffer_append(text, "\n");
}

static void want_constants(Sample *sample, const RaceStatement *statement)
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

/* The chosen rows of each table are kept in its `before`. */
static void choose_rows(Sample *sample, SurveyedTable *table, const char *clauses)
{
    List rows = survey_rows(sample->source, sample->arena, table, clauses);
    list_for_each (const List, row, &rows) {
        List alone = {.items = (void *[]){(void *)row}, .count = 1};
        bool fits_a_line = strpbrk(survey_format_row(sample->arena, row), "\r\n") == NULL;
        if (fits_a_line && survey_find_new_row(sample->arena, &alone, &table->before) != NULL) {
            list_append(sample->arena, &table->before, row);
            list_append_all(sample->arena, &sample->wanted, row);
        }
    }
}

static void follow_values(Sample *sample, bool only_keys)
{
    Arena *arena = sample->arena;
    const char *values = survey_format_row(arena, &sample->wanted);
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
        const char *values = survey_format_row(arena, row);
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
    List names = response_first_column(
        arena, venue_ask(source, "SELECT oid::regclass FROM pg_class WHERE relkind = 'S'"));
    list_for_each (const char, name, &names) {
        const char *sql = arena_format(arena, "SELECT last_value FROM %s", name);
        List values = response_first_column(arena, venue_ask(source, sql));
        list_for_each (const char, value, &values) {
            text_buffer_format(text, "SELECT setval(%s, %s);\nGRANT ALL ON %s TO %s;\n",
                               quote_string(arena, name, '\''), value, name, USER);
        }
    }
}

const char *miniature_describe(Arena *arena, Venue *source, const char *definitions,
                               const RaceStatement *statement, const char **problem)
{
    Sample sample = {arena, source, .tables = survey_schema(source, arena)};
    if (sample.tables.count == 0 || sample.tables.count > MOST_TABLES) {
        *problem = arena_format(arena, "the schema public has %d tables, and needs 1 to %d",
                                sample.tables.count, MOST_TABLES);
        return NULL;
    }
    want_constants(&sample, statement);
    for (int round = 0; round < FOLLOWING_ROUNDS; round++) {
        follow_values(&sample, round == FOLLOWING_ROUNDS - 1);
        list_for_each (SurveyedTable, table, &sample.tables) {
            if (round == 1 && table->partition_key == NULL) {
                choose_rows(&sample, table, arena_format(arena, "LIMIT %d", ROWS_FOR_OTHERS));
            }
        }
    }

    TextBuffer text = text_buffer(arena);
    text_buffer_format(&text, "\\user %s\n\n\\setup\n%s", USER, definitions);
    Arena *scratch = arena_create_child(arena);
    Venue trial = {&(Scenario){.setup = definitions}, .settings = source->settings};
    if (venue_open(&trial, scratch)) {
        list_for_each (const SurveyedTable, table, &sample.tables) {
            write_rows(&trial, table, &text);
        }
        write_sequences(source, &text);
    }
    const char *trouble = source->trouble != NULL ? source->trouble : trial.trouble;
    *problem = trouble == NULL ? NULL : arena_copy_string(arena, trouble);
    arena_destroy(scratch);
    return *problem == NULL ? text.data : NULL;
}
