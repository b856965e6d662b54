/* test_script.c: psql's language. The expected tables and carets are what psql prints. */
#include "frontend/script/script.h"
#include "tests/support/database.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

typedef struct Outcome {
    bool succeeded;
    char output[2048]; /* With the errors in their places. */
} Outcome;

static Outcome run_script(SqlClient client, PrintStyle style, const char *bytes, size_t length)
{
    Outcome outcome = {0};
    FILE *file = tmpfile();
    fwrite(bytes, 1, length, file);
    rewind(file);
    FILE *output = fmemopen(outcome.output, sizeof outcome.output, "w");

    Arena *arena = arena_create(NULL);
    ScriptOptions options = {.output = output, .errors = output, .style = style};
    LineInput input = input_from_file(arena, file, "f");
    outcome.succeeded = script_run_input(script_create(arena, client, &options), &input);
    arena_destroy(arena);
    fclose(output);
    fclose(file);
    return outcome;
}

/* A client that shows each query as a command tag, to tell where the script was split. */
static bool echo_query(UNUSED void *connection, const char *sql, const QueryListener *listener)
{
    listener->on_result(listener->context,
                        &(Result){.tag = arena_format(listener->arena, "<%s>", sql)});
    return true;
}

static void expect_echo(const char *script, const char *expected)
{
    Outcome outcome =
        run_script((SqlClient){.query = echo_query}, (PrintStyle){0}, script, strlen(script));
    assert_string_equal(outcome.output, expected);
    assert_int_equal(outcome.succeeded, strstr(expected, "error: ") == NULL);
}

static void expect_printed(Client *client, PrintStyle style, const char *script,
                           const char *expected)
{
    Outcome outcome =
        run_script(client_in_process(client->connection), style, script, strlen(script));
    assert_string_equal(outcome.output, expected);
    assert_int_equal(outcome.succeeded,
                     !strstr(expected, "ERROR: ") && !strstr(expected, "error: "));
}

static void expect_bare(Client *client, const char *script, const char *expected)
{
    PrintStyle bare = {.format = PRINT_UNALIGNED, .is_rows_only = true};
    expect_printed(client, bare, script, expected);
}

static void test_semicolons_end_statements_only_outside_quotes(UNUSED void **state)
{
    expect_echo("a; b\n\nc;", "<a;>\n<b\nc;>\n");
    expect_echo("a ';''' \";\"\"\" (;) ;", "<a ';''' \";\"\"\" (;) ;>\n");
    expect_echo("a '\\'; b E'\\';'; some'\\';", "<a '\\';>\n<b E'\\';';>\n<some'\\';>\n");
    expect_echo("a $$;$$ $x$ $$; $x$; b$c$; $1;", "<a $$;$$ $x$ $$; $x$;>\n<b$c$;>\n<$1;>\n");
    expect_echo("-- a;\nb /* ; /* ; */ ; */ -- ;\n;", "<b /* ; /* ; */ ; */ -- ;\n;>\n");
    expect_echo("a '\n\n\\q'\\; b;", "<a '\n\n\\q'; b;>\n");
}

static void test_variables_are_substituted(UNUSED void **state)
{
    expect_echo("\\set a\f1\v\n:a;", "<1;>\n");
    expect_echo("\\set v 'it''s \"x\"'\na :'v' :\"v\" ':v' :w b::v :{?v} :{?w};",
                "<a 'it''s \"x\"' \"it's \"\"x\"\"\" ':v' :w b::v TRUE FALSE;>\n");
    expect_echo("\\set a 1 2\\set b :a:a\\unset a\\echo :a :b 'x\\ty' \\\\ c;",
                ":a 1212 x\ty\n<c;>\n");
    expect_echo("\\set two 'a; b;'\n:two", "<a;>\n<b;>\n");
    expect_echo("\\set loop 'a :loop'\n:loop;", "<a :loop;>\n");
}

static void test_conditionals_skip_branches(UNUSED void **state)
{
    expect_echo(
        "\\if no\na;\\nonsense\n\\if on\nb;\\else\nc;\\endif\n\\elif t\nd;\\else\ne;\\endif",
        "<d;>\n");
    expect_echo("a\n\\if 0\n(b\n\\endif\n;", "<a\n;>\n");
    expect_echo("\\if 1\n", "f:1: error: reached the end of the script without finding \\endif\n");
    expect_echo("\\else\n", "f:1: error: \\else: no matching \\if\n");
}

static void test_mistakes_are_reported_and_the_script_goes_on(UNUSED void **state)
{
    expect_echo("\\nonsense a;\nb;",
                "f:1: error: invalid command \\nonsense; \\? lists the commands\n<b;>\n");
    expect_echo("\\set ON_ERROR_STOP 1\n\\i\nb;",
                "f:2: error: \\i: missing argument; use \\i FILE\n");
    expect_echo("\\echo 'a\n", "f:1: error: unterminated quoted string\n");
    expect_echo("\\restrict key\na;\\q\nb;", "<a;>\n");
}

static void test_files_read_alike_however_they_were_saved(UNUSED void **state)
{
    const char *expected = "é\n<a '\n';>\n<b>\n";
    expect_echo("\\echo é\n-- c\na '\n';\nb\n\n\n", expected);
    expect_echo("\xEF\xBB\xBF\\echo é\r\n-- c\r\na '\r\n';\r\nb\r\n", expected);
    expect_echo("\\ECHO é\r-- c\ra '\r';\rb", expected);
}

static void test_another_encoding_runs_nothing(UNUSED void **state)
{
    expect_echo("a;\nb 'caf\xE9';\n",
                "f:2: error: byte 0xe9 in column 7 is not UTF-8 text: save the file as UTF-8\n");
    Outcome outcome = run_script((SqlClient){.query = echo_query}, (PrintStyle){0}, "a\0;\0", 4);
    assert_non_null(strstr(outcome.output, "f:1: error: byte 0x00 in column 2 is not UTF-8"));
    assert_false(outcome.succeeded);
}

static void test_tables_are_aligned(void **state)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    expect_printed(*state, (PrintStyle){0},
                   "SELECT 1 AS num, E'a\\nbb' AS t, NULL AS n, '日本' AS w;",
                   " num | t  | n |  w   \n"
                   "-----+----+---+------\n"
                   "   1 | a +|   | 日本\n"
                   "     | bb |   | \n"
                   "(1 row)\n\n");
    expect_printed(*state, (PrintStyle){.format = PRINT_CSV},
                   "SELECT 'a,\"b' AS \"x,\", NULL AS y;", "\"x,\",y\n\"a,\"\"b\",\n");
}

static void test_a_caret_counts_characters(void **state)
{
    expect_bare(*state, "SELECT 1,\n'éé' FROM FROM;",
                "f:2: ERROR:  syntax error at or near \"FROM\"\n"
                "LINE 2: 'éé' FROM FROM;\n"
                "                  ^\n");
}

static void test_results_become_variables_and_statements(void **state)
{
    expect_bare(*state, "\\set x_b 1\nSELECT 7 AS a, NULL AS b \\gset x_\n\\echo :x_a :x_b",
                "7 :x_b\n");
    expect_bare(*state, "SELECT 7 AS a \\gset y_;\n\\echo :y_a;", "7;\n");
    expect_bare(*state, "SELECT 1 WHERE false \\gset", "f:1: error: no rows returned for \\gset\n");
    expect_bare(*state, "SELECT 'SELECT ' || n, NULL FROM generate_series(1, 2) n \\gexec",
                "1\n2\n");
}

static void test_copy_data_in_a_script_is_never_run(void **state)
{
    expect_bare(*state,
                "\\set VERBOSITY sqlstate\nCREATE TEMP TABLE t (a int);\n"
                "COPY t FROM stdin;\n1\n\\.\n"
                "COPY t FROM stdin;\nx\nSELECT 5;\n\\.\n"
                "COPY missing FROM stdin;\nSELECT 6;\n\\.\n"
                "\\copy t(a) from stdin csv\n2\n\\.\n"
                "\\copy (SELECT sum(a) FROM t) to stdout\n",
                "CREATE TABLE\nCOPY 1\nf:7: ERROR:  22P02\nf:10: ERROR:  42P01\nCOPY 1\n3\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_semicolons_end_statements_only_outside_quotes),
        cmocka_unit_test(test_variables_are_substituted),
        cmocka_unit_test(test_conditionals_skip_branches),
        cmocka_unit_test(test_mistakes_are_reported_and_the_script_goes_on),
        cmocka_unit_test(test_files_read_alike_however_they_were_saved),
        cmocka_unit_test(test_another_encoding_runs_nothing),
        cmocka_unit_test(test_tables_are_aligned),
        cmocka_unit_test(test_a_caret_counts_characters),
        cmocka_unit_test(test_results_become_variables_and_statements),
        cmocka_unit_test(test_copy_data_in_a_script_is_never_run),
    };
    return cmocka_run_group_tests(tests, set_up_database, tear_down_database);
}
