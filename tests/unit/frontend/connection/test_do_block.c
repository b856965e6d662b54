/* test_do_block.c: what the SQL cases cannot show of DO: messages, refusals and limits. */
#include "tests/support/database.h"

#include <string.h>

static void test_raise_formats_its_message(void **state)
{
    Client *client = *state;
    run_sql(client, "%s", "DO $$ BEGIN RAISE NOTICE '% is %, 100%%', true, NULL; END $$");
    assert_string_equal(take_notices(client), "t is <NULL>, 100%");
    assert_sql_fails(client, "DO $$ BEGIN\nRAISE USING MESSAGE = 'm', HINT = 1 + 1; END $$",
                     "P0001");
    const ExeclabReport *error = execlab_error(client->connection);
    assert_string_equal(error->message, "m");
    assert_string_equal(error->hint, "2");
    assert_string_equal(error->context, "PL/pgSQL function inline_code_block line 2");
}

static void test_the_rest_of_the_language_is_refused_by_name(void **state)
{
    static const char *const samples[][2] = {
        {"BEGIN EXCEPTION WHEN others THEN NULL; END", "EXCEPTION"},
        {"BEGIN CASE 1 WHEN 1 THEN NULL; END CASE; END", "CASE"},
        {"BEGIN COMMIT; END", "COMMIT"},
        {"BEGIN CALL p(); END", "CALL"},
        {"BEGIN COPY t TO STDOUT; END", "COPY"},
        {"BEGIN EXECUTE 'CLOSE ALL'; END", "CLOSE"},
        {"BEGIN RAISE division_by_zero; END", "condition's name"},
        {"BEGIN RAISE 'x' USING TABLE = 't'; END", "RAISE option"},
        {"DECLARE c CURSOR FOR SELECT 1; BEGIN END", "cursor"},
        {"DECLARE c refcursor; BEGIN CLOSE c; END", "cursor"},
        {"DECLARE a int; b ALIAS FOR a; BEGIN END", "ALIAS"},
        {"DECLARE r t%ROWTYPE; BEGIN END", "%ROWTYPE"},
        {"DECLARE a int[]; BEGIN a[1] := 1; END", "element"},
        {"DECLARE r record; BEGIN r.a := 1; END", "field"},
        {"DECLARE r record; BEGIN SELECT 1 INTO r; PERFORM r; END", "whole record"},
        {"#variable_conflict use_column\nBEGIN END", "# option"},
    };
    Client *client = *state;
    for (int i = 0; i < ARRAY_LENGTH(samples); i++) {
        assert_string_equal(query_outcome(client, "DO $$%s$$", samples[i][0]), "ERROR 0A000");
        assert_non_null(strstr(execlab_error(client->connection)->message, samples[i][1]));
    }
}

static void test_nesting_has_limits(void **state)
{
    Client *client = *state;
    const char *const levels[][2] = {
        {"IF false THEN ELSIF true THEN ", "END IF; "},
        {"FOR i IN 1..1 LOOP ", "END LOOP; "},
    };
    for (int i = 0; i < ARRAY_LENGTH(levels); i++) {
        for (int depth = 31; depth <= 32; depth++) {
            const char *sql = query_text(
                client, "SELECT 'DO $$BEGIN ' || repeat('%s', %d) || repeat('%s', %d) || 'END$$'",
                levels[i][0], depth, levels[i][1], depth);
            assert_string_equal(query_outcome(client, "%s", sql),
                                depth == 31 ? "DO" : "ERROR 54001");
        }
    }
    run_sql(client, "CREATE TABLE again (sql text); INSERT INTO again SELECT 'DO $$BEGIN EXECUTE "
                    "sql FROM again; END$$'");
    assert_sql_fails(client, "DO $$BEGIN EXECUTE sql FROM again; END$$", "54001");
    assert_rows(client, "VACUUM again", "VACUUM");
}

/* The statement is analyzed again, and its variables must still be found. */
static void test_a_statement_outlives_ddl(void **state)
{
    Client *client = *state;
    run_sql(client,
            "DO $$ BEGIN FOR i IN 1..8 LOOP DROP TABLE IF EXISTS t; CREATE TABLE t (a int); "
            "INSERT INTO t VALUES (i); END LOOP; END $$");
    assert_rows(client, "TABLE t", "8");
}

static void test_a_view_does_not_see_variables(void **state)
{
    Client *client = *state;
    run_sql(client, "CREATE VIEW v AS SELECT a AS b FROM generate_series(1, 1) a; "
                    "DO $$ DECLARE a int := 2; BEGIN ASSERT (SELECT a + b FROM v) = 3; END $$");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up_database, tear_down_database)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_raise_formats_its_message),
        TEST(test_the_rest_of_the_language_is_refused_by_name),
        TEST(test_nesting_has_limits),
        TEST(test_a_statement_outlives_ddl),
        TEST(test_a_view_does_not_see_variables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
