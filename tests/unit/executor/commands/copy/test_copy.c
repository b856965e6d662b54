/* test_copy.c: COPY of files as people save them, and what it says about those it refuses. */
#include "tests/support/database.h"

#include <string.h>

#define LOAD_CSV "COPY people FROM STDIN (FORMAT csv, HEADER)"
#define HEADER "id,name,born\n"

/* Hands over one byte at a time, so that every place is also the end of a piece. */
static ptrdiff_t read_byte(void *context, const char **data)
{
    const char **input = context;
    *data = *input;
    if (**input == '\0') {
        return 0;
    }
    *input += 1;
    return 1;
}

static void begin(UNUSED void *context, UNUSED bool is_input, UNUSED int column_count)
{
}

static const char *copy_in(Client *client, const char *sql, const char *input)
{
    static const ExeclabCopyCallbacks callbacks = {.begin = begin, .read = read_byte};
    execlab_on_copy(client->connection, &callbacks, (void *)&input);
    return query_outcome(client, "%s", sql);
}

static int set_up(void **state)
{
    set_up_database(state);
    run_sql(*state, "CREATE TABLE people (id int PRIMARY KEY, name text, born date);"
                    "CREATE TABLE words (word text, meaning text);"
                    "CREATE TABLE numbers (n int)");
    return 0;
}

static void test_ways_of_saving_give_the_same_rows(void **state)
{
    static const struct {
        const char *sql;
        const char *input;
    } files[] = {
        {LOAD_CSV, HEADER "1,Zoë,2001-02-03\n2,,\n"},
        {LOAD_CSV, "ID,Name,Born\r\n1,Zoë,2001-02-03\r\n2,,"},
        {LOAD_CSV, HEADER "\"1\",\"Zoë\",2001-02-03\n2,,\r\n\n  \r\n"},
        {LOAD_CSV, "id,name,born\r1,Zoë,2001-02-03\r2,,\r"},
        {"COPY people FROM STDIN csv", "\xEF\xBB\xBF\"1\",Zoë,2001-02-03\n2,,\n\\.\n"},
        {"COPY people FROM STDIN", "1\tZo\\303\\xAB\t2001-02-03\r\n2\t\\N\t\\N\r\n\r\n\\.\r\n"},
        {"COPY people FROM STDIN (DELIMITER ';', NULL '-')", "1;Zoë;2001-02-03\n2;-;-\n"},
    };
    Client *client = *state;
    for (int i = 0; i < ARRAY_LENGTH(files); i++) {
        assert_string_equal(copy_in(client, files[i].sql, files[i].input), "COPY 2");
        assert_rows(client, "SELECT * FROM people ORDER BY id", "1|Zoë|2001-02-03\n2|NULL|NULL");
        run_sql(client, "DELETE FROM people");
    }
}

static void test_blank_line_is_a_row_only_where_it_can_be_one(void **state)
{
    Client *client = *state;
    assert_string_equal(copy_in(client, "COPY numbers FROM STDIN", "1\n\n\n"), "COPY 1");
    assert_string_equal(copy_in(client, "COPY words (word) FROM STDIN", "a\n\n"), "COPY 2");
    run_sql(client, "DELETE FROM words");
}

static void assert_mentions(const char *text, const char *part)
{
    if (text == NULL || strstr(text, part) == NULL) {
        fail_msg("\"%s\" is not in \"%s\"", part, text == NULL ? "" : text);
    }
}

static void test_refusals_name_the_place_and_the_cause(void **state)
{
    static const struct {
        const char *sql;
        const char *input;
        const char *sqlstate;
        const char *place;
        const char *cause;
    } files[] = {
        {LOAD_CSV, "id;name;born\n1;a;2001-02-03\n", "22P02", "line 2, column id", "semicolons"},
        {"COPY people FROM STDIN", "1,a,2001-02-03\n", "22P02", "line 1, column id", "FORMAT csv"},
        {LOAD_CSV, HEADER "1,Zo\xEB,\n", "22021", "line 2, column name", "Save it as UTF-8"},
        {LOAD_CSV, "\xFF\xFEi", "22021", "line 1, column id", "Save it as UTF-8"},
        {LOAD_CSV, "Staff list\n" HEADER, "22P04", "line 2", "title row"},
        {"COPY people FROM STDIN csv", HEADER, "22P02", "line 1, column id", "HEADER"},
        {LOAD_CSV, "name,id,born\n", "22P04", "line 1", "order"},
        {LOAD_CSV, HEADER "1,\"a\nb\",\n\n2,,\n", "22P04", "line 4", "blank"},
        {LOAD_CSV, HEADER "1,a,N/A\n", "22007", "line 2, column born", "NULL 'N/A'"},
        {LOAD_CSV, HEADER "1,a,b,\n", "22P04", "line 2", "this line has 4"},
        {LOAD_CSV, HEADER "1,,\n2,\"a,\n3,,\n", "22P04", "line 3", "never closed"},
        {"COPY words FROM STDIN csv header", "List,\nword,meaning\n", "22P04", "line 2", "title"},
    };
    Client *client = *state;
    for (int i = 0; i < ARRAY_LENGTH(files); i++) {
        const char *outcome = copy_in(client, files[i].sql, files[i].input);
        assert_string_equal(outcome + strlen("ERROR "), files[i].sqlstate);
        const ExeclabReport *report = execlab_error(client->connection);
        assert_mentions(report->context, files[i].place);
        assert_mentions(report->hint, files[i].cause);
        assert_int_equal(query_integer(client, "SELECT count(*) FROM people"), 0);
    }
}

static void test_server_files_and_other_options_are_refused(void **state)
{
    Client *client = *state;
    assert_sql_fails(client, "COPY people FROM 'people.csv'", "0A000");
    assert_sql_fails(client, "COPY people TO 'people.csv'", "0A000");
    assert_sql_fails(client, "COPY people TO PROGRAM 'true'", "0A000");
    assert_sql_fails(client, "COPY people FROM STDIN WHERE id > 1", "0A000");
    assert_sql_fails(client, "COPY people FROM STDIN (FORMAT binary)", "0A000");
    assert_sql_fails(client, "COPY people FROM STDIN (FORMAT csv, FORCE_NULL (name))", "0A000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_ways_of_saving_give_the_same_rows),
        cmocka_unit_test(test_blank_line_is_a_row_only_where_it_can_be_one),
        cmocka_unit_test(test_refusals_name_the_place_and_the_cause),
        cmocka_unit_test(test_server_files_and_other_options_are_refused),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down_database);
}
