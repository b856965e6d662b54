/* test_enums_and_json.c: enums across connections and on the wire, and the limits of both. */
#include "tests/support/database.h"

static void test_a_label_added_during_a_transaction_prints(void **state)
{
    Client *reader = *state;
    Client *writer = connect_client(reader, NULL);
    run_sql(writer,
            "CREATE TYPE e AS ENUM ('b'); CREATE TABLE t (a e); INSERT INTO t VALUES ('b')");
    assert_rows(reader, "BEGIN; TABLE t", "b");
    run_sql(writer, "ALTER TYPE e ADD VALUE 'a' BEFORE 'b'");
    run_sql(writer, "INSERT INTO t VALUES ('a')");
    assert_rows(reader, "SELECT a FROM t ORDER BY a", "a\nb");
}

static void test_drop_type_waits_for_a_new_column(void **state)
{
    Client *first = *state;
    Client *second = connect_client(first, NULL);
    run_sql(first, "CREATE TYPE e AS ENUM ('a')");
    run_sql(first, "BEGIN; CREATE TABLE t (a e)");
    start_sql(second, "DROP TYPE e");
    run_sql(first, "COMMIT");
    assert_string_equal(finish_sql(second), "ERROR 2BP01");
}

static void test_an_enum_is_sent_as_its_label(void **state)
{
    Client *client = *state;
    run_sql(client, "CREATE TYPE e AS ENUM ('one', 'two')");
    ExeclabStatement *statement =
        execlab_prepare(client->connection, "", "SELECT greatest($1, 'one'::e)", NULL, 0);
    ExeclabValue given = {.data = "two", .length = 3, .format = EXECLAB_BINARY};
    ExeclabPortal *portal = execlab_bind(client->connection, "", statement, &given, 1);
    assert_int_equal(execlab_step(portal), EXECLAB_ROW);
    assert_string_equal(execlab_value(portal, 0, EXECLAB_BINARY).data, "two");
}

static void test_forty_labels_fit_in_one_place(void **state)
{
    Client *client = *state;
    run_sql(client, "CREATE TYPE e AS ENUM ('first', 'last')");
    for (int i = 0; i < 40; i++) {
        run_sql(client, "ALTER TYPE e ADD VALUE '%d' BEFORE 'last'", i);
    }
    assert_rows(client, "SELECT '38'::e < '39' AND '39'::e < 'last'", "t");
    assert_sql_fails(client, "ALTER TYPE e ADD VALUE '40' BEFORE 'last'", "54000");
}

static void test_json_has_limits(void **state)
{
    Client *client = *state;
    run_sql(client, "CREATE TABLE t (j jsonb); INSERT INTO t SELECT (repeat('[', 255) || "
                    "repeat(']', 255))::jsonb");
    assert_rows(client, "SELECT length(j::text), j @> j, j = j FROM t", "510|t|t");
    assert_sql_fails(client, "SELECT jsonb_set('[]', '{0}', j) FROM t", "54001");
    assert_sql_fails(client, "SELECT jsonb_build_array(j) FROM t", "54001");
    assert_sql_fails(client, "SELECT repeat('[', 1000000)::json", "54001");
    assert_sql_fails(client, "SELECT '1e38'::jsonb", "22003");
    assert_rows(client, "SELECT '[1e38]'::json -> 0", "1e38");
}

static void test_matching_is_bounded(void **state)
{
    Client *client = *state;
    assert_sql_fails(client, "SELECT 'a' ~ (repeat('(', 300) || repeat(')', 300))", "54001");
    run_sql(client, "SET statement_timeout = 20");
    assert_sql_fails(client, "SELECT repeat('a', 100) || '!' ~ '^(a|aa)+$'", "57014");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up_database, tear_down_database)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_a_label_added_during_a_transaction_prints),
        TEST(test_drop_type_waits_for_a_new_column),
        TEST(test_an_enum_is_sent_as_its_label),
        TEST(test_forty_labels_fit_in_one_place),
        TEST(test_json_has_limits),
        TEST(test_matching_is_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
