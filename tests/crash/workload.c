/* workload.c: the crash tests' transactions, and the model that says what they must have left. */
#include "tests/crash/workload.h"

#include "engine/base/text_buffer.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ACCOUNT_COUNT = 1000, /* With their padding, more than the pool's 1 MB. */
    ROWS_PER_ROUND = 5,
    ROUNDS_PER_TRUNCATE = 23,
    ROUNDS_PER_NEW_TABLE = 7,
    ROUNDS_PER_ROLLBACK = 5,
    MICROSECONDS_BETWEEN_CHECKPOINTS = 15000,
};

typedef struct Transfer {
    int from;
    int to; /* Always the higher, so that transfers cannot deadlock. */
    int amount;
} Transfer;

typedef struct Writer {
    Client *client;
    int number;
    Progress *progress;
} Writer;

static Transfer transfer_of(int writer, int round)
{
    uint64_t seed = (uint64_t)round * WRITER_COUNT + writer;
    Transfer transfer = {.amount = 1 + random_below(&seed, 100)};
    transfer.from = random_below(&seed, ACCOUNT_COUNT - 1);
    transfer.to = transfer.from + 1 + random_below(&seed, ACCOUNT_COUNT - 1 - transfer.from);
    return transfer;
}

static int latest_multiple(int round, int period)
{
    return round - round % period;
}

void workload_create_tables(Client *client)
{
    run_sql(
        client,
        "CREATE TABLE accounts (id int PRIMARY KEY, balance int, padding text)"
        "  PARTITION BY HASH (id);"
        "CREATE TABLE accounts_0 PARTITION OF accounts FOR VALUES WITH (MODULUS 2, REMAINDER 0);"
        "CREATE TABLE accounts_1 PARTITION OF accounts FOR VALUES WITH (MODULUS 2, REMAINDER 1);"
        "CREATE INDEX ON accounts (balance);"
        "INSERT INTO accounts SELECT i, 0, repeat('x', 1200) FROM generate_series(0, %d) i;"
        "CREATE TABLE progress (writer int PRIMARY KEY, round int)",
        ACCOUNT_COUNT - 1);
    for (int i = 0; i < WRITER_COUNT; i++) {
        run_sql(client, "INSERT INTO progress VALUES (%d, 0)", i);
        run_sql(client, "CREATE TABLE history_%d (round int, label text PRIMARY KEY)", i);
        run_sql(client, "CREATE TABLE brief_%d_0 (round int PRIMARY KEY)", i);
        run_sql(client, "INSERT INTO brief_%d_0 VALUES (0)", i);
    }
}

static const char *sql_of_round(Arena *arena, int writer, int round)
{
    TextBuffer sql = text_buffer(arena);
    int old_table = latest_multiple(round - 1, ROUNDS_PER_NEW_TABLE);
    if (round % ROUNDS_PER_ROLLBACK == 0) {
        text_buffer_format(&sql,
                           "BEGIN; DROP TABLE brief_%d_%d; TRUNCATE history_%d;"
                           "INSERT INTO history_%d VALUES (-1, ''); ROLLBACK;",
                           writer, old_table, writer, writer);
    }

    Transfer transfer = transfer_of(writer, round);
    text_buffer_format(&sql, "BEGIN; UPDATE accounts SET balance = balance - %d WHERE id = %d;",
                       transfer.amount, transfer.from);
    if (round % ROUNDS_PER_TRUNCATE == 0) {
        text_buffer_format(&sql, "TRUNCATE history_%d;", writer);
    }
    text_buffer_format(&sql,
                       "INSERT INTO history_%d SELECT %d, i::text || repeat('-', 400) || '%d'"
                       "  FROM generate_series(1, %d) i;",
                       writer, round, round, ROWS_PER_ROUND);
    if (round % ROUNDS_PER_NEW_TABLE == 0) {
        const char *table = arena_format(arena, "brief_%d_%d", writer, round);
        text_buffer_format(&sql,
                           "DROP TABLE brief_%d_%d; CREATE TABLE %s (round int);"
                           "INSERT INTO %s VALUES (%d); ALTER TABLE %s ADD PRIMARY KEY (round);",
                           writer, old_table, table, table, round, table);
    }
    text_buffer_format(&sql,
                       "UPDATE accounts SET balance = balance + %d WHERE id = %d;"
                       "UPDATE progress SET round = round + 1 WHERE writer = %d; COMMIT",
                       transfer.amount, transfer.to, writer);
    return sql.data;
}

/* A fault of the disk is the only excuse for failing. */
static bool try_sql(const Writer *writer, const char *sql)
{
    ExeclabConnection *connection = writer->client->connection;
    if (execlab_query(connection, sql, NULL, NULL)) {
        return true;
    }
    const ExeclabReport *error = execlab_error(connection);
    if (strcmp(error->sqlstate, SQLSTATE_DISK_FULL) != 0 &&
        strcmp(error->sqlstate, SQLSTATE_IO_ERROR) != 0) {
        error_panic("%s: %s, from %s", error->sqlstate, error->message, sql);
    }
    atomic_fetch_add(&writer->progress->disk_errors, 1);
    execlab_query(connection, "ROLLBACK", NULL, NULL);
    return false;
}

static void *write_forever(void *argument)
{
    const Writer *writer = argument;
    atomic_int *acknowledged = &writer->progress->acknowledged[writer->number];
    Arena *arena = arena_create(NULL);
    for (;;) {
        if (try_sql(writer, sql_of_round(arena, writer->number, *acknowledged + 1))) {
            ++*acknowledged;
        }
        arena_reset(arena);
    }
    return NULL;
}

static void *checkpoint_forever(void *argument)
{
    for (;;) {
        usleep(MICROSECONDS_BETWEEN_CHECKPOINTS);
        try_sql(argument, "CHECKPOINT");
    }
    return NULL;
}

static int committed_rounds(Client *client, int writer)
{
    return query_integer(client, "SELECT round FROM progress WHERE writer = %d", writer);
}

/* A commit can have become durable just before the crash, and gone unacknowledged. */
static void catch_up(Client *client, Progress *progress)
{
    for (int i = 0; i < WRITER_COUNT; i++) {
        int rounds = committed_rounds(client, i);
        assert_in_range(rounds, progress->acknowledged[i], progress->acknowledged[i] + 1);
        progress->acknowledged[i] = rounds;
    }
}

void workload_start(Client *first, Progress *progress)
{
    catch_up(first, progress);
    Writer *writers = ARENA_NEW_ARRAY(first->backend->connection_arena, Writer, WRITER_COUNT + 1);
    for (int i = 0; i <= WRITER_COUNT; i++) {
        writers[i] = (Writer){connect_client(first, NULL), i, progress};
        run_sql(writers[i].client, "SET client_min_messages = error");
    }
    for (int i = 0; i <= WRITER_COUNT; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, i < WRITER_COUNT ? write_forever : checkpoint_forever,
                       &writers[i]);
    }
}

static void verify_accounts(Client *client, const Progress *progress)
{
    int balances[ACCOUNT_COUNT] = {0};
    for (int writer = 0; writer < WRITER_COUNT; writer++) {
        for (int round = 1; round <= progress->acknowledged[writer]; round++) {
            Transfer transfer = transfer_of(writer, round);
            balances[transfer.from] -= transfer.amount;
            balances[transfer.to] += transfer.amount;
        }
    }
    TextBuffer expected = text_buffer(client->backend->connection_arena);
    for (int id = 0; id < ACCOUNT_COUNT; id++) {
        text_buffer_format(&expected, "%s%d|%d", id == 0 ? "" : "\n", id, balances[id]);
    }

    /* By a sequential scan, and through each index. */
    static const char *const conditions[] = {"true", "id >= 0", "balance > -2000000000"};
    for (int i = 0; i < ARRAY_LENGTH(conditions); i++) {
        assert_string_equal(query_text(client,
                                       "SELECT id, balance FROM accounts WHERE %s ORDER BY id + 0",
                                       conditions[i]),
                            expected.data);
    }
}

static void verify_own_tables(Client *client, int writer, int rounds)
{
    int64_t sum = 0;
    for (int round = latest_multiple(rounds, ROUNDS_PER_TRUNCATE); round <= rounds; round++) {
        sum += round * ROWS_PER_ROUND;
    }
    static const char *const conditions[] = {"true", "label >= ''"};
    for (int i = 0; i < ARRAY_LENGTH(conditions); i++) {
        assert_int_equal(query_integer(client,
                                       "SELECT coalesce(sum(round), 0) FROM history_%d WHERE %s",
                                       writer, conditions[i]),
                         sum);
    }

    int table = latest_multiple(rounds, ROUNDS_PER_NEW_TABLE);
    assert_int_equal(query_integer(client, "SELECT count(*) FROM brief_%d_%d WHERE round = %d",
                                   writer, table, table),
                     1);
}

void workload_verify(Client *client, Progress *progress)
{
    catch_up(client, progress);
    verify_accounts(client, progress);
    for (int i = 0; i < WRITER_COUNT; i++) {
        verify_own_tables(client, i, progress->acknowledged[i]);
    }
    assert_int_equal(
        query_integer(client, "SELECT count(*) FROM pg_class WHERE relname LIKE 'brief%%'"),
        2 * WRITER_COUNT);
}
