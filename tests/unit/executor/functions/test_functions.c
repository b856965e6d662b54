/* test_functions.c: the functions and views over the catalog. The texts are PostgreSQL 18's. */
#include "engine/catalog/names.h"
#include "engine/transaction/transaction.h"
#include "tests/support/database.h"

static void create_schema(Client *client)
{
    run_sql(client, "CREATE TABLE r (id serial PRIMARY KEY, \"Name\" varchar(10) UNIQUE,"
                    "                n int DEFAULT 7 CHECK (n > 0));"
                    "CREATE TABLE t (k int NOT NULL, r int REFERENCES r ON DELETE CASCADE,"
                    "                v int CHECK (v > 0)) PARTITION BY RANGE (k);"
                    "CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (MINVALUE) TO (5);"
                    "CREATE TABLE t2 PARTITION OF t DEFAULT PARTITION BY HASH (r);"
                    "CREATE TABLE t3 PARTITION OF t2 FOR VALUES WITH (MODULUS 1, REMAINDER 0)");
}

static void test_definitions(void **state)
{
    Client *client = *state;
    create_schema(client);
    run_sql(client, "CREATE INDEX ON t (v, k)");
    assert_rows(client, "SELECT pg_get_indexdef('t_v_k_idx'::regclass)",
                "CREATE INDEX t_v_k_idx ON ONLY public.t USING btree (v, k)");
    assert_rows(client,
                "SELECT pg_get_constraintdef(oid) FROM pg_constraint"
                " WHERE conrelid = 'r'::regclass OR conname = 't_r_fkey' AND conparentid = 0"
                " ORDER BY conname",
                "UNIQUE (\"Name\")\nNOT NULL id\nCHECK ((n > 0))\nPRIMARY KEY (id)\n"
                "FOREIGN KEY (r) REFERENCES r(id) ON DELETE CASCADE");
    assert_rows(client,
                "SELECT pg_get_partkeydef(oid), pg_get_expr(relpartbound, oid) FROM pg_class"
                " WHERE relname IN ('t1', 't2') ORDER BY relname",
                "NULL|FOR VALUES FROM (MINVALUE) TO (5)\nHASH (r)|DEFAULT");
    assert_rows(client,
                "SELECT format_type(atttypid, atttypmod), pg_get_expr(attdefault, attrelid)"
                " FROM pg_attribute WHERE attrelid = 'r'::regclass ORDER BY attnum",
                "integer|nextval('r_id_seq'::regclass)\ncharacter varying(10)|NULL\ninteger|7");
    assert_rows(client, "SELECT * FROM pg_partition_tree('t')",
                "t|NULL|f|0\nt1|t|t|1\nt2|t|f|1\nt3|t2|t|2");
    assert_rows(client, "SELECT * FROM pg_partition_ancestors('t3')", "t3\nt2\nt");
}

static void test_foreign_input_gives_null(void **state)
{
    Client *client = *state;
    create_schema(client);
    assert_rows(client,
                "SELECT pg_get_expr(relpartbound, 't3'::regclass) FROM pg_class"
                " WHERE relname = 't1'",
                "NULL");
    assert_rows(client,
                "SELECT pg_get_indexdef(1), pg_get_constraintdef(1), pg_relation_size(1),"
                " pg_get_partkeydef('r_pkey'::regclass), pg_partition_root('r')",
                "NULL|NULL|NULL|NULL|NULL");
}

static void test_has_table_privilege(void **state)
{
    Client *client = *state;
    run_sql(client, "CREATE TABLE t (a int); CREATE ROLE reader;"
                    "GRANT SELECT, UPDATE (a) ON t TO reader; SET ROLE reader");
    assert_rows(client,
                "SELECT has_table_privilege('t', 'select'), has_table_privilege('t', 'UPDATE'),"
                " has_table_privilege('t', 'INSERT, SELECT'), has_table_privilege(1, 'SELECT')",
                "t|f|t|NULL");
    assert_sql_fails(client, "SELECT has_table_privilege('t', 'USAGE')",
                     SQLSTATE_INVALID_PARAMETER_VALUE);
}

static void test_regclass(void **state)
{
    Client *client = *state;
    run_sql(client, "CREATE SCHEMA s; CREATE TABLE s.\"A\"\"b\" (a int); CREATE TABLE t (a int)");
    assert_rows(client, "SELECT ' S . \"A\"\"b\" '::regclass, 'PUBLIC.T'::regclass",
                "s.\"A\"\"b\"|t");
    assert_rows(client, "SELECT to_regclass('u'), to_regclass('nowhere.t')", "NULL|NULL");
    assert_sql_fails(client, "SELECT 'nowhere.t'::regclass", SQLSTATE_UNDEFINED_TABLE);
    assert_sql_fails(client, "SELECT 'a b'::regclass", SQLSTATE_INVALID_NAME);
    assert_sql_fails(client, "SELECT '\"t'::regclass", SQLSTATE_INVALID_NAME);
    assert_sql_fails(client, "SELECT 't.'::regclass", SQLSTATE_INVALID_NAME);

    run_sql(client, "SELECT set_config('search_path', 's', false)");
    assert_rows(client, "SELECT 'public.t'::regclass, current_schemas(true)",
                "public.t|{pg_catalog,s}");
}

static void test_sequences(void **state)
{
    Client *client = *state;
    Client *other = connect_client(client, NULL);
    run_sql(client, "CREATE SEQUENCE s INCREMENT -2 MINVALUE 1 MAXVALUE 4 CYCLE");
    assert_sql_fails(client, "SELECT currval('s')", SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE);
    assert_rows(client, "SELECT nextval('s') FROM generate_series(1, 3)", "4\n2\n4");

    run_sql(other, "BEGIN; SELECT nextval('s'); ROLLBACK; ALTER SEQUENCE s NO CYCLE");
    assert_rows(client, "SELECT currval('s'), lastval()", "4|4");
    assert_sql_fails(client, "SELECT nextval('s')", SQLSTATE_SEQUENCE_GENERATOR_LIMIT_EXCEEDED);
    assert_sql_fails(client, "SELECT setval('s', 0)", SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE);
    assert_rows(client, "SELECT setval('s', 3, false), nextval('s'), nextval('s')", "3|3|1");

    run_sql(client, "CREATE SEQUENCE big START 9223372036854775807; SELECT nextval('big')");
    assert_sql_fails(client, "SELECT nextval('big')", SQLSTATE_SEQUENCE_GENERATOR_LIMIT_EXCEEDED);
}

static void test_only_identity_needs_no_right_on_its_sequence(void **state)
{
    Client *client = *state;
    run_sql(client,
            "CREATE TABLE a (id int GENERATED ALWAYS AS IDENTITY); CREATE TABLE b (id serial);"
            "CREATE ROLE clerk; GRANT INSERT ON a, b TO clerk; SET ROLE clerk");
    run_sql(client, "INSERT INTO a DEFAULT VALUES");
    assert_sql_fails(client, "INSERT INTO b DEFAULT VALUES", SQLSTATE_INSUFFICIENT_PRIVILEGE);
    assert_sql_fails(client, "SELECT nextval('a_id_seq')", SQLSTATE_INSUFFICIENT_PRIVILEGE);
    assert_sql_fails(client, "SELECT nextval_identity('a_id_seq')", SQLSTATE_UNDEFINED_FUNCTION);
}

static void test_views(void **state)
{
    Client *client = *state;
    run_sql(client, "CREATE TABLE t (a int); SET execlab.plan_locking = 'all'");
    run_sql(client, "SELECT * FROM t");
    assert_rows(client, "SELECT last FROM execlab_work WHERE counter = 'locks_acquired'", "1");
    assert_rows(client,
                "SELECT value, safe, is_default, is_current FROM execlab_strategies"
                " WHERE setting = 'execlab.plan_locking'",
                "all|t|f|t\non_open|f|f|f\nafter_pruning|t|t|f");
    assert_rows(client, "SELECT setting, context FROM pg_settings WHERE name = 'fsync'",
                "off|postmaster");
}

static void test_locks_and_blockers(void **state)
{
    Client *holder = *state;
    Client *waiter = connect_client(holder, NULL);
    int holder_id = holder->backend->process_id;
    int waiter_id = waiter->backend->process_id;
    run_sql(holder, "CREATE TABLE t (a int)");
    run_sql(holder, "BEGIN; LOCK t");
    start_sql(waiter, "SELECT count(*) FROM t");

    assert_rows(holder,
                "SELECT mode, granted, fastpath, pid = pg_backend_pid() FROM pg_locks"
                " WHERE relation = 't'::regclass ORDER BY mode",
                "AccessExclusiveLock|t|f|t\nAccessShareLock|f|f|f");
    assert_int_equal(query_integer(holder, "SELECT (pg_blocking_pids(%d))[1]", waiter_id),
                     holder_id);
    assert_string_equal(query_text(holder,
                                   "SELECT pg_isolation_test_session_is_blocked(%d, '{%d}'),"
                                   " pg_isolation_test_session_is_blocked(%d, '{0}')",
                                   waiter_id, holder_id, waiter_id),
                        "t|f");
    run_sql(holder, "COMMIT");
    assert_string_equal(finish_sql(waiter), "0");
}

static void test_injection_points(void **state)
{
    Client *client = *state;
    Client *paused = connect_client(client, NULL);
    run_sql(client, "CREATE TABLE t (a int)");
    assert_sql_fails(client, "SELECT execlab_injection_arm('nowhere')", SQLSTATE_UNDEFINED_OBJECT);
    int process_id = (int)query_integer(paused, "SELECT execlab_injection_arm('before-lock')");
    start_sql(paused, "SELECT count(*) FROM t");

    assert_string_equal(query_text(client, "SELECT execlab_injection_paused_at(%d)", process_id),
                        "before-lock");
    run_sql(client, "INSERT INTO t VALUES (1)");
    run_sql(client, "SELECT execlab_injection_resume(%d)", process_id);
    assert_string_equal(finish_sql(paused), "1");
}

/* Writes straight to the heap, past every constraint and index, and rolls that back. */
static void assert_check_finds(Client *client, const char *table, const Value *row)
{
    Backend *backend = client->backend;
    run_sql(client, "BEGIN");
    RelationName name = {.name = table, .location = -1};
    const Relation *leaf =
        names_open_relation(backend, backend->transaction_arena, &name, LOCK_ROW_EXCLUSIVE);
    heap_insert(backend, &leaf->heap, row);
    transaction_next_command(backend);
    assert_sql_fails(client, "SELECT execlab_check('t')", SQLSTATE_DATA_CORRUPTED);
    run_sql(client, "ROLLBACK");
    assert_rows(client, "SELECT execlab_check('t')", "t");
}

static void test_check_finds_each_kind_of_fault(void **state)
{
    Client *client = *state;
    create_schema(client);
    run_sql(client, "INSERT INTO r (id) VALUES (1), (3);"
                    "INSERT INTO t VALUES (1, 1, 1), (9, 3, NULL), (9, NULL, 1), (9, 3, 1)");
    Value zero = value_from_integer(0);
    Value one = value_from_integer(1);
    Value nine = value_from_integer(9);

    assert_check_finds(client, "t1", (Value[]){nine, one, one});
    assert_check_finds(client, "t3", (Value[]){one, one, one});
    assert_check_finds(client, "t3", (Value[]){value_null(), one, one});
    assert_check_finds(client, "t3", (Value[]){nine, one, zero});
    assert_check_finds(client, "t3", (Value[]){nine, nine, one});
    assert_check_finds(client, "t3", (Value[]){nine, zero, one});
    run_sql(client, "CREATE INDEX ON t (v)");
    assert_check_finds(client, "t3", (Value[]){nine, one, one});
    assert_rows(client, "SELECT execlab_check('pg_class'), execlab_check('pg_constraint')", "t|t");
}

#define DATABASE_TEST(test)                                                                        \
    cmocka_unit_test_setup_teardown(test, set_up_database, tear_down_database)

int main(void)
{
    const struct CMUnitTest tests[] = {
        DATABASE_TEST(test_definitions),
        DATABASE_TEST(test_foreign_input_gives_null),
        DATABASE_TEST(test_has_table_privilege),
        DATABASE_TEST(test_regclass),
        DATABASE_TEST(test_sequences),
        DATABASE_TEST(test_only_identity_needs_no_right_on_its_sequence),
        DATABASE_TEST(test_views),
        DATABASE_TEST(test_locks_and_blockers),
        DATABASE_TEST(test_injection_points),
        DATABASE_TEST(test_check_finds_each_kind_of_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
