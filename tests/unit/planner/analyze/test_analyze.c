/* test_analyze.c: what the SQL cases cannot show: limits, refusals, and where errors point. */
#include "engine/base/text_buffer.h"
#include "planner/parse/parse.h"
#include "tests/support/database.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>

/* `start`, then `before` and `after` each `count` times around `middle`. '#' is the turn. */
typedef struct Repetition {
    const char *start;
    const char *before;
    const char *middle;
    const char *after;
    int count;
    const char *outcome;
} Repetition;

static void append_repeatedly(TextBuffer *sql, const char *piece, int count)
{
    for (int turn = 1; turn <= count; turn++) {
        for (const char *next = piece; *next != '\0'; next++) {
            if (*next == '#') {
                text_buffer_format(sql, "%d", turn);
            } else {
                text_buffer_append_character(sql, *next);
            }
        }
    }
}

static const char *spell(Arena *arena, const Repetition *repetition)
{
    TextBuffer sql = text_buffer(arena);
    text_buffer_append(&sql, repetition->start);
    append_repeatedly(&sql, repetition->before, repetition->count);
    text_buffer_append(&sql, repetition->middle);
    append_repeatedly(&sql, repetition->after, repetition->count);
    return sql.data;
}

static void assert_outcomes(Client *client, const Repetition *repetitions, int count)
{
    for (int i = 0; i < count; i++) {
        Arena *arena = arena_create(NULL);
        const char *outcome = query_outcome(client, "%s", spell(arena, &repetitions[i]));
        arena_destroy(arena);
        if (strcmp(outcome, repetitions[i].outcome) != 0) {
            fail_msg("statement %d gave %s", i, outcome);
        }
    }
}

static int set_up_table(void **state)
{
    set_up_database(state);
    run_sql(*state, "CREATE TABLE t (a int, b text); INSERT INTO t VALUES (4000, 'x')");
    return 0;
}

static void test_long_flat_statements_work(void **state)
{
    static const Repetition repetitions[] = {
        {"SELECT count(*) FROM (VALUES ", "(#),", "(0)) v", "", 50000, "50001"},
        {"SELECT b FROM t WHERE a IN (", "#,", "0)", "", 20000, "x"},
        {"SELECT b FROM t WHERE ", "a = # OR ", "false", "", 5000, "x"},
        {"SELECT CASE a ", "WHEN # THEN -# ", "END FROM t", "", 4000, "-4000"},
        {"SELECT ", "1 + ", "a FROM t", "", 3000, "7000"},
        {"SELECT count(*) FROM (", "SELECT # UNION ALL ", "SELECT 0) u", "", 1000, "1001"},
        {"SELECT ", "(SELECT ", "7", ")", 200, "7"},
        {"SELECT count(*) FROM t", " JOIN t t# USING (a)", "", "", 100, "1"},
        {"SELECT length('", "+(+(+(+(+(", "')", "", 20000, "200000"},
    };
    assert_outcomes(*state, repetitions, ARRAY_LENGTH(repetitions));
}

static void test_statements_past_a_limit_fail(void **state)
{
    static const Repetition repetitions[] = {
        {"SELECT ", "1+", "1", "", 300000, "ERROR 54001"},
        {"SELECT 1 FROM t", " JOIN t ON true AND true", "", "", 20000, "ERROR 54001"},
        {"SELECT 1 FROM t", ", t t#", "", "", 300, "ERROR 54001"},
        {"", "SELECT 1, 2 UNION ", "SELECT 1, 2", "", 11000, "ERROR 54001"},
        {"SELECT ", "(", "1", ")", 11000, "ERROR 54001"},
        {"SELECT ", "t.or + ", "1", "", 6000, "ERROR 54001"},
        {"SELECT 1", " BETWEEN 1 AND 2 ISNULL", "", "", 6000, "ERROR 54001"},
        {"SELECT ", "CASE WHEN a OR b THEN 1 END + ", "1", "", 6000, "ERROR 54001"},
        {"SELECT ", "(", "true", " BETWEEN true AND true)", 60, "ERROR 54001"},
        {"VALUES ", "((SELECT 1)), ", "(1)", "", 20000, "ERROR 54000"},
        {"SELECT ", "1, ", "1", "", 1664, "ERROR 54011"},
        {"SELECT concat(", "1, ", "1)", "", 100, "ERROR 54023"},
    };
    Client *client = *state;
    assert_outcomes(client, repetitions, ARRAY_LENGTH(repetitions));
    assert_string_equal(query_outcome(client, "SELECT%*d", PARSE_MAX_BYTES, 1), "ERROR 54000");
    assert_sql_fails(client, "PREPARE p AS SELECT $65536", "42P02");
}

/* Each depth either works or raises 54001. What fails the test is a crash. */
static void *deepen_until_refused(void *argument)
{
    static const Repetition shapes[] = {
        {"SELECT ", "a+", "a FROM t", "", 0, NULL},
        {"SELECT ", "-+", "a FROM t", "", 0, NULL},
        {"SELECT ", "(SELECT ", "1", ")", 0, NULL},
        {"SELECT * FROM ", "(SELECT * FROM ", "t", ") s", 0, NULL},
    };
    for (int i = 0; i < ARRAY_LENGTH(shapes); i++) {
        Repetition shape = shapes[i];
        const char *outcome = "";
        for (shape.count = 8; strncmp(outcome, "ERROR", 5) != 0; shape.count += shape.count / 2) {
            Arena *arena = arena_create(NULL);
            outcome = query_outcome(argument, "%s", spell(arena, &shape));
            arena_destroy(arena);
        }
        if (strcmp(outcome, "ERROR 54001") != 0) {
            return (void *)outcome;
        }
    }
    return (void *)"";
}

static void test_small_stacks_lower_the_depth(void **state)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1536 * 1024);
    pthread_t threads[2];
    for (int i = 0; i < ARRAY_LENGTH(threads); i++) {
        pthread_create(&threads[i], &attributes, deepen_until_refused,
                       connect_client(*state, NULL));
    }
    for (int i = 0; i < ARRAY_LENGTH(threads); i++) {
        void *unexpected = NULL;
        pthread_join(threads[i], &unexpected);
        assert_string_equal(unexpected, "");
    }
    pthread_attr_destroy(&attributes);
}

static void *parse_once(void *client)
{
    return (void *)query_outcome(client, "SELECT U&'\\00e9'");
}

static void test_threads_that_parse_leak_no_keys(void **state)
{
    for (int i = 0; i <= PTHREAD_KEYS_MAX; i++) {
        pthread_t thread;
        void *outcome = NULL;
        pthread_create(&thread, NULL, parse_once, *state);
        pthread_join(thread, &outcome);
        assert_string_equal(outcome, "é");
    }
    pthread_key_t key;
    assert_int_equal(pthread_key_create(&key, NULL), 0);
    pthread_key_delete(key);
}

static void test_errors_point_where_postgresql_does(void **state)
{
    static const struct {
        const char *sql;
        int position;
        const char *message;
    } errors[] = {
        {"SELECT 'éé' FRM t", 17, "syntax error at or near \"t\""},
        {"SELECT 'éé', c FROM t", 14, "column \"c\" does not exist"},
        {"SELECT 1; SELECT t.c FROM t", 18, "column t.c does not exist"},
        {"SELECT * FROM u", 15, "relation \"u\" does not exist"},
        {"SELECT 1 FROM t WHERE a + 1", 23,
         "argument of WHERE must be type boolean, not type integer"},
        {"SELECT a + b FROM t", 10, "operator does not exist: integer + text"},
        {"UPDATE t SET a = 'x'", 18, "invalid input syntax for type integer: \"x\""},
        {"SELECT 'caf\xe9'", 0, "invalid byte sequence for encoding \"UTF8\": 0xe9 0x27"},
    };
    Client *client = *state;
    for (int i = 0; i < ARRAY_LENGTH(errors); i++) {
        assert_false(execlab_query(client->connection, errors[i].sql, NULL, NULL));
        assert_string_equal(execlab_error(client->connection)->message, errors[i].message);
        assert_int_equal(execlab_error(client->connection)->position, errors[i].position);
    }
}

/* PostgreSQL answers these, and the grammar alone does not show that they are unsupported. */
static void test_unsupported_forms_are_refused(void **state)
{
    static const char *const statements[] = {
        "SELECT t FROM t",
        "SELECT count(DISTINCT t.*) FROM t",
        "SELECT ROW(1, 2)",
        "SELECT xmin FROM t",
        "SELECT (SELECT max(a)) FROM t",
        "SELECT random() FROM t GROUP BY 1",
        "SELECT generate_series(1, 2), generate_series(1, 3)",
        "SELECT generate_series(1, 2), count(*) FROM t",
        "SELECT * FROM (SELECT DISTINCT * FROM t) s FOR UPDATE",
        "SELECT b LIKE ANY (ARRAY['x']) FROM t",
        "SELECT b COLLATE \"en_US\" FROM t",
        "SELECT '<a/>'::xml",
        "SELECT ARRAY[[1]]",
        "UPDATE t SET (a, b) = 1",
    };
    for (int i = 0; i < ARRAY_LENGTH(statements); i++) {
        assert_sql_fails(*state, statements[i], SQLSTATE_FEATURE_NOT_SUPPORTED);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_long_flat_statements_work),
        cmocka_unit_test(test_statements_past_a_limit_fail),
        cmocka_unit_test(test_small_stacks_lower_the_depth),
        cmocka_unit_test(test_threads_that_parse_leak_no_keys),
        cmocka_unit_test(test_errors_point_where_postgresql_does),
        cmocka_unit_test(test_unsupported_forms_are_refused),
    };
    return cmocka_run_group_tests(tests, set_up_table, tear_down_database);
}
